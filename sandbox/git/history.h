/* Finds versions of files in the history behind some tips. Git only says where to look. */
#ifndef SANDBOX_GIT_HISTORY_H
#define SANDBOX_GIT_HISTORY_H

#include "sandbox/git/object_table.h"
#include "sandbox/git/runner.h"

struct git_version {
    /* The path starts at the top of the working tree. An absent entry asks for a commit without it.
     */
    char *path;
    struct tree_entry entry;
    bool is_found;
};

/* A zeroed list is empty, and it owns its items. */
struct git_versions {
    struct git_version *items;
    size_t count;
};

/* Everything is borrowed. */
struct git_history {
    const struct host *host;
    const struct policy *policy;
    const char *tree;
    size_t hash_size;
    const struct strings *tips;
    /* The folder in the tree, as a relative path, that holds all the files in question. */
    const char *folder;
};

/* Marks the versions that one of the latest 20,000 commits has. It blocks, as runner.h says. */
bool git_history_search(const struct git_history *history, struct git_versions *versions,
                        struct error *error);
void git_versions_release(struct git_versions *versions);

#endif
