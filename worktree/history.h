/*
 * What a sub-agent is shown of one repository, in place of its `.git`: a directory with the
 * settings, and with hard links to the objects that were committed when the task began. It has no
 * index, no stash and no reflog, and gains nothing that the project writes later.
 */
#ifndef WORKTREE_HISTORY_H
#define WORKTREE_HISTORY_H

#include "sandbox/git/layout.h"
#include "worktree/git.h"

/* Everything is borrowed. */
struct history {
    /* The real path of the directory to fill. */
    const char *directory;
    /* The repository's working tree in the project, and its layout. */
    const char *source;
    const struct git_layout *layout;
    /* A private repository that borrows all its objects, and has the HEAD and refs to show. */
    const char *view;
};

/* Writes `config` and `objects` into the directory. It blocks. */
bool history_make(const struct history *history, struct git *git, struct error *error);

#endif
