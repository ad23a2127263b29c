#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "agent/workspace/walk.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/file_replace.h"
#include "base/os.h"
#include "base/path.h"
#include "base/text.h"
#include "base/variables.h"
#include "sandbox/guest.h"
#include "sandbox/sandbox.h"
#include "sandbox/traits.h"

struct local_workspace {
    struct workspace interface;
    const struct host *host;
    struct sandbox *sandbox;
};

static struct local_workspace *as_local(struct workspace *workspace)
{
    return (struct local_workspace *)workspace;
}

void place_release(struct place *place)
{
    free_pointer(&place->named);
    free_pointer(&place->path);
    free_pointer(&place->stored);
}

/* To a tool the home is the user's real one, which asks, wherever that home lies. */
static bool is_private(const struct plan *plan, const char *path)
{
    const struct plan_rule *rule = plan_rules_over(&plan->paths, path);
    if (rule && rule->access == PLAN_LINK)
        rule = plan_rules_above(&plan->paths, rule->path);
    return rule && rule->access == PLAN_PRIVATE &&
           (text_equal(rule->path, variables_get(&plan->environment, "TMPDIR")) ||
            text_equal(rule->path, "/var/tmp"));
}

static char *stored_path(const void *data, const char *path)
{
    const struct plan *plan = data;
    return is_private(plan, path) ? plan_stored_path(plan, path) : xstrdup(path);
}

/* In any letter case, since on some file systems .GIT is .git. */
static bool is_under(const char *path, const char *directory)
{
    AUTO_FREE char *lowered_path = text_lowered(path);
    AUTO_FREE char *lowered_directory = text_lowered(directory);
    return path_within(lowered_path, lowered_directory);
}

static enum zone project_zone(const struct plan *plan, const char *path)
{
    const char *relative = path_below(path, plan->host->project);
    if (plan->policy.mode == SANDBOX_OFF)
        return is_under(relative, ".git") || is_under(relative, ".dgc") ? ZONE_PROTECTED
                                                                        : ZONE_PROJECT;
    enum zone zone = ZONE_PROJECT;
    for (size_t i = 0; i < plan->controls.count; i++) {
        const struct plan_rule *rule = &plan->controls.items[i];
        if (rule->access == PLAN_PINNED || !is_under(path, rule->path))
            continue;
        if (rule->access == PLAN_MASKED)
            return ZONE_HIDDEN;
        zone = ZONE_PROTECTED;
    }
    return zone;
}

/* Shared folders are those that the worktree has a link to, which the parent's .git is not. */
static enum zone zone_beyond_worktree(const struct plan *plan, const char *path)
{
    const struct host *host = plan->host;
    const struct plan_rule *rule = plan_rules_over(&plan->paths, path);
    if (rule && rule->access == PLAN_MASKED)
        return ZONE_FENCED;
    for (size_t i = 0; i < host->shared_paths.count; i++) {
        const char *relative = path_below(host->shared_paths.items[i], host->parent->project);
        if (relative && !path_within(relative, ".git") &&
            !text_equal(path_name(relative), ".git") &&
            path_within(path, host->shared_paths.items[i]))
            return ZONE_SHARED;
    }
    return ZONE_FENCED;
}

static enum zone zone_of(const struct plan *plan, const char *path)
{
    if (path_within(path, plan->host->project))
        return project_zone(plan, path);
    if (is_private(plan, path))
        return ZONE_PRIVATE;
    return plan->host->parent ? zone_beyond_worktree(plan, path) : ZONE_OUTSIDE;
}

static bool resolve(struct workspace *workspace, const char *path, struct place *place,
                    struct error *error)
{
    const struct local_workspace *local = as_local(workspace);
    const struct plan *plan = sandbox_plan(local->sandbox, error);
    AUTO_FREE char *absolute =
        *path == '/' ? guest_host_path(sandbox_policy(local->sandbox), local->host, path)
                     : path_expand(path, local->host->directory, local->host->home);
    AUTO(route) route = {0};
    if (!plan || !route_find_in_view(&route, absolute, stored_path, plan, error))
        return false;
    /* A write would otherwise bring it back, with that one file. */
    if (path_within(route.real, local->host->project) && !file_is_directory(local->host->project))
        return error_set(error, "the project is no longer at %s", local->host->project);
    *place = (struct place){
        .named = path_tidy(absolute),
        .path = xstrdup(route.real),
        .stored = stored_path(plan, route.real),
        .zone = zone_of(plan, route.real),
        .exists = route.mode != 0,
        .is_directory = S_ISDIR(route.mode),
    };
    place->is_behind_gate = traits_of(&plan->policy).is_advisory && place->zone == ZONE_OUTSIDE &&
                            plan_verdict(plan, place->path)->access != PLAN_WRITE;
    return true;
}

