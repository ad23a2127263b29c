#include "worktree/diff.h"

#include <git2.h>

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
    git_diff_options options;
    git_patch *patch = NULL;
    bool made =
        git_libgit2_init() > 0 && git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION) == 0;
    options.flags = GIT_DIFF_FORCE_TEXT;
    made = made &&
           git_patch_from_buffers(&patch, buffer_text(before), before->length, NULL,
                                  buffer_text(after), after->length, NULL, &options) == 0 &&
           git_patch_print(patch, add_line, hunks) == 0;
    const git_error *cause = made ? NULL : git_error_last();
    if (!made)
        error_set(error, "cannot compare the texts: %s", cause ? cause->message : "libgit2 failed");
    git_patch_free(patch);
    git_libgit2_shutdown();
    return made;
}
