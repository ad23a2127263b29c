#include "worktree/remote/mirror.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "base/directory.h"
#include "base/path.h"

enum {
    TIMEOUT_S = 1800,
    FETCH_ATTEMPTS = 3,
};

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
    AUTO_FREE char *written = mirror_file(mirror, "written");
    AUTO(buffer) list = {0};
    AUTO(strings) paths = {0};
    file_read(written, 64 * MIB, &list, NULL);
    strings_split_at_nul(&paths, buffer_text(&list), list.length);
    manifest_add_paths(&mirror->wanted, &paths);
    mirror->is_filled = file_mode(agreed) != 0;
    return pod_open(&mirror->pod, details, error) && directory_make_private(mirror->base, error) &&
           (!mirror->is_filled || manifest_load(&mirror->agreed, agreed, error));
}

struct survey mirror_survey(const struct mirror *mirror)
{
    return (struct survey){&mirror->pod,    mirror->host, POD_WORKSPACE,
                           &mirror->agreed, mirror->base, .wanted = &mirror->wanted};
}

void mirror_note_written(const struct mirror *mirror, const char *path)
{
    AUTO_FREE char *written = mirror_file(mirror, "written");
    AUTO_CLOSE int fd = open(written, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    fd_write_all(fd, path, strlen(path) + 1);
}

bool mirror_run(const struct mirror *mirror, const char *script, const struct strings *arguments,
                struct error *error)
{
    AUTO(strings) argv = {0};
    AUTO(buffer) input = {0};
    AUTO(pod_result) result = {0};
    for (size_t i = 0; i < arguments->count; i++)
        buffer_add(&input, arguments->items[i], strlen(arguments->items[i]) + 1);
    strings_add_each(&argv, "xargs", "-0", "sh", "-ec", script, "sh", NULL);
    const struct pod_command command = {argv.items, .input = &input, .limit = MIB,
                                        .timeout = TIMEOUT_S};
    return pod_run(&mirror->pod, &command, &result, error) &&
           (!result.status || error_set(error, "%s", result.complaint));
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

static void find_changed(struct mirror *mirror, const struct manifest *now, struct strings *changed,
                         struct strings *removed)
{
    manifest_release(&mirror->pulled);
    for (size_t i = 0; i < now->count; i++) {
        const struct entry *entry = &now->entries[i];
        if (!entry_is_content(entry))
            continue;
        manifest_add_copy(&mirror->pulled, entry);
        if (!survey_same(entry, manifest_find(&mirror->agreed, entry->path)))
            strings_add(changed, entry->path);
    }
    for (size_t i = 0; i < mirror->agreed.count; i++) {
        const struct entry *entry = &mirror->agreed.entries[i];
        if (manifest_leaves_out(now, entry->path))
            manifest_add_copy(&mirror->pulled, entry);
        else if (!manifest_find(now, entry->path))
            strings_add(removed, entry->path);
    }
}

static bool compare(const struct mirror *mirror, const char *staging, const struct strings *paths,
                    struct changes *changes, struct error *error)
{
    AUTO_CLOSE int base = directory_open_real(mirror->base);
    AUTO_CLOSE int fetched = directory_open_real(staging);
    for (size_t i = 0; i < paths->count; i++) {
        AUTO(version) before = {0};
        AUTO(version) after = {0};
        if (!version_read(&before, base, paths->items[i], error) ||
            !version_read(&after, fetched, paths->items[i], error) ||
            !changes_add(changes, paths->items[i], &before, &after, error))
            return false;
    }
    return true;
}

/* A job in the pod may remove a file between the list and the fetch. */
bool mirror_pull(struct mirror *mirror, struct changes *changes, struct error *error)
{
    const struct survey survey = mirror_survey(mirror);
    for (int attempt = 0; mirror->is_filled && attempt < FETCH_ATTEMPTS; attempt++) {
        AUTO(manifest) now = {0};
        AUTO(strings) changed = {0};
        AUTO(strings) removed = {0};
        AUTO_FREE char *staging = mirror_staging(mirror, error);
        if (!staging || !survey_take(&survey, &now, error))
            return false;
        find_changed(mirror, &now, &changed, &removed);
        const struct pod_transfer transfer = {staging, POD_WORKSPACE, &changed,
                                              2048 * (uint64_t)MIB, TIMEOUT_S};
        if (!changed.count || pod_fetch(&mirror->pod, &transfer, error))
            return compare(mirror, staging, &removed, changes, error) &&
                   compare(mirror, staging, &changed, changes, error);
    }
    return !mirror->is_filled;
}

bool mirror_accept(struct mirror *mirror, const struct changes *changes, struct error *error)
{
    AUTO_FREE char *file = mirror_file(mirror, "host");
    AUTO(manifest) seen = {0};
    if (!mirror->is_filled)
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
    free_pointer(&mirror->directory);
    free_pointer(&mirror->base);
    manifest_release(&mirror->agreed);
    manifest_release(&mirror->wanted);
    manifest_release(&mirror->pulled);
}
