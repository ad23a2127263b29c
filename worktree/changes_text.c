/* Changes as people read them: a list, or a diff. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "worktree/changes.h"
#include "worktree/diff.h"
#include "worktree/readable.h"

#define MAX_SHOWN (8 * MIB)

void changes_add_name(struct buffer *out, const char *path)
{
    AUTO_FREE char *escaped = text_replaced(path, "\n", "\\n");
    buffer_add_text(out, escaped);
}

static const struct version *only_side(const struct change *change)
{
    if (change->before.mode && change->after.mode)
        return NULL;
    return change->before.mode ? &change->before : &change->after;
}

static int compare_sizes(size_t left, size_t right)
{
    return (left > right) - (left < right);
}

/* Orders additions and deletions by content, then deletions first, then as they were listed. */
static int compare_contents(const void *left, const void *right)
{
    const struct change *first = *(const struct change *const *)left;
    const struct change *second = *(const struct change *const *)right;
    const struct version *one = only_side(first);
    const struct version *other = only_side(second);
    int order = compare_sizes(one->mode, other->mode);
    if (!order)
        order = compare_sizes(version_length(one), version_length(other));
    if (!order)
        order = compare_sizes(one->bytes.length, other->bytes.length);
    /* Large files of one size stay as they were listed, so a move among them may go unnoticed. */
    if (!order && one->bytes.length)
        order = memcmp(one->bytes.data, other->bytes.data, one->bytes.length);
    if (!order)
        order = compare_sizes(first->after.mode, second->after.mode);
    return order ? order : (first > second) - (first < second);
}

/* Among changes of one content, pairs each deletion with the first addition, and the reverse. */
static void pair_up(const struct changes *changes, const struct change *const *alike, size_t count,
                    const struct change **partners)
{
    size_t deletions = 0;
    while (deletions < count && alike[deletions]->before.mode)
        deletions++;
    for (size_t i = 0; deletions && deletions < count && i < count; i++)
        partners[alike[i] - changes->items] = alike[i < deletions ? deletions : 0];
}

/* Returns for each change the other end of its move, or NULL. The caller frees the array. */
static const struct change **pair_moves(const struct changes *changes)
{
    const size_t size = sizeof(const struct change *);
    const struct change **partners = xcalloc(changes->count + 1, size);
    AUTO_FREE const struct change **sorted = xcalloc(changes->count + 1, size);
    size_t count = 0;
    for (size_t i = 0; i < changes->count; i++) {
        const struct version *content = only_side(&changes->items[i]);
        if (content && version_length(content))
            sorted[count++] = &changes->items[i];
    }
    qsort(sorted, count, size, compare_contents);
    for (size_t start = 0, end = 0; start < count; start = end) {
        end = start + 1;
        while (end < count && version_equal(only_side(sorted[start]), only_side(sorted[end])))
            end++;
        pair_up(changes, sorted + start, end - start, partners);
    }
    return partners;
}

static void add_title(const struct change *change, const struct change *partner, struct buffer *out)
{
    mode_t before = change->before.mode;
    mode_t after = change->after.mode;
    if (before && after)
        buffer_add_text(out, "changed ");
    else
        buffer_add_text(out, after ? "added " : "deleted ");
    changes_add_name(out, change->path);
    if (partner) {
        buffer_add_text(out, after ? ", moved from " : ", moved to ");
        changes_add_name(out, partner->path);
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

/* Each side is judged alone, so that text is shown also where it replaces binary data. */
static bool add_hunks(const struct change *change, struct buffer *out, struct error *error)
{
    const struct buffer *before = &change->before.bytes;
    const struct buffer *after = &change->after.bytes;
    AUTO(buffer) old_text = {0};
    AUTO(buffer) new_text = {0};
    size_t old_length = version_length(&change->before);
    size_t new_length = version_length(&change->after);
    bool large = old_length > MAX_SHOWN || new_length > MAX_SHOWN;
    bool was_text = !large && readable_decode(change->path, before, &old_text);
    bool is_text = !large && readable_decode(change->path, after, &new_text);
    if (!was_text || !is_text)
        buffer_format(out, "\\ %s: %zu bytes before, %zu after\n",
                      large ? "Over 8 MiB, so not shown" : "Not text", old_length, new_length);
    return !is_text || diff_texts(&old_text, &new_text, out, error);
}

bool changes_write_diff(const struct changes *changes, struct buffer *out, struct error *error)
{
    AUTO_FREE const struct change **partners = pair_moves(changes);
    for (int obeyed = 1; obeyed >= 0; obeyed--) {
        for (size_t i = 0; i < changes->count; i++) {
            const struct change *change = &changes->items[i];
            if ((change->obeyed_by != NULL) != obeyed)
                continue;
            buffer_add_text(out, "=== ");
            add_title(change, partners[i], out);
            if (obeyed)
                buffer_format(out, "=== Shown first, because %s obeys it without asking\n",
                              change->obeyed_by);
            /* A move puts old lines into force, so they are shown. */
            if ((!partners[i] || obeyed) &&
                !version_same_content(&change->before, &change->after) &&
                !add_hunks(change, out, error))
                return false;
        }
    }
    return true;
}
