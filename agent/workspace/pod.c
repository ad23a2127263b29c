#include "agent/workspace/pod.h"

#include <stdlib.h>
#include <string.h>

#include "agent/workspace/pod_sync.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/guest.h"

enum {
    TIMEOUT_S = 10
};

struct found_in_pod {
    const struct inventory *inventory;
    const struct entry *entry;
};

static struct pod_workspace *as_pod(struct workspace *workspace)
{
    return (struct pod_workspace *)workspace;
}

static bool open_pod(struct workspace *workspace, struct mirror *mirror, struct error *error)
{
    const struct context *context = as_pod(workspace)->context;
    if (sandbox_health(context->sandbox) == SANDBOX_UNAVAILABLE)
        return error_set(error, "sandbox unavailable: %s", sandbox_failure(context->sandbox));
    return pod_sync_open_mirror(context, mirror, error) &&
           (mirror->is_filled || error_set(error, POD_NOT_FILLED));
}

/* Runs a script in the pod, and returns its output without the last newline, or NULL. The caller
 * frees it. */
static char *ask(const struct mirror *mirror, const char *script, const char *path,
                 struct error *error)
{
    AUTO(strings) argv = {0};
    AUTO(pod_result) result = {0};
    strings_add_each(&argv, "sh", "-ec", script, "sh", path, NULL);
    const struct pod_command command = {argv.items, .limit = 16 * KIB, .timeout = TIMEOUT_S};
    if (!pod_run_checked(&mirror->pod, &command, &result, error))
        return NULL;
    buffer_resize(&result.output, result.output.length - (result.output.length > 0));
    return buffer_take(&result.output);
}

/* Returns the host's name for a path in the pod, since rules and zones go by that. The caller frees
 * it. */
static char *on_host(const struct host *host, const char *path)
{
    const char *relative = path_below(path, POD_WORKSPACE);
    AUTO_FREE char *moved = relative ? path_join(host->project, relative) : xstrdup(path);
    return path_tidy(moved);
}

static bool resolve(struct workspace *workspace, const char *path, struct place *place,
                    struct error *error)
{
    static const char script[] = "if [ -d \"$1\" ]; then printf d; elif [ -e \"$1\" ]; then printf "
                                 "f; else printf n; fi; realpath -m \"$1\"";
    const struct context *context = as_pod(workspace)->context;
    const struct policy *policy = sandbox_policy(context->sandbox);
    AUTO(mirror) mirror = {0};
    AUTO_FREE char *absolute = *path == '/' ? guest_host_path(policy, context->host, path)
                                            : path_expand(path, context->host->directory, POD_HOME);
    AUTO_FREE char *named = guest_path(policy, context->host, absolute);
    AUTO_FREE char *answer =
        open_pod(workspace, &mirror, error) ? ask(&mirror, script, named, error) : NULL;
    if (!answer || (strlen(answer) < 2 || answer[1] != '/'))
        return answer && error_set(error, "the pod cannot tell where %s leads", path);
    *place = (struct place){on_host(context->host, named), .stored = path_tidy(answer + 1),
                            .zone = ZONE_PRIVATE, .exists = *answer != 'n',
                            .is_directory = *answer == 'd'};
    place->path = on_host(context->host, place->stored);
    if (!path_within(place->stored, POD_WORKSPACE) || text_equal(place->stored, POD_WORKSPACE) ||
        place->is_directory)
        return true;
    const struct plan *plan = sandbox_plan(context->sandbox, error);
    if (plan)
        place->zone = zone_of_change(plan, place->path);
    return plan != NULL;
}

static bool read_place(struct workspace *workspace, const struct place *place, size_t limit,
                       struct buffer *out, struct error *error)
{
    AUTO(mirror) mirror = {0};
    return open_pod(workspace, &mirror, error) &&
           pod_get_file(&mirror.pod, place->stored, limit, out, error);
}

