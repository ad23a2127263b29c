/* Runs the commands of one workspace under the current policy, in boundaries that it keeps warm. */
#ifndef SANDBOX_SANDBOX_H
#define SANDBOX_SANDBOX_H

#include "base/loop.h"
#include "sandbox/grant.h"
#include "sandbox/host_question.h"
#include "sandbox/job.h"
#include "sandbox/plan/plan.h"
#include "sandbox/service_question.h"

struct sandbox;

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
/* Ends every process, and returns when they are gone. Jobs get no further callback. */
void sandbox_free(struct sandbox *sandbox);

/* Copies `policy` for the next job. Running jobs that have more rights are ended, with a notice. */
void sandbox_set_policy(struct sandbox *sandbox, const struct policy *policy);
const struct policy *sandbox_policy(const struct sandbox *sandbox);
/*
 * Returns the plan for commands as the project is now, borrowed until the policy changes, or NULL
 * on failure.
 */
const struct plan *sandbox_plan(struct sandbox *sandbox, struct error *error);

/* Only an advisory backend ever objects to a command. It then sets `*reason`, which the caller
 * frees, to a clause such as "rm would write /etc/x, which is outside the project". */
enum objection sandbox_judge(struct sandbox *sandbox, const char *directory, char *const *argv,
                             char **reason);

/* Opens the boundary for commands, if it is not open. The health is known once the loop has run. */
void sandbox_probe(struct sandbox *sandbox);
/* Does the same for a job that the user has asked for already, which needs no later survey. */
void sandbox_probe_for_job(struct sandbox *sandbox);
enum sandbox_health sandbox_health(const struct sandbox *sandbox);
/* Returns why the sandbox is unavailable, with the fix. The text is borrowed. */
const char *sandbox_failure(const struct sandbox *sandbox);
/*
 * Opens a terminal in the working boundary. The caller closes `ends`: the master, then the slave.
 */
bool sandbox_open_terminal(struct sandbox *sandbox, int ends[2], struct error *error);

/* Starts a job, and returns its id, which is never 0. Every failure arrives through `finished`. */
unsigned sandbox_spawn(struct sandbox *sandbox, const struct job_spec *spec);
/* Passes an order to the job's reaper. This and the next two do nothing for a job that is gone. */
void sandbox_order(struct sandbox *sandbox, unsigned job, enum message_type order, int value);
/* Ends all the job's processes, also those that a finished job left running. */
void sandbox_cancel(struct sandbox *sandbox, unsigned job);
/* The job goes on, but its owner gets no more callbacks. */
void sandbox_disown(struct sandbox *sandbox, unsigned job);
/* Returns true while any process of the job may be alive. */
bool sandbox_job_is_alive(const struct sandbox *sandbox, unsigned job);
/* Returns true until the job has started or failed. */
bool sandbox_job_waits(const struct sandbox *sandbox, unsigned job);
/* Counts the jobs that wait or run, and those that have left a process running. */
size_t sandbox_count_jobs(const struct sandbox *sandbox);
/* Has the next job planned anew, since the owner has changed the host's variables or, if it
 * `has_moved`, its directory. No job may be waiting. */
void sandbox_fit_caller(struct sandbox *sandbox, bool has_moved);
/* Ends the boundary for commands with its jobs, and tells the user `reason` if any ran. The next
 * command gets a new boundary. */
void sandbox_close(struct sandbox *sandbox, const char *reason);
/* Ends every confined job in that way, and returns once the project has had its last check. */
void sandbox_end_jobs(struct sandbox *sandbox, const char *reason);
/* Copies `id`. A backend may name its next guest after it, to find that again after a crash. */
void sandbox_set_conversation(struct sandbox *sandbox, const char *id);

/* The open boundary of a backend that has its own files. Both texts are borrowed. */
struct remote {
    /* How to reach the guest, as its driver sent it in MESSAGE_DETAILS. */
    const char *details;
    /* A host directory for the caller's records, which is removed when the boundary closes. */
    const char *directory;
};

/* Fills in `remote`, or returns false when no such boundary is open. */
bool sandbox_remote(const struct sandbox *sandbox, struct remote *remote);

/* Sets whom to ask about a host that the policy does not list. Until then that is refused. */
void sandbox_ask_about_hosts(struct sandbox *sandbox, struct host_asker asker);
/* Gives the user's answer. A yes holds while the command runs; a longer one needs a new policy. */
void sandbox_answer_host(struct sandbox *sandbox, const char *place, bool allowed);
/* Moves to `refusals` a sentence for each host that was refused since the last call. */
void sandbox_take_refusals(struct sandbox *sandbox, struct strings *refusals);

/* Lets commands call on dgc to fetch, push and sign, as far as the policy allows. Without this they
 * cannot, and are offered no grant. */
void sandbox_offer_services(struct sandbox *sandbox, struct service_asker asker);
void sandbox_answer_service(struct sandbox *sandbox, unsigned id, enum service_answer answer);
/* Fails, with the fix, if a grant of this name or URL would give no git remote in this project. */
bool sandbox_check_remote(const struct sandbox *sandbox, const char *grant, struct error *error);
/* Records in the sandbox log a grant that the user made in answer to a question. */
void sandbox_log_grant(const struct sandbox *sandbox, const char *key, const char *value);

/*
 * Adds what the user and the model should know of the sandbox's part in how a command ended. For
 * most commands there is nothing to add.
 */
void sandbox_add_notes(struct sandbox *sandbox, const struct job_report *report,
                       struct strings *notes);
/* Fills the zeroed `grant` with one that the last such notes proposed, and that the user may be
 * offered. It gives each grant only once in a launch. */
bool sandbox_take_offer(struct sandbox *sandbox, struct grant *grant);
/* Adds only the notes on the sandbox_limits that `lane` has reached since the last call. */
void sandbox_add_limit_notes(struct sandbox *sandbox, enum lane lane,
                             const struct job_report *report, struct strings *notes);

#endif
