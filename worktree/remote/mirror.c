#include "worktree/remote/mirror.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "base/directory.h"
#include "base/path.h"

char *mirror_file(const struct mirror *mirror, const char *name)
{
    return path_join(mirror->directory, name);
}

char *mirror_staging(const struct mirror *mirror, struct error *error)
{
    AUTO_FREE char *staging = mirror_file(mirror, "staging");
    directory_remove_tree(AT_FDCWD, staging);
    return directory_make_private(staging, error) ? take_text(&staging) : NULL;
}

bool mirror_open(struct mirror *mirror, const struct host *host, const struct policy *policy,
                 const char *details, const char *directory, struct error *error)
{
    *mirror = (struct mirror){host, policy, .directory = xstrdup(directory),
                              .base = path_join(directory, "base")};
    AUTO_FREE char *agreed = mirror_file(mirror, POD_FILLED_MARK);
    mirror->is_filled = file_mode(agreed) != 0;
    return pod_open(&mirror->pod, details, error) && directory_make_private(mirror->base, error);
}

bool mirror_load(struct mirror *mirror, struct error *error)
{
    AUTO_FREE char *agreed = mirror_file(mirror, POD_FILLED_MARK);
    AUTO_FREE char *written = mirror_file(mirror, "written");
    AUTO_FREE char *pending = mirror_file(mirror, "pending");
    manifest_add_noted(&mirror->wanted, written);
    manifest_load(&mirror->pending, pending, NULL);
    return !mirror->is_filled || manifest_load(&mirror->agreed, agreed, error);
}

bool mirror_is_one_way(const struct mirror *mirror)
{
    return mirror->policy->mode == SANDBOX_READ_ONLY;
}

struct inventory mirror_inventory(const struct mirror *mirror)
{
    return (struct inventory){&mirror->pod,    mirror->host, POD_WORKSPACE,
                              &mirror->agreed, mirror->base, .wanted = &mirror->wanted};
}

void mirror_note_written(const struct mirror *mirror, const char *path)
{
    AUTO_FREE char *written = mirror_file(mirror, "written");
    manifest_note_path(AT_FDCWD, written, path);
}

bool mirror_run(const struct mirror *mirror, const char *script, const struct strings *arguments,
                struct error *error)
{
    AUTO(strings) argv = {0};
    AUTO(buffer) input = {0};
    AUTO(pod_result) result = {0};
    for (size_t i = 0; i < arguments->count; i++)
        buffer_add_with_nul(&input, arguments->items[i]);
    strings_add_each(&argv, "xargs", "-0", "sh", "-ec", script, "sh", NULL);
    const struct pod_command command = {argv.items, .input = &input, .limit = MIB,
                                        .timeout = MIRROR_TIMEOUT_S};
    return pod_run_checked(&mirror->pod, &command, &result, error);
}

bool mirror_agree(struct mirror *mirror, struct manifest *agreed, struct error *error)
{
    AUTO_FREE char *file = mirror_file(mirror, POD_FILLED_MARK);
    manifest_release(&mirror->agreed);
    mirror->agreed = *agreed;
    *agreed = (struct manifest){0};
    manifest_sort(&mirror->agreed);
    return mirror->is_filled = manifest_save(&mirror->agreed, file, error);
}

struct pull {
    struct manifest now;
    struct strings changed;
    struct strings removed;
    struct strings unreadable;
    char *staging;
};

static void pull_release(struct pull *pull)
{
    manifest_release(&pull->now);
    strings_release(&pull->changed);
    strings_release(&pull->removed);
    strings_release(&pull->unreadable);
    free_pointer(&pull->staging);
}

