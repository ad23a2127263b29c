/* What callers give and get for one command. */
#ifndef SANDBOX_JOB_H
#define SANDBOX_JOB_H

#include "sandbox/policy.h"
#include "sandbox/supervisor/protocol.h"

/* What a backend that reads commands before they run makes of one, mildest first. */
enum objection {
    OBJECTION_NONE,
    /* The backend cannot tell what it would change, so the user should decide. */
    OBJECTION_ASK,
    OBJECTION_DENY,
};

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
    /* The strongest objection under which it still runs. A caller that has acted on
     * `sandbox_judge` itself passes OBJECTION_DENY, and the command is not judged again. */
    enum objection overrules;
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

/* A command that has ended. Everything is borrowed. */
struct job_report {
    const char *directory;
    bool failed;
    /* Either the script and what it printed, or where dgc did not see that, its words. */
    const char *script;
    const char *output;
    char *const *argv;
    /* With `argv`: what dgc exits with. */
    int status;
};

/* Receives a borrowed `text` that the user must hear. It must not call back into the sandbox. */
typedef void sandbox_notice(void *data, const char *text);

#endif
