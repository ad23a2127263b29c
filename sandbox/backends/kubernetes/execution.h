/* One command in the pod. Its owner steps it, feeds it, and empties its output. */
#ifndef SANDBOX_BACKENDS_KUBERNETES_EXECUTION_H
#define SANDBOX_BACKENDS_KUBERNETES_EXECUTION_H

#include <poll.h>

#include "base/strings.h"
#include "sandbox/backends/kubernetes/rpc.h"

enum execution_state {
    EXECUTION_RUNNING,
    /* `code` is the status, or minus a signal. */
    EXECUTION_EXITED,
    /* `code` is an errno, for these two. */
    EXECUTION_BAD_DIRECTORY,
    EXECUTION_CANNOT_EXECUTE,
    /* Not the command's fault; `failure` says why. */
    EXECUTION_FAILED,
};

/* It must not move once it has started. */
struct execution {
    enum execution_state state;
    int code;
    struct error failure;
    /* Standard output and error. Nothing more is read while over a MiB waits here. */
    struct buffer output[2];
    /* What has been fed and is not yet on its way. */
    struct buffer input;
    bool input_ended;

    int port;
    CURLM *multi;
    struct rpc stream;
    struct rpc feeding;
    struct rpc signalling;
    int64_t start_deadline;
    /* sandboxd's id for it, and its process group in the pod. 0 until they are known. */
    int32_t id;
    long group;
    struct buffer first_line;
    bool input_closed;
    /* A bit for each that is still to be sent. */
    unsigned signals;
};

/* `execution` starts zeroed. Copies the rest. `variables` go over the image's, and may be NULL. */
void execution_start(struct execution *execution, int port, const char *directory,
                     char *const *argv, const struct strings *variables);
/* Waits a moment at most, for the pod or for one of `fds`, whose `revents` it sets. */
void execution_step(struct execution *execution, struct pollfd *fds, size_t fd_count);
/* Copies the bytes. A length of 0 ends the input. */
void execution_feed(struct execution *execution, const char *bytes, size_t length);
/* To the process group. Signals that only stop or continue a process are dropped. */
void execution_signal(struct execution *execution, int signal_number);
/* Blocks until the process group is killed, even after the command's exit. Drops the output. */
bool execution_kill(struct execution *execution, struct error *error);
/* True when it exited. Otherwise says why `program` did not, with errno. */
bool execution_exited(const struct execution *execution, const char *program, struct error *error);
void execution_release(struct execution *execution);

#endif
