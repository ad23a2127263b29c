/* The host's changes, on their way to the pod. */
#include <fcntl.h>
#include <stdio.h>

#include "base/directory.h"
#include "base/file_real.h"
#include "base/path.h"
#include "sandbox/guest.h"
#include "sandbox/hidden_files.h"
#include "worktree/remote/mirror.h"
#include "worktree/scan.h"

static const char removal[] =
    "for file; do rm -f \"./$file\"; rmdir -p \"./${file%/*}\" 2>/dev/null || :; done";

struct push {
    struct mirror *mirror;
    /* The host's files as they are now, and as they were at the last push. */
    struct manifest now;
    struct manifest seen;
    struct manifest in_pod;
    bool knows_pod;
    char *staging;
    struct strings sent;
    struct strings removed;
};

static void push_release(struct push *push)
{
    manifest_release(&push->now);
    manifest_release(&push->seen);
    manifest_release(&push->in_pod);
    free_pointer(&push->staging);
    strings_release(&push->sent);
    strings_release(&push->removed);
}

static bool list_pod(struct push *push, struct error *error)
{
    const struct inventory inventory = mirror_inventory(push->mirror);
    manifest_release(&push->in_pod);
    return push->knows_pod = inventory_take(&inventory, &push->in_pod, error);
}

/* Finds whether the pod changed the file too. If so it stays, until the next pull has merged it. */
static bool check_pod(struct push *push, const char *path, bool *has_changed, struct error *error)
{
    *has_changed = false;
    if (mirror_is_one_way(push->mirror))
        return true;
    if (push->mirror->is_filled && !push->knows_pod && !list_pod(push, error))
        return false;
    *has_changed = !inventory_same(manifest_find(&push->in_pod, path),
                                   manifest_find(&push->mirror->agreed, path));
    return true;
}

/* The copy is not synced, which would take long for a whole project. */
static bool stage(const struct push *push, const char *path, const struct version *version,
                  struct error *error)
{
    AUTO_FREE char *file = path_join(push->staging, path);
    AUTO_CLOSE int staging = S_ISLNK(version->mode) ? directory_open_real(push->staging) : -1;
    if (S_ISLNK(version->mode))
        return version_write(version, staging, path, NULL, error);
    return file_create_real(file, 0600, &version->bytes, error) &&
           (chmod(file, version->mode & 0777) == 0 ||
            error_system(error, "cannot prepare %s", path));
}

static bool stage_if_changed(struct push *push, int project, int base, struct entry *entry,
                             struct error *error)
{
    AUTO(version) version = {0};
    AUTO(version) agreed = {0};
    bool is_in_pod = manifest_find(&push->mirror->agreed, entry->path) != NULL;
    bool has_changed = false;
    if (!entry_is_content(entry) ||
        (is_in_pod &&
         manifest_is_unchanged(&push->seen, manifest_find(&push->seen, entry->path), entry)))
        return true;
    if (!version_read(&version, project, entry->path, error) ||
        (is_in_pod && !version_read(&agreed, base, entry->path, error)))
        return false;
    if (!version.mode || version_equal(&version, &agreed))
        return true;
    if (!check_pod(push, entry->path, &has_changed, error))
        return false;
    if (has_changed)
        entry->inode = 0;
    else
        strings_add(&push->sent, entry->path);
    return has_changed || stage(push, entry->path, &version, error);
}

/* A file that has become ignored is neither sent nor removed, and the pod keeps its own. */
static bool is_ignored_now(const struct push *push, int project, const char *path)
{
    struct stat status;
    return manifest_leaves_out(&push->now, path) &&
           fstatat(project, path, &status, AT_SYMLINK_NOFOLLOW) == 0;
}

