/* Runs the commands of one workspace under the current policy, in boundaries that it keeps warm. */
#ifndef SANDBOX_SANDBOX_H
#define SANDBOX_SANDBOX_H

#include "base/loop.h"
#include "sandbox/job.h"

struct sandbox;

/* Something the user must hear. `text` is borrowed. It must not call back into the sandbox. */
typedef void sandbox_notice(void *data, const char *text);

sandbox_notice sandbox_ignore_notice;

enum sandbox_health {
    SANDBOX_UNTRIED,
    SANDBOX_STARTING,
    SANDBOX_WORKING,
    SANDBOX_UNAVAILABLE,
};

/* Borrows `loop` and `host`, and copies `policy`. Nothing starts before it is needed. */
struct sandbox *sandbox_new(struct loop *loop, const struct host *host, const struct policy *policy,
                            sandbox_notice *notice, void *data);
/* Returns when every process is gone. Jobs get no further callback. */
void sandbox_free(struct sandbox *sandbox);

/* Applies to the next job. Running ones are ended, with a notice, only if they have more rights. */
void sandbox_set_policy(struct sandbox *sandbox, const struct policy *policy);
const struct policy *sandbox_policy(const struct sandbox *sandbox);
/* The plan for commands, as the project is now. Borrowed until the policy changes; or NULL. */
const struct plan *sandbox_plan(struct sandbox *sandbox, struct error *error);

/* What a backend that scans would say of the command. With any other, `finding` stays zeroed. */
void sandbox_screen(struct sandbox *sandbox, const char *directory, char *const *argv,
                    struct gate_finding *finding);

/* Opens the boundary for commands, if it is not open. The health is known once the loop has run. */
void sandbox_probe(struct sandbox *sandbox);
enum sandbox_health sandbox_health(const struct sandbox *sandbox);
/* Why it is unavailable, and the fix. Borrowed. */
const char *sandbox_failure(const struct sandbox *sandbox);
/* A new terminal inside the working boundary: the master, then the slave. The caller closes them.
 */
bool sandbox_open_terminal(struct sandbox *sandbox, int ends[2], struct error *error);

/* Returns the job's id, never 0. Every failure arrives through `finished`. */
unsigned sandbox_spawn(struct sandbox *sandbox, const struct job_spec *spec);
/* These do nothing for a job that is gone. */
void sandbox_order(struct sandbox *sandbox, unsigned job, enum message_type order, int value);
/* Ends the whole tree, also what a finished job left running. */
void sandbox_cancel(struct sandbox *sandbox, unsigned job);
/* The job goes on, but its owner gets no more callbacks. */
void sandbox_disown(struct sandbox *sandbox, unsigned job);
/* True while any process of the job may be alive. */
bool sandbox_job_is_alive(const struct sandbox *sandbox, unsigned job);
/* Names the pods that it claims from now on. One of another conversation is given up. Copies `id`.
 */
void sandbox_set_conversation(struct sandbox *sandbox, const char *id);
/* Ends its jobs. The next command gets a new one. */
void sandbox_give_up_pod(struct sandbox *sandbox);
/* The open pod's details, and the directory for its mirror. Both are borrowed; NULL without a pod.
 */
const char *sandbox_pod(const struct sandbox *sandbox, const char **mirror);

/* Borrowed; for its questions about hosts. */
struct gateway *sandbox_gateway(struct sandbox *sandbox);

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

/* Adds what the user and the model should know of the sandbox's part in it. As a rule, nothing. */
void sandbox_add_notes(struct sandbox *sandbox, const struct job_report *report,
                       struct strings *notes);
/* Of those, only what its lane has met of sandbox_limits since the last call. */
void sandbox_add_limit_notes(struct sandbox *sandbox, enum lane lane,
                             const struct job_report *report, struct strings *notes);

#endif
