/* Where the repository of a working tree lives. */
#ifndef SANDBOX_GIT_LAYOUT_H
#define SANDBOX_GIT_LAYOUT_H

#include "base/route.h"

/* In a repository. The next launch shows what it names, so it is a control file. */
#define GIT_ALTERNATES "objects/info/alternates"

enum git_kind {
    GIT_NONE,
    /* The repository is inside the working tree. */
    GIT_OWN,
    /* It is elsewhere and points back: a linked worktree, or a submodule. */
    GIT_LINKED,
    /* It is elsewhere and does not point back, so anyone may have written the pointer. */
    GIT_UNCONFIRMED,
};

/* Owns its paths, which are real. They are set for GIT_OWN and GIT_LINKED. */
struct git_layout {
    enum git_kind kind;
    /* The way from `.git` to the directory with this tree's HEAD and index. */
    struct route pointer;
    /* The directory with the objects, the config and the hooks. */
    char *common_dir;
    /* For GIT_LINKED: the working tree that holds the repository, or NULL for a bare one. */
    char *parent_tree;
};

bool git_layout_find(struct git_layout *layout, const char *tree, struct error *error);
void git_layout_release(struct git_layout *layout);

/* The path that a one-line file such as `commondir` names, made absolute; or NULL. Caller frees. */
char *git_read_path(const char *directory, const char *name);
/* The real path that core.worktree names, or NULL. The caller frees it. */
char *git_configured_tree(const char *git_dir);
/* Adds the real paths of the directories that the one at `objects` says it borrows from. */
void git_read_alternates(const char *objects, struct strings *found);
/* Adds those that the tree's repository borrows from, if they are other repositories' objects. */
void git_find_alternates(const char *tree, struct strings *found);
/* Adds the places that the tree's .gitmodules names, as they are written there but absolute. */
void git_list_submodules(const char *tree, const char *home, struct strings *paths);

#endif
