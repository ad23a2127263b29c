#include "agent/workspace/local.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "agent/workspace/walk.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/letter_case.h"
#include "base/os.h"
#include "base/path.h"
#include "sandbox/guest.h"
#include "sandbox/skill_folders.h"
#include "sandbox/traits.h"

/* On macOS this holds the users' files a second time, under names that no rule knows. */
#define DATA_VOLUME "/System/Volumes/Data"

struct local_workspace {
    struct workspace interface;
    const struct host *host;
    struct sandbox *sandbox;
};

static struct local_workspace *as_local(struct workspace *workspace)
{
    return (struct local_workspace *)workspace;
}

static char *stored_path(const void *data, const char *path)
{
    const struct plan *plan = data;
    return zone_is_private(plan, path) ? plan_stored_path(plan, path) : xstrdup(path);
}

/*
 * Rules compare names, so another spelling of a file would escape them. The project and the home
 * keep the spelling that the plan has for them. The caller frees the result.
 */
static char *respell(const struct host *host, const char *path)
{
    if (path_within(path, host->project))
        return letter_case_respell(host->project, path);
    return letter_case_respell(path_within(path, host->home) ? host->home : "/", path);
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
    replace_text(&route.real, respell(local->host, route.real));
    if (path_within(route.real, DATA_VOLUME) && !path_within(local->host->project, DATA_VOLUME))
        return error_set(error, "leave " DATA_VOLUME " out of the path");
    /* Otherwise a write would bring back a project that was removed, with that one file in it. */
    if (path_within(route.real, local->host->project) && !file_is_directory(local->host->project))
        return error_set(error, "the project is no longer at %s", local->host->project);
    *place = (struct place){
        .named = path_tidy(absolute),
        .path = xstrdup(route.real),
        .stored = stored_path(plan, route.real),
        .zone = zone_of(plan, route.real),
        .exists = route.mode != 0,
        .is_directory = S_ISDIR(route.mode),
        .is_hook = zone_is_copied_hook(plan, route.real),
        .grant = grant_of(plan, route.real),
    };
    bool is_beyond = place->zone == ZONE_OUTSIDE || place->zone == ZONE_FORBIDDEN;
    if (is_beyond && !place->grant && skill_folders_hold(plan, place->path))
        place->grant = GRANT_READ;
    place->backend_denies_write = traits_of(&plan->policy).is_advisory &&
                                  place->zone == ZONE_OUTSIDE &&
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

static bool lock_place(struct workspace *workspace, const struct place *place, int *lock,
                       struct error *error)
{
    (void)workspace;
    return file_update_lock(place->stored, lock, error) ||
           error_wrap(error, "%s was not changed", place->path);
}

static bool update_place(struct workspace *workspace, const struct place *place,
                         struct file_update *update, struct error *error)
{
    (void)workspace;
    /* This is a worker. Killed along with dgc, it would leave half a file beside the whole one. */
    os_outlive_parent();
    return file_update_apply(place->stored, update, error) ||
           error_wrap(error, "%s was not changed", place->path);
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

/* Tools and commands work on the project itself, so there is nothing to send, merge or rescue. */
static bool begin(struct workspace *workspace, watch_callback *done, void *data)
{
    (void)workspace;
    (void)done;
    (void)data;
    return false;
}

static bool finish(struct workspace *workspace, bool by_user, watch_callback *done, void *data)
{
    (void)by_user;
    return begin(workspace, done, data);
}

static void do_nothing(struct workspace *workspace)
{
    (void)workspace;
}

static void free_workspace(struct workspace *workspace)
{
    free(workspace);
}

struct workspace *local_workspace_new(const struct host *host, struct sandbox *sandbox)
{
    struct local_workspace *local = xcalloc(1, sizeof(*local));
    local->interface = (struct workspace){
        .resolve = resolve,
        .read = read_place,
        .lock = lock_place,
        .update = update_place,
        .list = list_place,
        .walk = walk_place,
        .begin = begin,
        .finish = finish,
        .cancel = do_nothing,
        .rescue = do_nothing,
        .reset = do_nothing,
        .free = free_workspace,
    };
    local->host = host;
    local->sandbox = sandbox;
    return &local->interface;
}
