#include "worktree/diff.h"

#include <git2.h>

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
