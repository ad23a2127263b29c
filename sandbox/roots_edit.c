#include "sandbox/roots_edit.h"

#include <inttypes.h>
#include <time.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/file_replace.h"
#include "base/path.h"
#include "base/text.h"

bool roots_contain(const struct roots *roots, enum root_kind kind, const char *path)
{
    for (size_t i = 0; i < roots->count; i++) {
        if (roots->items[i].kind == kind && text_equal(roots->items[i].path, path))
            return true;
    }
    return false;
}

static void write_root(struct buffer *out, enum root_kind kind, int64_t since, const char *path)
{
    buffer_format(out, "%c %" PRId64 " %s", (char)kind, since, path);
    buffer_add_char(out, '\0');
}

/* With a `kind`, it adds `path`, and with 0 takes it out. What the other file has comes along. */
static bool rewrite(const struct host *host, bool spare, int kind, const char *path, int64_t since,
                    struct error *error)
{
    AUTO_FREE char *file = roots_file(host, spare);
    AUTO_FREE char *directory = path_parent(file);
    AUTO_CLOSE int lock = directory_await_lock(directory, error);
    AUTO(roots) roots = {0};
    struct stat status;
    if (lock < 0 || !roots_read(&roots, host, error))
        return false;
    if (spare && (lstat(directory, &status) != 0 || status.st_uid != host->user))
        return error_set(error, "%s belongs to another user", directory);
    AUTO(buffer) out = {0};
    buffer_add_text(&out, ROOTS_HEADER);
    for (size_t i = 0; i < roots.count; i++) {
        const struct root *root = &roots.items[i];
        bool is_repeat = roots_contain(&(struct roots){roots.items, i}, root->kind, root->path);
        if (!is_repeat && (kind || !text_equal(root->path, path)))
            write_root(&out, root->kind, root->since, root->path);
    }
    if (kind && !roots_contain(&roots, (enum root_kind)kind, path))
        write_root(&out, (enum root_kind)kind, since, path);
    return file_replace_private(file, &out, error);
}

static bool add(const struct host *host, enum root_kind kind, const char *path, int64_t since,
                struct error *error)
{
    return rewrite(host, false, (int)kind, path, since, error) ||
           rewrite(host, true, (int)kind, path, since, NULL) ||
           error_wrap(error, "cannot record that commands may write in %s", path);
}

bool roots_add(const struct host *host, enum root_kind kind, const char *path, struct error *error)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return add(host, kind, path, now.tv_sec * INT64_C(1000000000) + now.tv_nsec, error);
}

bool roots_add_file(const struct host *host, const char *path, struct error *error)
{
    return add(host, ROOT_GRANT, path, 1, error);
}

bool roots_forget(const struct host *host, const char *path, struct error *error)
{
    AUTO(roots) roots = {0};
    if (!roots_read(&roots, host, error))
        return false;
    if (!roots_contain(&roots, ROOT_PROJECT, path) && !roots_contain(&roots, ROOT_GRANT, path))
        return error_set(error, "%s is not among the folders that commands could write", path);
    for (int spare = 0; spare < 2; spare++) {
        AUTO_FREE char *file = roots_file(host, spare);
        if (file_mode(file) && !rewrite(host, spare, 0, path, 0, error))
            return false;
    }
    return true;
}