static bool write_place(struct workspace *workspace, const struct place *place,
                        const struct buffer *content, struct error *error)
{
    static const char script[] = "if [ -e \"$1\" ]; then [ -w \"$1\" ] || { echo it is read-only "
                                 ">&2; exit 1; }; stat -L -c %a \"$1\"; else echo 644; fi";
    AUTO(mirror) mirror = {0};
    AUTO_FREE char *mode =
        open_pod(workspace, &mirror, error) ? ask(&mirror, script, place->stored, error) : NULL;
    if (!mode)
        return error_wrap(error, "cannot write %s", place->stored);
    if (!text_is_empty(path_below(place->stored, POD_WORKSPACE)))
        mirror_note_written(&mirror, path_below(place->stored, POD_WORKSPACE));
    return pod_put_file(&mirror.pod, place->stored, content, (mode_t)strtoul(mode, NULL, 8), error);
}

static bool remove_place(struct workspace *workspace, const struct place *place,
                         struct error *error)
{
    AUTO(mirror) mirror = {0};
    AUTO_FREE char *output = open_pod(workspace, &mirror, error)
                                 ? ask(&mirror, "rm \"$1\"", place->stored, error)
                                 : NULL;
    return output != NULL;
}

/* Each dgc has a pod of its own, and what others save meanwhile is met by the merge. */
static bool lock_place(struct workspace *workspace, const struct place *place, int *lock,
                       struct error *error)
{
    (void)workspace;
    (void)place;
    (void)error;
    *lock = -1;
    return true;
}

static bool update_place(struct workspace *workspace, const struct place *place,
                         struct file_update *update, struct error *error)
{
    return update->content ? write_place(workspace, place, update->content, error)
                           : remove_place(workspace, place, error);
}

static bool list_place(struct workspace *workspace, const struct place *place,
                       struct strings *names, struct error *error)
{
    AUTO(mirror) mirror = {0};
    AUTO(pod_listing) listing = {0};
    if (!open_pod(workspace, &mirror, error) ||
        !pod_list(&mirror.pod, place->stored, &listing, error))
        return false;
    for (size_t i = 0; i < listing.count; i++)
        workspace_add_name(names, listing.items[i].name, listing.items[i].mode);
    return true;
}

static bool read_found(const struct found_file *file, size_t limit, struct buffer *out)
{
    const struct found_in_pod *found = file->handle;
    return inventory_read(found->inventory, found->entry, limit, out);
}

static bool walk_place(struct workspace *workspace, const struct place *place, file_visitor *visit,
                       void *data, struct error *error)
{
    AUTO(mirror) mirror = {0};
    AUTO(manifest) files = {0};
    if (!open_pod(workspace, &mirror, error) || !mirror_load(&mirror, error) ||
        !(place->exists || error_set(error, "%s does not exist", place->stored)))
        return false;
    AUTO_FREE char *top = place->is_directory ? xstrdup(place->stored) : path_parent(place->stored);
    struct inventory inventory =
        path_within(top, POD_WORKSPACE)
            ? mirror_inventory(&mirror)
            : (struct inventory){&mirror.pod, mirror.host, .directory = top};
    inventory.for_search = true;
    inventory.named = path_below(place->stored, inventory.directory);
    bool going = inventory_take(&inventory, &files, error);
    bool listed = going;
    for (size_t i = 0; going && i < files.count; i++) {
        AUTO_FREE char *stored = path_join(inventory.directory, files.entries[i].path);
        AUTO_FREE char *path = on_host(as_pod(workspace)->context->host, stored);
        const struct found_in_pod found = {&inventory, &files.entries[i]};
        if (path_within(stored, place->stored))
            going = visit(data, &(struct found_file){path, path_below(stored, top), read_found,
                                                     &found, false});
    }
    return listed;
}

struct workspace *pod_workspace_new(const struct context *context)
{
    struct pod_workspace *pod = xcalloc(1, sizeof(*pod));
    pod->interface = (struct workspace){
        .resolve = resolve,
        .read = read_place,
        .lock = lock_place,
        .update = update_place,
        .list = list_place,
        .walk = walk_place,
        .begin = pod_sync_begin,
        .finish = pod_sync_finish,
        .save = pod_sync_save,
        .cancel = pod_sync_cancel,
        .rescue = pod_sync_rescue,
        .reset = pod_sync_reset,
        .free = pod_sync_free,
        .is_remote = true,
    };
    pod->context = context;
    pod->awake = -1;
    return &pod->interface;
}
