/* One command in the pod. Its owner steps it, feeds it, and empties its output. */
#ifndef SANDBOX_BACKENDS_KUBERNETES_EXECUTION_H
#define SANDBOX_BACKENDS_KUBERNETES_EXECUTION_H

#include <poll.h>

#include "base/strings.h"
#include "sandbox/backends/kubernetes/rpc.h"

enum execution_state {
    EXECUTION_RUNNING,
    /* The command ended, and `code` is its status, or minus a signal. */
    EXECUTION_EXITED,
    /* In these two states the command did not start, and `code` is an errno. */
    EXECUTION_BAD_DIRECTORY,
    EXECUTION_CANNOT_EXECUTE,
    /* sandboxd or the connection failed, and `failure` says why. */
    EXECUTION_FAILED,
};

/* An execution must not move in memory once it has started. */
struct execution {
    enum execution_state state;
    int code;
    struct error failure;
    /* Standard output and error. Nothing more is read while over a MiB waits here. */
    struct buffer output[2];
    /* The input that has been fed and is not yet sent. */
    struct buffer input;
    bool input_ended;

    const char *socket;
    CURLM *multi;
    struct rpc stream;
    struct rpc feeding;
    struct rpc signalling;
    int64_t start_deadline;
    /* sandboxd's id for the command, and its process group in the pod. Each is 0 until known. */
    int32_t id;
    long group;
    struct buffer first_line;
    bool input_closed;
    /* One bit for each signal that is still to be sent. */
    unsigned signals;
};

/*
 * Starts `argv` in `directory`, and copies its arguments but borrows `socket`. `execution` starts
 * zeroed. `variables` override the image's, and may be NULL.
 */
void execution_start(struct execution *execution, const char *socket, const char *directory,
                     char *const *argv, const struct strings *variables);
/* Waits briefly for the pod or for one of `fds`, whose `revents` it sets. */
void execution_step(struct execution *execution, struct pollfd *fds, size_t fd_count);
/* Queues a copy of the bytes for standard input. A length of 0 ends the input. */
void execution_feed(struct execution *execution, const char *bytes, size_t length);
/* Queues a signal for the process group. Those that only stop or continue a process are dropped. */
void execution_signal(struct execution *execution, int signal_number);
/* Blocks until the process group is killed, even after the command's exit. Drops the output. */
bool execution_kill(struct execution *execution, struct error *error);
/* Returns true if the command exited. Otherwise it sets errno, and says why `program` did not. */
bool execution_exited(const struct execution *execution, const char *program, struct error *error);
void execution_release(struct execution *execution);

#endif
