/* The repositories and working trees that a survey found. */
#ifndef SANDBOX_PROTECT_PROTECTED_GIT_H
#define SANDBOX_PROTECT_PROTECTED_GIT_H

#include "base/strings.h"

/* A working tree and the directory with its HEAD and index. Both paths are real. */
struct checkout {
    char *tree;
    char *git_dir;
    size_t hash_size;
    /* `.git` is that directory or a link to it, so git passes over it when it is spoiled. */
    bool is_direct;
};

/* What a survey found and protected, so that no command can have changed it since. */
struct protected_git {
    struct strings git_dirs;
    /* The checkouts are sorted by tree. */
    struct checkout *checkouts;
    size_t count;
    /* The trees among these that git already entered by itself, and the project. */
    struct strings entered;
    /* The read-only folders of records whose worktrees no command can bring into view. */
    struct strings sealed;
};

void checkout_release(struct checkout *checkout);
/* Copies the checkout. */
void protected_git_add(struct protected_git *git, const struct checkout *checkout);
/* Returns the checkout at `tree`, borrowed, or NULL. */
const struct checkout *protected_git_find(const struct protected_git *git, const char *tree);
bool protected_git_equal(const struct protected_git *left, const struct protected_git *right);
void protected_git_release(struct protected_git *git);

#endif