static void find_changed(const struct mirror *mirror, struct pull *pull)
{
    for (size_t i = 0; i < pull->now.count; i++) {
        const struct entry *entry = &pull->now.entries[i];
        if (!entry_is_content(entry) || manifest_find(&mirror->pending, entry->path) ||
            inventory_same(entry, manifest_find(&mirror->agreed, entry->path)))
            continue;
        strings_add(&pull->changed, entry->path);
        if (!(entry->mode & S_IRUSR))
            strings_add(&pull->unreadable, entry->path);
    }
    for (size_t i = 0; i < mirror->agreed.count; i++) {
        const char *path = mirror->agreed.entries[i].path;
        if (!manifest_find(&pull->now, path) && !manifest_leaves_out(&pull->now, path) &&
            !manifest_find(&mirror->pending, path))
            strings_add(&pull->removed, path);
    }
}

/* A file that went away between the list and the fetch is left for the next pull. */
static bool compare(const struct mirror *mirror, struct pull *pull, const struct strings *paths,
                    struct changes *changes, struct error *error)
{
    AUTO_CLOSE int base = directory_open_real(mirror->base);
    AUTO_CLOSE int fetched = directory_open_real(pull->staging);
    for (size_t i = 0; i < paths->count; i++) {
        struct entry *listed = manifest_find(&pull->now, paths->items[i]);
        AUTO(version) before = {0};
        AUTO(version) after = {0};
        if (!version_open(&before, base, paths->items[i], error) ||
            !version_open(&after, fetched, paths->items[i], error))
            return false;
        if (listed && !after.mode)
            listed->inode = 0;
        else if (!changes_add(changes, paths->items[i], &before, &after, error))
            return false;
    }
    return true;
}

static void remember_pull(struct mirror *mirror, const struct manifest *now)
{
    for (size_t i = 0; i < now->count; i++) {
        if (entry_is_content(&now->entries[i]))
            manifest_add_copy(&mirror->pulled, &now->entries[i]);
    }
    for (size_t i = 0; i < mirror->agreed.count; i++) {
        if (manifest_leaves_out(now, mirror->agreed.entries[i].path))
            manifest_add_copy(&mirror->pulled, &mirror->agreed.entries[i]);
    }
}

bool mirror_pull(struct mirror *mirror, struct changes *changes, struct error *error)
{
    const struct inventory inventory = mirror_inventory(mirror);
    AUTO(pull) pull = {0};
    if (!mirror->is_filled || mirror_is_one_way(mirror))
        return true;
    if (!(pull.staging = mirror_staging(mirror, error)) ||
        !inventory_take(&inventory, &pull.now, error))
        return false;
    find_changed(mirror, &pull);
    const struct pod_transfer transfer = {pull.staging, POD_WORKSPACE, &pull.changed,
                                          2048 * (uint64_t)MIB, MIRROR_TIMEOUT_S};
    if ((pull.unreadable.count &&
         !mirror_run(mirror, "chmod u+r -- \"$@\"", &pull.unreadable, error)) ||
        (pull.changed.count && !pod_fetch(&mirror->pod, &transfer, error)) ||
        !compare(mirror, &pull, &pull.removed, changes, error) ||
        !compare(mirror, &pull, &pull.changed, changes, error))
        return false;
    remember_pull(mirror, &pull.now);
    return true;
}

bool mirror_accept(struct mirror *mirror, const struct changes *changes, struct error *error)
{
    AUTO_FREE char *file = mirror_file(mirror, "host");
    AUTO(manifest) seen = {0};
    if (!mirror->is_filled || mirror_is_one_way(mirror))
        return true;
    manifest_load(&seen, file, NULL);
    for (size_t i = 0; i < changes->count; i++) {
        struct entry *entry = manifest_find(&seen, changes->items[i].path);
        if (entry)
            entry->inode = 0;
    }
    return manifest_save(&seen, file, error) && changes_write(changes, mirror->base, true, error) &&
           mirror_agree(mirror, &mirror->pulled, error);
}

void mirror_release(struct mirror *mirror)
{
    pod_release(&mirror->pod);
    free_pointer(&mirror->directory);
    free_pointer(&mirror->base);
    manifest_release(&mirror->agreed);
    manifest_release(&mirror->wanted);
    manifest_release(&mirror->pending);
    manifest_release(&mirror->pulled);
}
