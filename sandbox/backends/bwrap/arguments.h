/* A plan as bubblewrap's command line. */
#ifndef SANDBOX_BACKENDS_BWRAP_ARGUMENTS_H
#define SANDBOX_BACKENDS_BWRAP_ARGUMENTS_H

#include "sandbox/backends/backend.h"

/* The supervisor appears inside at this path. */
#define BWRAP_SUPERVISOR "/run/dgc/supervisor"

/* These options are newer than bubblewrap 0.6, and are the bits of `lacking` in `struct launch`. */
enum bwrap_option {
    BWRAP_DISABLE_USERNS = 1 << 0,
    BWRAP_BIND_FD = 1 << 1,
    BWRAP_OVERLAY = 1 << 2,
    BWRAP_OVERLAY_ON_DISK = 1 << 3,
};

struct bwrap_command {
    struct strings argv;
    /* The command owns these, and fds[i] is to become descriptor i. */
    int *fds;
    size_t fd_count;
};

/* `command` starts zeroed. Borrows `filter_fd`, which holds the seccomp program. */
bool bwrap_command_build(struct bwrap_command *command, const char *program,
                         const struct launch *launch, int filter_fd, struct error *error);
void bwrap_command_release(struct bwrap_command *command);

#endif
