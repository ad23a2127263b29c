/*
 * A sub-agent's worktree, and the directory that holds it until its work is in the project:
 *
 *     task.json   what it was for
 *     tree/       the working tree, with a private repository
 *     base/       the files that changed, as they were
 *     history/    for each repository, all that the sub-agent sees of it (history.h)
 *     dependencies-1  the folders of the tree that stand for the project's, and are no work
 *     manifest    the tree before the sub-agent began; it has no work to lose until this exists
 *     written     ignored or not, the paths that the sub-agent wrote on purpose
 */
#ifndef WORKTREE_WORKTREE_H
#define WORKTREE_WORKTREE_H

#include "base/json.h"
#include "sandbox/host.h"

#define WORKTREE_HISTORY "history"
#define WORKTREE_DEPENDENCIES "dependencies-1"

/* An open worktree is locked against other processes, and a zeroed one is closed. */
struct worktree {
    char *id;
    char *directory;
    char *tree;
    int lock;
};

/* Makes and opens a new worktree. `root` is the configured place for worktrees, or NULL. */
bool worktree_claim(struct worktree *worktree, const struct host *host, const char *root,
                    struct error *error);
/* Opens the worktree `id`, unless a running task holds it. */
bool worktree_open(struct worktree *worktree, const struct host *host, const char *root,
                   const char *id, struct error *error);

/* Returns the path of one of the files listed above. The caller frees it. */
char *worktree_file(const struct worktree *worktree, const char *name);
bool worktree_describe(const struct worktree *worktree, const char *description,
                       struct error *error);
/* Makes sure that the file at `path` in the tree counts as work. */
void worktree_note_written(const struct worktree *worktree, const char *path);
/* Removes the worktree from the disk, and blocks while it does. */
bool worktree_remove(const struct worktree *worktree, struct error *error);
/* Unlocks the worktree, and leaves it on the disk. */
void worktree_release(struct worktree *worktree);

/*
 * Returns the project's worktrees, as a list of objects with "id", "description", "tree" and
 * "running", which the caller owns. It removes those that a crash left half made or half removed.
 */
json_t *worktree_list(const struct host *host, const char *root);

#endif
