#include "config/store.h"

#include <fcntl.h>
#include <sys/file.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/file_replace.h"
#include "base/path.h"

/* The original DGC locks the same file, so the two can run side by side. */
static int take_lock(const char *directory, struct error *error)
{
    AUTO_FREE char *path = path_join(directory, "config.lock");
    if (!directory_make_private(directory, error))
        return -1;
    AUTO_CLOSE int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd >= 0 && flock(fd, LOCK_EX) == 0)
        return take_fd(&fd);
    error_system(error, "cannot lock %s", path);
    return -1;
}

static bool back_up(const struct document *document, struct strings *notices, struct error *error)
{
    AUTO_FREE char *path = xformat("%s.bak", document->path);
    for (unsigned number = 2; file_mode(path); number++)
        replace_text(&path, xformat("%s.bak%u", document->path, number));
    if (!file_replace_private(path, &document->bytes, error))
        return false;
    strings_format(notices, "Saving drops comments, so the file as it was is kept as %s.", path);
    return true;
}

/* Writes JSON with the fewest digits that keep every number, so that 0.85 stays 0.85. */
static void serialise(const json_t *root, struct buffer *out)
{
    for (size_t digits = 15; digits <= 17 && !out->length; digits++) {
        AUTO_FREE char *text = json_dumps(root, JSON_INDENT(2) | JSON_REAL_PRECISION(digits));
        AUTO_JSON json_t *again = text ? json_loads(text, 0, NULL) : NULL;
        if (json_equal(again, root))
            buffer_format(out, "%s\n", text);
    }
}

bool store_update(const char *directory, const char *name, store_change *change, const void *data,
                  struct strings *notices, struct error *error)
{
    AUTO_CLOSE int lock = take_lock(directory, error);
    AUTO(document) document = {0};
    if (lock < 0 || !document_read(&document, directory, name, error))
        return false;
    AUTO_JSON json_t *before = json_deep_copy(document.root);
    if (!change(&document, data, error))
        return false;
    if (document.has_comments && json_equal(before, document.root))
        return true;
    AUTO(buffer) text = {0};
    serialise(document.root, &text);
    if (!text.length)
        return error_set(error, "cannot write %s as JSON", document.path);
    /* The next launch would refuse a larger file. */
    if (text.length > DOCUMENT_MAX_SIZE)
        return error_set(error, "%s would grow over the limit of 4 MiB", document.path);
    return (!document.has_comments || back_up(&document, notices, error)) &&
           file_replace_private(document.path, &text, error);
}
