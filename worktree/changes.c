#include "worktree/changes.h"

#include <stdlib.h>
#include <string.h>

#include "base/directory.h"
#include "base/file_replace.h"
#include "base/text.h"
#include "sandbox/obeyed.h"

/* A saved file has this line, then for each change "PATH\0" and twice "MODE LENGTH\0BYTES". */
#define HEADER "dgc-changes 1\n"
#define MAX_BYTES (2047 * MIB)

bool changes_add(struct changes *changes, const char *path, struct version *before,
                 struct version *after, struct error *error)
{
    if (version_equal(before, after)) {
        version_release(before);
        version_release(after);
        return true;
    }
    changes->bytes += before->bytes.length + after->bytes.length;
    changes->items = array_grow(changes->items, changes->count, sizeof(struct change));
    changes->items[changes->count++] =
        (struct change){xstrdup(path), version_take(before), version_take(after), obeyed_by(path)};
    return changes->bytes <= MAX_BYTES || error_set(error, "the changed files hold over 2 GiB");
}

static void pack_version(const struct version *version, struct buffer *out)
{
    buffer_format(out, "%o %zu", (unsigned)version->mode, version->bytes.length);
    buffer_add_char(out, '\0');
    buffer_add(out, buffer_text(&version->bytes), version->bytes.length);
}

bool changes_write_at(const struct changes *changes, int root, bool after, const char *in_use,
                      struct error *error)
{
    /* Removals come first, since a file may have to make way for a directory, or the reverse. */
    for (int removing = 1; removing >= 0; removing--) {
        for (size_t i = 0; i < changes->count; i++) {
            const struct change *change = &changes->items[i];
            const struct version *version = after ? &change->after : &change->before;
            if ((version->mode == 0) == removing &&
                !version_write(version, root, change->path, in_use, error))
                return false;
        }
    }
    return true;
}

bool changes_write(const struct changes *changes, const char *directory, bool after,
                   struct error *error)
{
    AUTO_CLOSE int root =
        directory_make_private(directory, error) ? directory_open_real(directory) : -1;
    if (root < 0)
        return error_system(error, "cannot open %s", directory);
    return changes_write_at(changes, root, after, NULL, error);
}

bool changes_save(const struct changes *changes, const char *file, struct error *error)
{
    AUTO(buffer) out = {0};
    buffer_add_text(&out, HEADER);
    for (size_t i = 0; i < changes->count; i++) {
        buffer_add_with_nul(&out, changes->items[i].path);
        pack_version(&changes->items[i].before, &out);
        pack_version(&changes->items[i].after, &out);
    }
    return file_replace_private(file, &out, error);
}

static bool unpack_version(const struct buffer *in, size_t *at, struct version *version)
{
    if (*at >= in->length)
        return false;
    char *end = NULL;
    version->mode = (mode_t)strtoul(in->data + *at, &end, 8);
    size_t length = strtoul(end, &end, 10);
    *at = (size_t)(end - in->data) + 1;
    if (*end || *at > in->length || length > in->length - *at)
        return false;
    buffer_add(&version->bytes, in->data + *at, length);
    *at += length;
    return true;
}

bool changes_load(struct changes *changes, const char *file, struct error *error)
{
    AUTO(buffer) in = {0};
    if (!file_read(file, 2 * MAX_BYTES, &in, error))
        return false;
    if (!text_after(buffer_text(&in), HEADER))
        return error_set(error, "%s is in a format that this dgc does not know. Upgrade dgc", file);
    for (size_t at = strlen(HEADER); at < in.length;) {
        const char *path = in.data + at;
        AUTO(version) before = {0};
        AUTO(version) after = {0};
        at += strlen(path) + 1;
        if (!unpack_version(&in, &at, &before) || !unpack_version(&in, &at, &after))
            return error_set(error, "%s is damaged", file);
        if (!changes_add(changes, path, &before, &after, error))
            return false;
    }
    return true;
}

void changes_release(struct changes *changes)
{
    for (size_t i = 0; i < changes->count; i++) {
        free(changes->items[i].path);
        version_release(&changes->items[i].before);
        version_release(&changes->items[i].after);
    }
    free(changes->items);
    *changes = (struct changes){0};
}