static bool read_place(struct workspace *workspace, const struct place *place, size_t limit,
                       struct buffer *out, struct error *error)
{
    (void)workspace;
    AUTO_FREE char *parent = path_parent(place->stored);
    AUTO_CLOSE int directory = directory_open_real(parent);
    if (directory < 0 || !place->exists) {
        errno = directory < 0 ? errno : ENOENT;
        return error_system(error, "cannot read %s", place->path);
    }
    return file_read_at(directory, path_name(place->stored), limit, out, error);
}

static bool write_place(struct workspace *workspace, const struct place *place,
                        const struct buffer *content, struct error *error)
{
    (void)workspace;
    AUTO_FREE char *parent = path_parent(place->stored);
    AUTO_CLOSE int root = directory_open_real("/");
    AUTO_CLOSE int directory = directory_make_below(root, parent, 0777);
    if (directory < 0)
        return error_system(error, "cannot open the directory of %s", place->path);
    const char *name = path_name(place->stored);
    struct stat previous;
    struct file_attributes attributes = {.mode = 0666, .use_umask = true};
    if (fstatat(directory, name, &previous, AT_SYMLINK_NOFOLLOW) == 0) {
        if (!S_ISREG(previous.st_mode))
            return error_set(error, "%s is not a regular file", place->path);
        /* Replacing needs only the directory's permission, but a read-only file means "no". */
        if (faccessat(directory, name, W_OK, 0) != 0)
            return error_system(error, "cannot write %s", place->path);
        attributes =
            (struct file_attributes){.mode = previous.st_mode & 07777, .previous = &previous};
    }
    /* This is a worker. Killed along with dgc, it would leave half a file beside the whole one. */
    os_outlive_parent();
    return file_replace_at(directory, name, content, &attributes, error);
}

static bool remove_place(struct workspace *workspace, const struct place *place,
                         struct error *error)
{
    (void)workspace;
    AUTO_FREE char *parent = path_parent(place->stored);
    AUTO_CLOSE int directory = directory_open_real(parent);
    return (directory >= 0 && unlinkat(directory, path_name(place->stored), 0) == 0) ||
           error_system(error, "cannot remove %s", place->path);
}

void workspace_add_name(struct strings *names, const char *name, mode_t mode)
{
    strings_format(names, "%s%s%s", name, S_ISDIR(mode) ? "/" : "", S_ISLNK(mode) ? "@" : "");
}

static bool list_place(struct workspace *workspace, const struct place *place,
                       struct strings *names, struct error *error)
{
    (void)workspace;
    AUTO(strings) entries = {0};
    AUTO_CLOSE int directory = directory_open_real(place->stored);
    if (directory < 0 || !directory_list(directory, ".", &entries))
        return error_system(error, "cannot list %s", place->path);
    for (size_t i = 0; i < entries.count; i++) {
        struct stat status = {0};
        fstatat(directory, entries.items[i], &status, AT_SYMLINK_NOFOLLOW);
        workspace_add_name(names, entries.items[i], status.st_mode);
    }
    return true;
}

static bool walk_place(struct workspace *workspace, const struct place *place, file_visitor *visit,
                       void *data, struct error *error)
{
    const struct plan *plan = sandbox_plan(as_local(workspace)->sandbox, error);
    return plan && walk_local(plan, place, visit, data, error);
}

/* A file or a link in the place of a directory decides what is below it. */
static bool leads_to_control(const struct plan *plan, const char *path)
{
    for (size_t i = 0; i < plan->controls.count; i++) {
        if (is_under(plan->controls.items[i].path, path))
            return true;
    }
    return false;
}

static bool classify(struct workspace *workspace, const struct strings *paths, enum zone *zones,
                     struct error *error)
{
    const struct plan *plan = sandbox_plan(as_local(workspace)->sandbox, error);
    for (size_t i = 0; plan && i < paths->count; i++) {
        zones[i] = project_zone(plan, paths->items[i]);
        if (zones[i] == ZONE_PROJECT && leads_to_control(plan, paths->items[i]))
            zones[i] = ZONE_PROTECTED;
    }
    return plan != NULL;
}

static void free_workspace(struct workspace *workspace)
{
    free(workspace);
}

struct workspace *local_workspace_new(const struct host *host, struct sandbox *sandbox)
{
    struct local_workspace *local = xcalloc(1, sizeof(*local));
    *local = (struct local_workspace){{resolve, read_place, write_place, remove_place, list_place,
                                       walk_place, classify, free_workspace},
                                      host,
                                      sandbox};
    return &local->interface;
}
