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
    /* The cause of the last three outcomes, which is borrowed. */
    const char *message;
};

/* A command to run. The sandbox copies the text, the lists and the descriptors. */
struct job_spec {
    char *const *argv;
    /* The name that the user knows the job by. One without is dgc's own, and is not logged. */
    const char *label;
    const char *directory;
    /* Entries of NAME=value that are set on top of the plan's, or NULL. */
    const struct strings *variables;
    /* The job gets only `variables`, and none of the plan's. */
    bool omits_plan_variables;
    /* Standard input, output and error; -1 stands for /dev/null. */
    int fds[3];
    enum terminal_use terminal_use;
    uint32_t umask; /* This is as in `struct request`. */
    enum lane lane;
    /* The strongest objection under which it still runs. A caller that has acted on
     * `sandbox_judge` itself passes OBJECTION_DENY, and the command is not judged again. */
    enum objection overrules;
    /* The seconds that the main process may run, or 0 for no limit. */
    double timeout;
    /*
     * Called once, from the loop, when the main process has exited. After a timeout or a
     * cancellation, not before every process of the job is gone.
     */
    void (*finished)(void *data, const struct job_result *result);
    /* Called, unless it is NULL, when a signal has stopped the main process. */
    void (*stopped)(void *data, int signal_number);
    void *data;
};

/* A command that has ended. Everything is borrowed. */
struct job_report {
    const char *directory;
    bool failed;
    /* A report has either the script and its output or, where dgc did not see those, `argv`. */
    const char *script;
    const char *output;
    char *const *argv;
    /* The status as a shell would give it, or 0 where that is not known. */
    int status;
};

/* Receives a borrowed `text` that the user must hear. It must not call back into the sandbox. */
typedef void sandbox_notice(void *data, const char *text);

#endif
