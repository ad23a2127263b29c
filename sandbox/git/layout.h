/* Where the repository of a working tree lives. */
#ifndef SANDBOX_GIT_LAYOUT_H
#define SANDBOX_GIT_LAYOUT_H

#include "base/route.h"
#include "sandbox/roots.h"

/* The next launch shows what this file of a repository names, so it is a control file. */
#define GIT_ALTERNATES "objects/info/alternates"

enum {
    /* Each worktree costs four mounts. Past this many, those outside the project share one. */
    GIT_MANY_WORKTREES = 32
};

enum git_kind {
    GIT_NONE,
    /* The repository is inside the working tree. */
    GIT_OWN,
    /* The repository is elsewhere and points back, as for a linked worktree or a submodule. */
    GIT_LINKED,
    /* The repository is elsewhere and does not point back, so anyone may have written `.git`. */
    GIT_UNCONFIRMED,
};

/* A layout owns its paths, which are real. They are set for GIT_OWN and GIT_LINKED. */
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
/* This asks for no proof, and so leaves each repository that is elsewhere GIT_UNCONFIRMED. */
bool git_layout_follow(struct git_layout *layout, const char *tree, struct error *error);
/* This also counts as GIT_LINKED the repository to which the user's own link leads. */
bool git_layout_find_on(struct git_layout *layout, const struct host *host, const char *tree,
                        struct error *error);
/* Returns true if no command can have changed `path`, which is a control file of the repository. */
bool git_layout_guards(const struct git_layout *layout, const char *tree, const struct roots *roots,
                       const char *path);
void git_layout_release(struct git_layout *layout);

/* Returns true if `directory` has a HEAD and objects. */
bool git_is_repository(const char *directory);
/* Returns the absolute path that a file such as `commondir` names, or NULL. The caller frees it. */
char *git_read_path(const char *directory, const char *name);
/* Returns the text of HEAD if git accepts it, or else NULL. The caller frees it. */
char *git_read_head(const char *git_dir);
/* Returns the real path that core.worktree names, or NULL. The caller frees it. */
char *git_configured_tree(const char *git_dir);
/* Adds the real paths of the alternates that the object directory `objects` lists, but none that is
 * reached through a link that a command could have made. */
void git_read_alternates(const char *objects, const struct roots *roots, struct strings *found);
/* Adds the alternates of the project's repository, if they are other repositories' objects. It
 * does not follow a list that a command could have written. */
void git_find_alternates(const struct host *host, const struct roots *roots, struct strings *found);
/* Adds the places that the tree's .gitmodules names, as they are written there but absolute. */
void git_list_submodules(const char *tree, const char *home, struct strings *paths);

#endif
