#include "sandbox/skill_folders.h"

#include <fcntl.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/tree_copy.h"
#include "sandbox/plan/edit.h"
#include "sandbox/plan/sensitive.h"

static const char reason[] = "a personal skill";

enum {
    /* Up to this many skills in one folder each get a mount of their own. */
    MAX_SINGLE_MOUNTS = 8,
    MAX_SKILLS = 500,
};

/* Each folder is where the route at the same index ends. */
struct found_skills {
    struct route *routes;
    struct strings folders;
};

static void found_skills_release(struct found_skills *found)
{
    for (size_t i = 0; i < found->folders.count; i++)
        route_release(&found->routes[i]);
    free_pointer(&found->routes);
    strings_release(&found->folders);
}

void skill_folders_list_places(const struct host *host, struct strings *places)
{
    strings_push(places, path_join(host->state_as_given, "skills"));
    strings_push(places, path_join(host->home_as_given, ".agents/skills"));
    strings_push(places, path_join(host->home_as_given, ".claude/skills"));
}

/* Lists the real paths that a skill's folder must neither hold nor lie in. */
static void list_guarded(const struct plan *plan, struct strings *guarded)
{
    AUTO_FREE char *keys = path_join(plan->host->state, "secrets.json");
    sensitive_list_stores(plan->host, guarded);
    strings_push(guarded, route_locate(keys));
    strings_add_each(guarded, plan->host->project, "/proc", "/dev", NULL);
    if (plan->host->parent)
        strings_add(guarded, plan->host->parent->project);
    if (plan->storage)
        strings_push(guarded, path_parent(plan->storage));
    for (size_t i = 0; i < plan->policy.hide.count; i++) {
        AUTO_FREE char *hidden = plan_expand(plan, plan->policy.hide.items[i]);
        strings_push(guarded, route_locate(hidden));
    }
}

static bool may_show(const struct plan *plan, const struct strings *guarded,
                     const struct route *route)
{
    const struct host *host = plan->host;
    AUTO_FREE char *own = path_join(host->state, "skills");
    AUTO_FREE char *parent = path_parent(route->real);
    AUTO_FREE char *file = path_join(route->real, SKILL_FILE);
    if (!S_ISDIR(route->mode) || !file_mode(file) || plan_route_is_steerable(plan, route) ||
        path_within(host->home, route->real) || path_within(host->state, route->real))
        return false;
    if (path_within(route->real, host->state) ? !text_equal(parent, own)
                                              : plan_commands_can_write(plan, route->real))
        return false;
    for (size_t i = 0; i < guarded->count; i++) {
        if (path_within(guarded->items[i], route->real) ||
            path_within(route->real, guarded->items[i]))
            return false;
    }
    return true;
}

static void find_in_place(const struct plan *plan, const char *place, struct found_skills *found)
{
    AUTO_FREE char *inside = path_join(place, ".");
    AUTO(strings) names = {0};
    AUTO(strings) guarded = {0};
    if (!directory_list(AT_FDCWD, inside, &names))
        return;
    list_guarded(plan, &guarded);
    for (size_t i = 0; i < names.count && found->folders.count < MAX_SKILLS; i++) {
        AUTO_FREE char *path = path_join(place, names.items[i]);
        AUTO(route) route = {0};
        if (names.items[i][0] == '.' || !route_find(&route, path, NULL) ||
            !may_show(plan, &guarded, &route))
            continue;
        found->routes = array_grow(found->routes, found->folders.count, sizeof(route));
        found->routes[found->folders.count] = route;
        strings_add(&found->folders, route.real);
        route = (struct route){0};
    }
}

static void find_skills(const struct plan *plan, struct found_skills *found)
{
    AUTO(strings) places = {0};
    skill_folders_list_places(plan->host, &places);
    for (size_t i = 0; i < places.count; i++)
        find_in_place(plan, places.items[i], found);
}

bool skill_folders_hold(const struct plan *plan, const char *path)
{
    AUTO(found_skills) found = {0};
    find_skills(plan, &found);
    for (size_t i = 0; i < found.folders.count; i++) {
        if (path_within(path, found.folders.items[i]))
            return true;
    }
    return false;
}

/* One mount serves for a folder that holds many skills and nothing else. A link in it shows
 * nothing by itself. */
static bool holds_only_skills(const char *parent, const struct strings *folders)
{
    AUTO(strings) names = {0};
    directory_list(AT_FDCWD, parent, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *path = path_join(parent, names.items[i]);
        if (!strings_contain(folders, path) && !S_ISLNK(file_mode(path)))
            return false;
    }
    return names.count > MAX_SINGLE_MOUNTS;
}

