/* What a worktree is made from: the project's repository, its submodules, and shared folders. */
#ifndef WORKTREE_ORIGIN_H
#define WORKTREE_ORIGIN_H

#include "sandbox/git/layout.h"
#include "sandbox/host.h"

struct origin_repository {
    /* The path of its working tree, relative to the project, and so "" for the first. */
    char *path;
    struct git_layout layout;
    /* The index of the repository whose submodule it is. */
    size_t superproject;
};

/* An origin owns all its members. */
struct origin {
    /* Each submodule comes after its superproject. */
    struct origin_repository *repositories;
    size_t count;
    /* The folders that worktrees share with the project, relative to it. */
    struct strings shared;
};

/* Fills the zeroed `origin`. Configured `shared` folders that do not exist are left out. */
bool origin_find(struct origin *origin, const struct host *host, const struct strings *shared,
                 struct error *error);
/* Adds the shared folders, as real paths. */
void origin_list_shared(const struct origin *origin, const struct host *host,
                        struct strings *paths);
void origin_release(struct origin *origin);

#endif
