/* What callers give and get for one command. */
#ifndef SANDBOX_JOB_H
#define SANDBOX_JOB_H

#include "sandbox/backends/gate/scan.h"
#include "sandbox/planning/planner.h"
#include "sandbox/supervisor/protocol.h"

enum job_outcome {
    /* `code` is the exit status. */
    JOB_EXITED,
    /* `code` is the signal. */
    JOB_SIGNALLED,
    JOB_TIMED_OUT,
    JOB_CANCELLED,
    /* The program could not be executed; `code` is errno. */
    JOB_NOT_EXECUTED,
    /* No backend works, so nothing ran. */
    JOB_UNAVAILABLE,
    /* dgc or the sandbox failed in another way. */
    JOB_FAILED,
};

struct job_result {
    enum job_outcome outcome;
    int code;
    /* The cause, for the last three outcomes. Borrowed. */
    const char *message;
};

/* Everything is copied. */
struct job_spec {
    char *const *argv;
    /* What the user knows it by. Without one it is dgc's own, and is not logged. */
    const char *label;
    const char *directory;
    /* NAME=value, on top of the plan's. May be NULL. */
    const struct strings *variables;
    /* Standard input, output and error; -1 stands for /dev/null. */
    int fds[3];
    enum terminal_use terminal_use;
    enum lane lane;
    /* The strictest verdict of a scan under which it still runs. */
    enum gate_verdict cleared;
    /* In seconds, until the main process exits; 0 is no limit. */
    double timeout;
    /*
     * Called once, from the loop, when the main process has exited. After a timeout or a
     * cancellation, not before every process of the job is gone.
     */
    void (*finished)(void *data, const struct job_result *result);
    /* Optional; the main process was stopped by a signal. */
    void (*stopped)(void *data, int signal_number);
    void *data;
};

#endif