static void add_whole_places(struct plan *plan, const struct strings *folders)
{
    AUTO(strings) places = {0};
    skill_folders_list_places(plan->host, &places);
    for (size_t i = 0; i < places.count; i++) {
        AUTO(route) route = {0};
        if (route_find(&route, places.items[i], NULL) && S_ISDIR(route.mode) &&
            !path_within(route.real, plan->host->state) && !plan_shows(plan, route.real) &&
            !plan_route_is_steerable(plan, &route) && !plan_commands_can_write(plan, route.real) &&
            holds_only_skills(route.real, folders))
            plan_add_route(plan, PLAN_READ, &route, reason);
    }
}

/* Returns where commands find the copy, which the caller frees. Only a mount can put it at the
 * original's path. */
static char *path_of_copy(const struct plan *plan)
{
    return path_join(plan->layout == LAYOUT_MOUNTED ? plan->host->state : plan->storage, "skills");
}

static const struct plan_rule *find_copy(const struct plan *plan)
{
    AUTO_FREE char *path = plan->storage ? path_of_copy(plan) : NULL;
    const struct plan_rule *rule = path ? plan_rules_at(&plan->paths, path) : NULL;
    return rule && rule->access == PLAN_SUPPLIED ? rule : NULL;
}

/* The copy starts empty, so that it costs nothing until a command may need it. */
static void add_copy(struct plan *plan)
{
    AUTO_FREE char *path = path_of_copy(plan);
    AUTO_FREE char *source = path_join(plan->storage, "skills");
    AUTO_FREE char *marker = path_join(source, ".copy");
    if (plan_rules_at(&plan->paths, path))
        return;
    plan_add_file(plan, marker, "", 0400);
    plan_rules_set(&plan->paths, PLAN_SUPPLIED, path, source, "a copy of your skills");
}

static void add_skill(struct plan *plan, const struct route *route)
{
    AUTO_FREE char *own = path_join(plan->host->state, "skills");
    bool is_own = path_within(route->real, own);
    if (!is_own && !plan_shows(plan, route->real))
        plan_add_route(plan, PLAN_READ, route, reason);
    else if (!is_own || plan->layout == LAYOUT_MOUNTED)
        plan_add_links(plan, route, reason);
    if (is_own)
        add_copy(plan);
}

/* No link can be made in the copy, which is read-only. It brings its own. */
static void drop_links_in_copy(struct plan *plan)
{
    AUTO_FREE char *own = path_join(plan->host->state, "skills");
    if (plan->layout != LAYOUT_MOUNTED || !find_copy(plan))
        return;
    for (size_t i = plan->paths.count; i-- > 0;) {
        if (!text_is_empty(path_below(plan->paths.items[i].path, own)))
            plan_rules_remove(&plan->paths, i);
    }
}

void skill_folders_add(struct plan *plan)
{
    /* A read-only boundary may stand in for Read rules, whose patterns no mount here follows. */
    bool hides_by_rule = plan->policy.mode == SANDBOX_READ_ONLY && plan->policy.hide.count;
    if ((plan->layout != LAYOUT_MOUNTED && plan->layout != LAYOUT_IN_PLACE) ||
        plan->lane != LANE_COMMANDS || plan->host->scratch || hides_by_rule)
        return;
    AUTO(found_skills) found = {0};
    find_skills(plan, &found);
    if (found.folders.count > MAX_SINGLE_MOUNTS)
        add_whole_places(plan, &found.folders);
    for (size_t i = 0; i < found.folders.count; i++)
        add_skill(plan, &found.routes[i]);
    drop_links_in_copy(plan);
}

char *skill_folders_locate_copy(const struct plan *plan, const char *folder)
{
    AUTO_FREE char *own = path_join(plan->host->state, "skills");
    const char *name = path_below(folder, own);
    const struct plan_rule *copy = find_copy(plan);
    return copy && name && skill_folders_hold(plan, folder) ? path_join(copy->path, name) : NULL;
}

bool skill_folders_update_copy(const struct plan *plan, struct error *error)
{
    AUTO_FREE char *own = path_join(plan->host->state, "skills");
    const struct plan_rule *rule = find_copy(plan);
    if (!rule)
        return true;
    AUTO(found_skills) found = {0};
    AUTO(strings) names = {0};
    find_in_place(plan, own, &found);
    for (size_t i = 0; i < found.folders.count; i++) {
        const struct route *route = &found.routes[i];
        strings_add(&names, path_name(route->links.count ? route->links.items[0] : route->real));
    }
    return tree_copy_update(own, &names, rule->source, error) ||
           error_wrap(error, "commands do not get all of %s", own);
}
