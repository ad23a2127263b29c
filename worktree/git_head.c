#include "worktree/git_head.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/git/layout.h"

static const char *unfinished_operation(const char *git_dir)
{
    static const char *const marks[][2] = {
        {"rebase-merge", ", in a rebase"}, {"rebase-apply", ", in a rebase or git am"},
        {"MERGE_HEAD", ", in a merge"},    {"CHERRY_PICK_HEAD", ", in a cherry-pick"},
        {"REVERT_HEAD", ", in a revert"},  {"BISECT_LOG", ", in a bisection"}};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        AUTO_FREE char *path = path_join(git_dir, marks[i][0]);
        if (file_mode(path))
            return marks[i][1];
    }
    return "";
}

char *git_head_describe(const struct host *host)
{
    AUTO(git_layout) layout = {0};
    if (!git_layout_find_on(&layout, host, host->project, NULL) ||
        (layout.kind != GIT_OWN && layout.kind != GIT_LINKED))
        return NULL;
    AUTO_FREE char *head = git_read_head(layout.pointer.real);
    if (!head)
        return NULL;
    replace_text(&head, text_trimmed(head));
    const char *operation = unfinished_operation(layout.pointer.real);
    if (!text_after(head, "ref:"))
        return xformat("detached at the commit %.12s%s", head, operation);
    const char *branch = text_after(head, "ref: refs/heads/");
    /* A command can write HEAD, and a real name is one word. A reftable keeps the name elsewhere.
     */
    if (!branch || strpbrk(branch, " \t\r\n") || text_equal(branch, ".invalid"))
        return xformat("on a branch whose name is not known%s", operation);
    return xformat("on the branch %.255s%s", branch, operation);
}
