#include "worktree/diff.h"

#include <git2.h>
#include <stdlib.h>

#include "worktree/library.h"

static int add_line(const git_diff_delta *delta, const git_diff_hunk *hunk,
                    const git_diff_line *line, void *data)
{
    struct buffer *hunks = data;
    (void)delta;
    (void)hunk;
    if (line->origin == GIT_DIFF_LINE_FILE_HDR)
        return 0;
    if (line->origin == GIT_DIFF_LINE_CONTEXT || line->origin == GIT_DIFF_LINE_ADDITION ||
        line->origin == GIT_DIFF_LINE_DELETION)
        buffer_add_char(hunks, line->origin);
    buffer_add(hunks, line->content, line->content_len);
    return 0;
}

bool diff_texts(const struct buffer *before, const struct buffer *after, struct buffer *hunks,
                struct error *error)
{
    const git_diff_options options = {
        .version = GIT_DIFF_OPTIONS_VERSION, .flags = GIT_DIFF_FORCE_TEXT, .context_lines = 3};
    git_patch *patch = NULL;
    if (!library_start(error))
        return false;
    bool made = git_patch_from_buffers(&patch, buffer_text(before), before->length, NULL,
                                       buffer_text(after), after->length, NULL, &options) == 0 &&
                git_patch_print(patch, add_line, hunks) == 0;
    git_patch_free(patch);
    return made || library_fail(error, "cannot compare the texts");
}

struct pairing {
    size_t *origins;
    /* The next line on each side. */
    size_t old;
    size_t new;
};

static void pair_unchanged(struct pairing *pairing, size_t end)
{
    while (pairing->new < end)
        pairing->origins[pairing->new ++] = pairing->old++;
}

static int pair_hunk(const git_diff_delta *delta, const git_diff_hunk *hunk, void *data)
{
    struct pairing *pairing = data;
    (void)delta;
    /* A side without lines names the line before it. */
    pair_unchanged(pairing, (size_t)(hunk->new_start - (hunk->new_lines > 0)));
    size_t old_end = pairing->old + (size_t)hunk->old_lines;
    size_t last = old_end ? old_end - 1 : 0;
    for (size_t i = 0; i < (size_t)hunk->new_lines; i++)
        pairing->origins[pairing->new ++] = pairing->old + i < old_end ? pairing->old + i : last;
    pairing->old = old_end;
    return 0;
}

size_t *diff_pair_lines(const struct buffer *before, const struct buffer *after, size_t count,
                        struct error *error)
{
    const git_diff_options options = {.version = GIT_DIFF_OPTIONS_VERSION,
                                      .flags = GIT_DIFF_FORCE_TEXT};
    struct pairing pairing = {.origins = xcalloc(count + 1, sizeof(size_t))};
    bool paired =
        library_start(error) && (git_diff_buffers(buffer_text(before), before->length, NULL,
                                                  buffer_text(after), after->length, NULL, &options,
                                                  NULL, NULL, pair_hunk, NULL, &pairing) == 0 ||
                                 library_fail(error, "cannot compare the texts"));
    if (!paired) {
        free(pairing.origins);
        return NULL;
    }
    pair_unchanged(&pairing, count);
    return pairing.origins;
}
