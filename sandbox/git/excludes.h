/* The ignore files that git keeps outside the working tree: core.excludesFile and info/exclude. */
#ifndef SANDBOX_GIT_EXCLUDES_H
#define SANDBOX_GIT_EXCLUDES_H

#include "base/ignore.h"
#include "sandbox/git/config.h"

/*
 * Adds their patterns as git would for the working tree at `ignore->directory`, whose repository
 * has `config` and `common_dir`. The latter is NULL where there is no repository.
 */
void git_excludes_load(struct ignore *ignore, const struct host *host,
                       const struct git_config *user_config, const struct git_config *config,
                       const char *common_dir);
/*
 * Adds their patterns for the project, but takes no path from the repository: neither from its
 * config, nor through a link or a `.git` file.
 */
void git_excludes_load_project(struct ignore *ignore, const struct host *host);

#endif
