/* The configuration that the user's own git would read in the project, and who wrote it. */
#ifndef SANDBOX_GIT_HOST_CONFIG_H
#define SANDBOX_GIT_HOST_CONFIG_H

#include "sandbox/git/config.h"
#include "sandbox/git/layout.h"

/* It borrows `host`, owns the rest, and must not move once it has been read. */
struct host_config {
    const struct host *host;
    struct git_layout layout;
    /* The system's and the user's files. In both lists, only the includes that apply are read. */
    struct git_config user;
    /* The repository's files, which outrank them. */
    struct git_config local;
};

/* `config` starts zeroed. A file that cannot be read is passed over. */
bool host_config_read(struct host_config *config, const struct host *host, struct error *error);
/* Returns the setting of `key` that is in force, borrowed, or NULL. */
const struct git_setting *host_config_find(const struct host_config *config, const char *key);
/* Returns true when `list`, which is `user` or `local`, turns the switch `key` on. */
bool host_config_is_on(const struct git_config *list, const char *key);
/* Returns true when a command, in any project, could have made one of the real `paths`. */
bool host_config_commands_chose(const struct host_config *config, const struct roots *roots,
                                const struct strings *paths);
/* Returns true when no command could have written the file that holds `setting`, which is one of
 * `config`'s, or a file that includes it. */
bool host_config_is_users(const struct host_config *config, const struct roots *roots,
                          const struct git_setting *setting);
void host_config_release(struct host_config *config);

#endif
