/* A plan as bubblewrap's command line. */
#ifndef SANDBOX_BACKENDS_BWRAP_ARGUMENTS_H
#define SANDBOX_BACKENDS_BWRAP_ARGUMENTS_H

#include "sandbox/backends/backend.h"

/* The supervisor appears inside at this path. */
#define BWRAP_SUPERVISOR "/run/dgc/supervisor"

struct bwrap_command {
    struct strings argv;
    /* The command owns these, and fds[i] is to become descriptor i. */
    int *fds;
    size_t fd_count;
};

/* Returns a bubblewrap that no command could have chosen, or NULL. The caller frees it. */
char *bwrap_find_program(const struct plan *plan, struct error *error);
bool bwrap_command_add_mounts(struct bwrap_command *command, const struct launch *launch,
                              struct error *error);
/* `command` starts zeroed. Borrows `filter_fd`, which holds the seccomp program. */
bool bwrap_command_build(struct bwrap_command *command, const char *program,
                         const struct launch *launch, int filter_fd, struct error *error);
void bwrap_command_release(struct bwrap_command *command);

#endif
