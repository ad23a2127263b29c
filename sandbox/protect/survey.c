#include "sandbox/protect/survey.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/plan/edit.h"

void survey_add(struct survey *survey, enum plan_access access, const char *path,
                const char *source, const char *reason)
{
    const struct plan_rule *earlier = plan_rules_at(&survey->found, path);
    const char *root = plan_control_root(survey->plan, path);
    if (root && !text_equal(path, root) && (!earlier || earlier->access < access))
        plan_rules_set(&survey->found, access, path, source, reason);
}

struct error *survey_first_error(struct survey *survey)
{
    return survey->error.message ? NULL : &survey->error;
}

static const mode_t *remember(struct survey *survey, const char *path, mode_t mode)
{
    mode_t *kept = xcalloc(1, sizeof(*kept));
    *kept = mode;
    table_add(&survey->located, path, kept);
    return kept;
}

/* Returns the mode of a path that is known to be real, or NULL. In a directory that is, one call
 * settles that for an entry. */
static const mode_t *find_mode(struct survey *survey, const char *path)
{
    const mode_t *known = table_get(&survey->located, path);
    if (known || text_in(path_name(path), (const char *const[]){"", ".", "..", NULL}))
        return known;
    AUTO_FREE char *parent = path_parent(path);
    const mode_t *above = text_equal(parent, "/") ? NULL : table_get(&survey->located, parent);
    if (!above || !S_ISDIR(*above))
        return NULL;
    mode_t mode = file_mode(path);
    return (mode ? S_ISLNK(mode) : errno != ENOENT) ? NULL : remember(survey, path, mode);
}

mode_t survey_mode(struct survey *survey, const char *path)
{
    const mode_t *mode = find_mode(survey, path);
    return mode ? *mode : file_mode(path);
}

static bool find_route(struct survey *survey, const char *path, struct route *route,
                       struct error *error)
{
    const mode_t *mode = find_mode(survey, path);
    if (mode) {
        *route = (struct route){xstrdup(path), .mode = *mode};
        return true;
    }
    if (!route_find(route, path, error))
        return false;
    if (text_equal(route->real, path))
        remember(survey, path, route->mode);
    return true;
}

bool survey_locate(struct survey *survey, const char *path, struct route *route)
{
    AUTO(error) error = {0};
    bool found = find_route(survey, path, route, &error);
    bool is_controlled = plan_control_root(survey->plan, route->real) != NULL;
    for (size_t i = 0; !is_controlled && i < route->links.count; i++)
        is_controlled = plan_control_root(survey->plan, route->links.items[i]) != NULL;
    if (!found && is_controlled)
        error_set(survey_first_error(survey), "%s", error.message);
    return found && is_controlled;
}

static void list_with(bool (*list)(int, const char *, struct strings *), struct survey *survey,
                      const char *directory, struct strings *names)
{
    AUTO(route) route = {0};
    if (survey_locate(survey, directory, &route) && S_ISDIR(route.mode) &&
        plan_control_root(survey->plan, route.real) && !list(AT_FDCWD, route.real, names) &&
        !file_is_missing(errno))
        error_system(survey_first_error(survey), "cannot list %s", directory);
}

void survey_list(struct survey *survey, const char *directory, struct strings *names)
{
    list_with(directory_list, survey, directory, names);
}

void survey_list_folders(struct survey *survey, const char *directory, struct strings *names)
{
    list_with(directory_list_folders, survey, directory, names);
}

/* A link at or above a watched path is judged by that watch, and so gets no rule of its own. */
static bool is_on_watched_way(const struct survey *survey, const char *link)
{
    for (size_t i = 0; i < survey->carried.count; i++) {
        if (path_within(survey->carried.items[i].path, link))
            return true;
    }
    return false;
}

void survey_watch_links(struct survey *survey, const struct route *route, const char *reason)
{
    for (size_t i = 0; i < route->links.count; i++) {
        const char *link = route->links.items[i];
        if (!is_on_watched_way(survey, link))
            survey_add(survey, PLAN_WATCHED, link, route->targets.items[i], reason);
    }
}

void survey_protect_route(struct survey *survey, const struct route *route, const char *reason)
{
    survey_watch_links(survey, route, reason);
    survey_add(survey, route->mode ? PLAN_PROTECTED : PLAN_WATCHED, route->real, NULL, reason);
}

void survey_protect(struct survey *survey, const char *path, const char *reason)
{
    AUTO(route) route = {0};
    if (survey_locate(survey, path, &route))
        survey_protect_route(survey, &route, reason);
}

void survey_mask(struct survey *survey, const char *path, const char *reason)
{
    AUTO(route) route = {0};
    if (!survey_locate(survey, path, &route) || !route.mode)
        return;
    survey_watch_links(survey, &route, reason);
    survey_add(survey, PLAN_MASKED, route.real, NULL, reason);
    strings_add(&survey->restricted, route.real);
}

void survey_release(struct survey *survey)
{
    plan_rules_release(&survey->found);
    plan_rules_release(&survey->carried);
    strings_release(&survey->repositories);
    strings_release(&survey->folders);
    strings_release(&survey->pointers);
    strings_release(&survey->restricted);
    strings_release(&survey->tree_folders);
    table_clear(&survey->located, free);
    error_release(&survey->error);
}
