/* Works out what it takes to restore a step's `before` in the project as it is now. It blocks. */
#ifndef WORKTREE_REVERSAL_H
#define WORKTREE_REVERSAL_H

#include "base/table.h"
#include "worktree/changes.h"
#include "worktree/folders.h"
#include "worktree/snapshots.h"

struct reversal {
    /* The owner sets these, and the first two are borrowed. */
    struct snapshots *snapshots;
    const struct step *step;
    /* The step may hold later edits, so each of its paths counts as edited. */
    bool is_unfinished;
    /* dgc made the step itself, and has a copy of all that it removed. */
    bool is_exact;
    /* The step says nothing of folders, so those that end up empty go. */
    bool lacks_folders;
    /* Edited files are replaced too. */
    bool overwrites;

    /* From the files as they are to the result. Those in bulk folders come after `listed` others.
     */
    struct changes changes;
    size_t listed;
    struct strings bulk;
    struct folders folders;
    /* Folders to remove before the changes, which have only empty folders in them, deepest first.
     */
    struct strings in_the_way;
    /* Paths that were edited since, or that the step may have moved from an unrecorded place. */
    struct strings edited;
    bool suspects_moves;
    /* Paths whose earlier state is not known. */
    struct strings unrecorded;
    /* Paths that cannot be restored, each with its reason. */
    struct strings obstacles;
    /* The part of the step that is not reversed. */
    struct step left;

    int root;
    /* How many more bytes the disks and the memory can take. */
    int64_t room;
    int64_t memory;
    /* The paths that `changes` removes. */
    struct table removed;
};

bool reversal_plan(struct reversal *reversal, struct error *error);
void reversal_release(struct reversal *reversal);

#endif
