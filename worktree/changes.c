#include "worktree/changes.h"

#include <stdlib.h>
#include <string.h>

#include "base/directory.h"
#include "base/encoding.h"
#include "base/text.h"
#include "worktree/diff.h"

/* This line; then for each change "PATH\0", and twice "MODE LENGTH\0" followed by the bytes. */
#define HEADER "dgc-changes 1\n"
#define MAX_BYTES (2047 * MIB)
#define MAX_SHOWN (8 * MIB)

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
        (struct change){xstrdup(path), version_take(before), version_take(after)};
    return changes->bytes <= MAX_BYTES || error_set(error, "the changed files hold over 2 GiB");
}

/* A name must not be able to start a line of its own. */
static void add_path(struct buffer *out, const char *path)
{
    for (; *path; path++) {
        if (*path == '\n')
            buffer_add_text(out, "\\n");
        else
            buffer_add_char(out, *path);
    }
}

static const struct version *only_side(const struct change *change)
{
    if (change->before.mode && change->after.mode)
        return NULL;
    return change->before.mode ? &change->before : &change->after;
}

/* The deletion that goes with an addition of the same content, or the other way round. */
static const struct change *find_twin(const struct changes *changes, const struct change *change)
{
    const struct version *content = only_side(change);
    for (size_t i = 0; content && content->bytes.length && i < changes->count; i++) {
        const struct change *other = &changes->items[i];
        if (!other->before.mode != !change->before.mode && only_side(other) &&
            version_equal(content, only_side(other)))
            return other;
    }
    return NULL;
}

static void add_title(const struct change *change, const struct change *twin, struct buffer *out)
{
    mode_t before = change->before.mode;
    mode_t after = change->after.mode;
    if (before && after)
        buffer_add_text(out, "changed ");
    else
        buffer_add_text(out, after ? "added " : "deleted ");
    add_path(out, change->path);
    if (twin) {
        buffer_add_text(out, after ? ", moved from " : ", moved to ");
        add_path(out, twin->path);
    }
    if (S_ISLNK(before) || S_ISLNK(after))
        buffer_add_text(out, S_ISLNK(after) ? " (a symbolic link)" : " (it was a symbolic link)");
    else if (before && after && before != after)
        buffer_format(out, " (mode %o to %o)", (unsigned)before & ACCESSPERMS,
                      (unsigned)after & ACCESSPERMS);
    else if (!before && (after & S_IXUSR))
        buffer_add_text(out, " (executable)");
    buffer_add_char(out, '\n');
}

void changes_list(const struct changes *changes, size_t limit, struct buffer *out)
{
    for (size_t i = 0; i < changes->count && i < limit; i++)
        add_title(&changes->items[i], NULL, out);
    if (changes->count > limit)
        buffer_format(out, "and %zu more\n", changes->count - limit);
}

static bool add_hunks(const struct change *change, struct buffer *out, struct error *error)
{
    const struct buffer *before = &change->before.bytes;
    const struct buffer *after = &change->after.bytes;
    AUTO(buffer) old_text = {0};
    AUTO(buffer) new_text = {0};
    struct encoding encoding;
    bool large = before->length > MAX_SHOWN || after->length > MAX_SHOWN;
    if (!large && encoding_decode(before, &encoding, &old_text, NULL) &&
        encoding_decode(after, &encoding, &new_text, NULL))
        return diff_texts(&old_text, &new_text, out, error);
    buffer_format(out, "\\ %s: %zu bytes before, %zu after\n",
                  large ? "Over 8 MiB, so not shown" : "Not text", before->length, after->length);
    return true;
}

bool changes_write_diff(const struct changes *changes, struct buffer *out, struct error *error)
{
    for (size_t i = 0; i < changes->count; i++) {
        const struct change *change = &changes->items[i];
        const struct change *twin = find_twin(changes, change);
        buffer_add_text(out, "=== ");
        add_title(change, twin, out);
        if (!twin && !version_same_content(&change->before, &change->after) &&
            !add_hunks(change, out, error))
            return false;
    }
    return true;
}

static void pack_version(const struct version *version, struct buffer *out)
{
    buffer_format(out, "%o %zu", (unsigned)version->mode, version->bytes.length);
    buffer_add_char(out, '\0');
    buffer_add(out, buffer_text(&version->bytes), version->bytes.length);
}

bool changes_write(const struct changes *changes, const char *directory, bool after,
                   struct error *error)
{
    AUTO_CLOSE int root =
        directory_make_private(directory, error) ? directory_open_real(directory) : -1;
    /* Removals first, as they may make room. */
    for (int removing = 1; root >= 0 && removing >= 0; removing--) {
        for (size_t i = 0; i < changes->count; i++) {
            const struct change *change = &changes->items[i];
            const struct version *version = after ? &change->after : &change->before;
            if ((version->mode == 0) == removing &&
                !version_write(version, root, change->path, NULL, error))
                return false;
        }
    }
    return root >= 0 || error_system(error, "cannot open %s", directory);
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
