/* The allowlist of git settings that run no program, whoever wrote them. */
#ifndef SANDBOX_GIT_KEYS_H
#define SANDBOX_GIT_KEYS_H

#include "sandbox/git/config.h"

enum git_key_kind {
    /* The key is not on the list, or its value fails the check. */
    GIT_KEY_UNLISTED,
    /* It describes one repository's files, so it is harmless there but wrong in another. */
    GIT_KEY_FORMAT,
    /* It runs nothing, but may turn off what the user relies on, or have a value that git refuses.
     */
    GIT_KEY_INERT,
    GIT_KEY_PREFERENCE,
    /* It names or picks a remote, which git contacts only when it is asked to. */
    GIT_KEY_REMOTE,
    /* It is a remote's or a submodule's URL that is a path. A push runs the hooks there. */
    GIT_KEY_LOCAL_URL,
    /* It lets any git command fetch missing objects from its remote. */
    GIT_KEY_PROMISOR,
};

/* `key` has the form of `git_setting.key`. */
enum git_key_kind git_key_classify(const char *key, const char *value);
/* Returns true when `setting`, which is one of `config`'s, is listed and safe beside the others. */
bool git_key_is_harmless(const struct git_config *config, const struct git_setting *setting);

#endif
