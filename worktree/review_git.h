/*
 * Git as a review must use it. Commands can write refs, replacements, grafts, the shallow list and
 * the index, and each of those could make git pass over a change. Everything here blocks.
 */
#ifndef WORKTREE_REVIEW_GIT_H
#define WORKTREE_REVIEW_GIT_H

#include "worktree/git.h"

/* Makes each later call see commits as they are stored. */
void review_git_see_true_history(struct git *git);
/* Returns the hash of a commit, which the caller frees. Refuses a name that has two meanings. */
char *review_git_find_commit(struct git *git, const char *name, struct error *error);
/* Returns the hash of the commit at which HEAD left `commit`, or NULL. The caller frees it. */
char *review_git_find_fork(struct git *git, const char *commit);
/* Gives each later call a copy of the index that does not say which files are unchanged. */
bool review_git_distrust_index(struct git *git, struct error *error);

#endif
