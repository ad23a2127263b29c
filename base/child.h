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
    /* Optional; runs in the child before exec. False, with errno, fails the start. */
    bool (*prepare)(void);
    /* For a program that the user is to work in, such as their editor. */
    bool keeps_terminal;
};

/* Starts the program, as a rule in a session of its own, away from the terminal. -1 on failure. */
pid_t child_start(const struct child *child, struct error *error);
/* Forks without exec; 0 in the child, which has `fds` as above and ends with _exit. */
pid_t child_fork(const int *fds, size_t fd_count, struct error *error);
/*
 * Pipes for a child's input, output and errors, with the two ends of each. The caller closes all
 * six. False with errno, and then all are -1.
 */
bool child_open_pipes(int theirs[3], int ours[3]);
/* Blocks, and returns the wait status. */
int child_wait(pid_t pid);
/* For a process between fork and exec. */
void child_reset_signals(void);

#endif
