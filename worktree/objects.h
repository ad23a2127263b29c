/* Contents by hash: a directory of loose git objects that belongs to no repository. */
#ifndef WORKTREE_OBJECTS_H
#define WORKTREE_OBJECTS_H

#include "worktree/manifest.h"
#include "worktree/version.h"

/* The owner sets `directory`, which is borrowed. libgit2 starts at first need. */
struct objects {
    const char *directory;
    struct git_odb *database;
};

/* Stores the bytes, and returns their hash or NULL. The caller frees it. */
char *objects_put(struct objects *objects, const struct buffer *bytes, struct error *error);
/* Reads the entry's content into the zeroed `version`, which stays so for a NULL entry. */
bool objects_get(struct objects *objects, const struct entry *entry, struct version *version,
                 struct error *error);
/* Removes every object whose hash is not among the paths of `needed`. */
void objects_sweep(const struct objects *objects, const struct manifest *needed);
void objects_release(struct objects *objects);

#endif
