/*
 * The project's ignored node_modules and Python environments, which a worktree shares. One link to
 * such a folder would not do: its workspace links, editable installs and scripts lead to the
 * project's own source. So the worktree gets a shallow copy, in which each package is a link to the
 * project's, and whatever names the project names the worktree. All of it blocks.
 */
#ifndef WORKTREE_DEPENDENCIES_H
#define WORKTREE_DEPENDENCIES_H

#include "worktree/git.h"
#include "worktree/origin.h"

/* Returns true when the project's folder at the relative `path` holds dependencies. */
bool dependencies_are_in(const struct host *host, const char *path);
/* Adds the ignored dependency folders of the origin's repositories, relative to the project. */
bool dependencies_find(struct git *git, const struct host *host, const struct origin *origin,
                       struct strings *paths, struct error *error);
/* Makes the shallow copy of `path` in `tree`. Files that `hidden` covers are never copied. */
bool dependencies_copy(const struct host *host, const struct strings *hidden, const char *tree,
                       const char *path, struct error *error);

#endif
