#include "sandbox/roots.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/os.h"
#include "base/path.h"
#include "base/text.h"

char *roots_file(const struct host *host, bool spare)
{
    AUTO_FREE char *storage = host_storage_place(host, true);
    return path_join(spare ? storage : host->state, "roots");
}

static bool read_file(struct roots *roots, const char *file, struct error *error)
{
    AUTO(buffer) bytes = {0};
    if (!file_read(file, 64 * MIB, &bytes, NULL))
        return file_is_missing(errno) || error_system(error, "cannot read %s", file);
    const char *at = text_after(buffer_text(&bytes), ROOTS_HEADER);
    while (at && at < bytes.data + bytes.length) {
        char *end = NULL;
        const struct root root = {(enum root_kind)at[0], at[0] ? strtoll(at + 1, &end, 10) : 0,
                                  NULL};
        if ((root.kind != ROOT_PROJECT && root.kind != ROOT_GRANT) || !text_after(end, " /"))
            break;
        roots->items = array_grow(roots->items, roots->count, sizeof(root));
        roots->items[roots->count] = root;
        roots->items[roots->count++].path = xstrdup(end + 1);
        at += strlen(at) + 1;
    }
    return at == buffer_text(&bytes) + bytes.length ||
           error_set(error,
                     "%s is damaged, or from a later dgc.\nFix: update dgc. Or delete that file, "
                     "and dgc forgets where commands could write.",
                     file);
}

bool roots_read(struct roots *roots, const struct host *host, struct error *error)
{
    AUTO_FREE char *usual = roots_file(host, false);
    AUTO_FREE char *spare = roots_file(host, true);
    struct stat status;
    /* Anyone can make the spare place, and dgc then does not use it. */
    bool has_spare = file_status(AT_FDCWD, spare, &status) && status.st_uid == host->user;
    return read_file(roots, usual, error) && (!has_spare || read_file(roots, spare, error));
}

const struct root *roots_cover(const struct roots *roots, const char *path)
{
    for (size_t i = 0; i < roots->count; i++) {
        if (path_within(path, roots->items[i].path))
            return &roots->items[i];
    }
    return NULL;
}

/* No command can set a change time back, and a rename changes it too. */
bool root_has_changed(const struct root *root, const char *path)
{
    AUTO_FREE char *step = xstrdup(path);
    for (; path_within(step, root->path); replace_text(&step, path_parent(step))) {
        struct stat status;
        if (text_equal(step, root->path) && !text_equal(step, path))
            return false;
        if (!file_status(AT_FDCWD, step, &status) ||
            os_changed(&status).tv_sec * INT64_C(1000000000) + os_changed(&status).tv_nsec >=
                root->since)
            return true;
    }
    return false;
}

bool roots_have_changed(const struct roots *roots, const char *path)
{
    for (size_t i = 0; i < roots->count; i++) {
        if (root_has_changed(&roots->items[i], path))
            return true;
    }
    return false;
}

void roots_release(struct roots *roots)
{
    for (; roots->count; roots->count--)
        free(roots->items[roots->count - 1].path);
    free_pointer(&roots->items);
}
