/*
 * A sub-agent's worktree, and the directory that holds it until its work is in the project:
 *
 *     task.json   what it was for
 *     tree/       the working tree, with a private repository
 *     base/       the files that changed, as they were
 *     manifest    the tree before the sub-agent began; it has no work to lose until this exists
 *     written     ignored or not, the paths that the sub-agent wrote on purpose
 */
#ifndef WORKTREE_WORKTREE_H
#define WORKTREE_WORKTREE_H

#include "base/json.h"
#include "sandbox/host.h"

/* While it is open, it is locked. Zeroed, it is closed. */
struct worktree {
    char *id;
    char *directory;
    char *tree;
    int lock;
};

/* `root` is the configured place for worktrees, or NULL. These two start from a zeroed one. */
bool worktree_claim(struct worktree *worktree, const struct host *host, const char *root,
                    struct error *error);
/* Fails for one that a running task holds. */
bool worktree_open(struct worktree *worktree, const struct host *host, const char *root,
                   const char *id, struct error *error);

/* The caller frees it. */
char *worktree_file(const struct worktree *worktree, const char *name);
bool worktree_describe(const struct worktree *worktree, const char *description,
                       struct error *error);
/* Makes sure that the file at `path` in the tree counts as work. */
void worktree_note_written(const struct worktree *worktree, const char *path);
/* Blocks. */
bool worktree_remove(const struct worktree *worktree, struct error *error);
/* Unlocks it, and leaves it as it is. */
void worktree_release(struct worktree *worktree);

/*
 * The project's worktrees, as objects with "id", "description", "tree" and "running"; the caller
 * owns the list. It removes those that a crash left half made or half removed.
 */
json_t *worktree_list(const struct host *host, const char *root);

#endif
