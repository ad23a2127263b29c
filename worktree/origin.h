/* What a worktree is made from: the project's repository, its submodules, and shared folders. */
#ifndef WORKTREE_ORIGIN_H
#define WORKTREE_ORIGIN_H

#include "sandbox/git/layout.h"
#include "sandbox/host.h"

struct origin_repository {
    /* Of its working tree, from the project: "" for the first. */
    char *path;
    struct git_layout layout;
    /* The index of the repository whose submodule it is. */
    size_t holder;
};

/* Owns everything. */
struct origin {
    /* Each comes after its holder. */
    struct origin_repository *repositories;
    size_t count;
    /* From the project. */
    struct strings shared;
};

/* `origin` starts zeroed. Of `shared`, as configured, those that do not exist are left out. */
bool origin_find(struct origin *origin, const struct host *host, const struct strings *shared,
                 struct error *error);
/* Adds all that a worktree needs to see of the project, as real paths. */
void origin_list_shared(const struct origin *origin, const struct host *host,
                        struct strings *paths);
void origin_release(struct origin *origin);

#endif