static bool find_changes(struct push *push, struct error *error)
{
    const struct mirror *mirror = push->mirror;
    AUTO(strings) hidden = {0};
    hidden_files_expand(mirror->host, &mirror->policy->hide, &hidden);
    const struct scan scan = {mirror->host, mirror->host->project, .hidden = &hidden};
    AUTO_FREE char *seen = mirror_file(mirror, "host");
    AUTO_CLOSE int project = directory_open_real(scan.root);
    AUTO_CLOSE int base = directory_open_real(mirror->base);
    manifest_load(&push->seen, seen, NULL);
    if (!(push->staging = mirror_staging(mirror, error)) || !scan_tree(&scan, &push->now, error))
        return false;
    for (size_t i = 0; i < mirror->agreed.count; i++) {
        const char *path = mirror->agreed.entries[i].path;
        bool has_changed = false;
        if (entry_is_content(manifest_find(&push->now, path)) ||
            is_ignored_now(push, project, path))
            continue;
        if (!check_pod(push, path, &has_changed, error))
            return false;
        if (!has_changed)
            strings_add(&push->removed, path);
    }
    for (size_t i = 0; i < push->now.count; i++) {
        if (!stage_if_changed(push, project, base, &push->now.entries[i], error))
            return false;
    }
    return true;
}

static bool move_into_base(const struct push *push, struct error *error)
{
    AUTO_CLOSE int base = directory_open_real(push->mirror->base);
    AUTO_CLOSE int staging = directory_open_real(push->staging);
    for (size_t i = 0; i < push->removed.count; i++) {
        if (!version_write(&(struct version){0}, base, push->removed.items[i], NULL, error))
            return false;
    }
    for (size_t i = 0; i < push->sent.count; i++) {
        const char *path = push->sent.items[i];
        AUTO_FREE char *parent = path_parent(path);
        AUTO_CLOSE int directory = directory_make_below(base, parent, 0700);
        if (directory < 0 || renameat(staging, path, directory, path_name(path)) != 0)
            return error_system(error, "cannot keep a copy of %s", path);
    }
    return true;
}

/* `source` has the state in the pod of the files that were sent. */
static bool record(struct push *push, const struct manifest *source, struct error *error)
{
    struct mirror *mirror = push->mirror;
    AUTO(manifest) agreed = {0};
    AUTO_FREE char *seen = mirror_file(mirror, "host");
    for (size_t i = 0; i < mirror->agreed.count; i++) {
        if (!manifest_find(&mirror->pending, mirror->agreed.entries[i].path))
            manifest_add_copy(&agreed, &mirror->agreed.entries[i]);
    }
    for (size_t i = 0; i < push->sent.count; i++) {
        const struct entry *entry = manifest_find(source, push->sent.items[i]);
        manifest_add_copy(&agreed, entry ? entry : manifest_find(&push->now, push->sent.items[i]));
    }
    return move_into_base(push, error) && manifest_save(&push->now, seen, error) &&
           mirror_agree(mirror, &agreed, error);
}

bool mirror_adopt(struct mirror *mirror, struct error *error)
{
    AUTO(push) push = {.mirror = mirror};
    return find_changes(&push, error) && record(&push, &push.now, error);
}

static bool change_pod(struct push *push, struct error *error)
{
    struct mirror *mirror = push->mirror;
    const struct pod_transfer transfer = {push->staging, POD_WORKSPACE, &push->sent,
                                          .timeout = MIRROR_TIMEOUT_S};
    AUTO(strings) directory = {0};
    strings_push(&directory, guest_path(mirror->policy, mirror->host, mirror->host->directory));
    return (!push->removed.count || mirror_run(mirror, removal, &push->removed, error)) &&
           (!push->sent.count || pod_send(&mirror->pod, &transfer, error)) &&
           ((mirror->is_filled && !push->removed.count) ||
            mirror_run(mirror, "mkdir -p \"$1\"", &directory, error));
}

bool mirror_push(struct mirror *mirror, struct error *error)
{
    AUTO(push) push = {.mirror = mirror};
    AUTO_FREE char *pending = mirror_file(mirror, "pending");
    if (mirror->pending.count)
        return error_set(error, "an earlier attempt was left half done");
    if (!find_changes(&push, error))
        return false;
    if (mirror->is_filled && !push.sent.count && !push.removed.count)
        return true;
    manifest_add_paths(&mirror->wanted, &push.sent);
    manifest_add_paths(&mirror->pending, &push.sent);
    manifest_add_paths(&mirror->pending, &push.removed);
    return manifest_save(&mirror->pending, pending, error) && change_pod(&push, error) &&
           list_pod(&push, error) && record(&push, &push.in_pod, error) &&
           (remove(pending) == 0 || error_system(error, "cannot remove %s", pending));
}
