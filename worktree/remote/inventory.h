/* The files in a pod, without those that git would ignore. It blocks, and trusts nothing. */
#ifndef WORKTREE_REMOTE_INVENTORY_H
#define WORKTREE_REMOTE_INVENTORY_H

#include "sandbox/backends/kubernetes/pod.h"
#include "sandbox/host.h"
#include "worktree/manifest.h"

/* Everything is borrowed. All but the first three are optional. */
struct inventory {
    const struct pod *pod;
    const struct host *host;
    const char *directory;
    /* `known` files are listed even if ignored, and `copies` holds them as it describes them. */
    const struct manifest *known;
    const char *copies;
    /* `wanted` files are listed, and the directory `named` is entered, even if ignored. */
    const struct manifest *wanted;
    const char *named;
    /* Searches also heed `.ignore`. */
    bool for_search;
};

/* Fills the zeroed `manifest`, leaving out every `.git`. */
bool inventory_take(const struct inventory *inventory, struct manifest *manifest,
                    struct error *error);
/* Returns whether both are missing, or are the same file, untouched. */
bool inventory_same(const struct entry *left, const struct entry *right);
/* Appends a listed file, from its copy if the file is unchanged. */
bool inventory_read(const struct inventory *inventory, const struct entry *entry, size_t limit,
                    struct buffer *out);

#endif
