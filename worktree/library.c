#include "worktree/library.h"

#include <git2.h>

bool library_start(struct error *error)
{
    static const git_config_level_t levels[] = {GIT_CONFIG_LEVEL_SYSTEM, GIT_CONFIG_LEVEL_XDG,
                                                GIT_CONFIG_LEVEL_GLOBAL};
    int starts = git_libgit2_init();
    for (size_t i = 0; starts == 1 && i < COUNT_OF(levels); i++)
        git_libgit2_opts(GIT_OPT_SET_SEARCH_PATH, levels[i], "");
    return starts > 0 || library_fail(error, "cannot start libgit2");
}

bool library_fail(struct error *error, const char *what)
{
    const git_error *cause = git_error_last();
    return error_set(error, "%s: %s", what, cause ? cause->message : "libgit2 failed");
}
