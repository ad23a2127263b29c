/* The one place where dgc forks. A child gets default signals and only the descriptors named. */
#ifndef BASE_CHILD_H
#define BASE_CHILD_H

#include <sys/types.h>

#include "base/error.h"

/* Everything is borrowed for the call. */
struct child {
    /* argv[0] is the program's path; PATH is not searched. */
    char *const *argv;
    /* NULL is an empty environment. */
    char *const *environment;
    /* fds[i] becomes descriptor i; -1 stands for /dev/null. At least three. */
    const int *fds;
    size_t fd_count;
    /* Runs in the child, if set, and may only make system calls. False, with errno, fails it. */
    bool (*prepare)(void);
    /* Keeps the child on dgc's terminal, for a program such as the user's editor. */
    bool keeps_terminal;
};

/* Starts the program, in its own session unless it keeps the terminal. Returns its id, or -1. */
pid_t child_start(const struct child *child, struct error *error);
/* Forks without exec. Returns 0 in the child, which has `fds` as above and must end with _exit. */
pid_t child_fork(const int *fds, size_t fd_count, struct error *error);
/*
 * Opens pipes for a child's input, output and errors. The caller closes all six ends. On failure it
 * returns false with errno, and all are -1.
 */
bool child_open_pipes(int theirs[3], int ours[3]);
/* Waits for the child to end, and returns its wait status. */
int child_wait(pid_t pid);
/* Unblocks every signal and restores its default action, as a child needs before exec. */
void child_reset_signals(void);

#endif
