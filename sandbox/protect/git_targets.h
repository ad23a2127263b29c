/* Protects what git's configuration names: includes, hooks, programs and their interpreters. */
#ifndef SANDBOX_PROTECT_GIT_TARGETS_H
#define SANDBOX_PROTECT_GIT_TARGETS_H

#include "sandbox/git/config.h"
#include "sandbox/protect/survey.h"

/* Where git runs. `tree` is NULL where nothing is checked out, and the other two where there is no
 * repository yet. */
struct git_place {
    const char *tree;
    const char *git_dir;
    const char *common_dir;
};

/* Returns the size of the repository's object names. A failure is left in `survey->error`. */
size_t git_targets_survey(struct survey *survey, const struct git_config *user_config,
                          const struct git_place *place);
/* Adds the directories of PATH, up to the last that a command of the project could write. */
void git_targets_find_search_path(const struct host *host, struct strings *directories);

#endif
