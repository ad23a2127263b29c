/* dgc's end of one job's channel, for use within the sandbox. What arrives on it is untrusted. */
#ifndef SANDBOX_BOUNDARY_CHANNEL_H
#define SANDBOX_BOUNDARY_CHANNEL_H

#include "base/stream.h"
#include "sandbox/boundary/boundary.h"
#include "sandbox/job.h"

enum channel_state {
    CHANNEL_WAITING,
    /* Processes of the job may be alive. */
    CHANNEL_OPEN,
    CHANNEL_CLOSED,
};

struct channel {
    struct channel *next;
    unsigned id;
    /* The boundary that it runs in or waits for, which is NULL once that has closed. */
    struct boundary *boundary;
    enum channel_state state;
    bool has_started;
    /* The spec's pointers refer to the copies below. */
    struct job_spec spec;
    struct strings argv;
    struct strings variables;
    char *label;
    char *directory;

    /* The policy that the job started under, kept for the log. */
    struct policy policy;
    bool has_result;
    bool delivered;
    struct job_result result;
    struct error cause;
    /* The signal that stopped the main process, until the owner passes it on. */
    int stop_signal;
    /* How often it found its boundary broken before it could start. */
    int false_starts;
    /* Called when any of the above changed. It must not free the channel. */
    watch_callback *changed;
    void *data;

    struct loop *loop;
    struct reader reader;
    struct writer writer;
    /* The reaper's end is kept until its first report, since macOS shuts a socket whose only
     * reference is in transit. */
    int far_end;
    struct buffer received;
    struct watch timer;
    /* What is left of the timeout while that is held, and otherwise 0. */
    int64_t held_ms;
    /* True once `result` is fixed. It may be withheld until `has_result` is set too. */
    bool has_outcome;
    /* True once dgc has ordered the job to end. */
    bool ending;
    /* True once the reaper has reported that no process of the job is left. */
    bool alone;
};

/* Returns a waiting channel with a copy of `spec`, or a closed one if that cannot be copied. */
struct channel *channel_new(struct loop *loop, const struct job_spec *spec, watch_callback *changed,
                            void *data);
/* Starts the job under `policy` in its boundary, which is open. If that turns out to be broken, the
 * channel goes on waiting. */
void channel_start(struct channel *channel, const struct policy *policy);
/* Stops the clock of the job's timeout, or lets it run on. */
void channel_hold_timeout(struct channel *channel, bool holds);
void channel_order(struct channel *channel, enum message_type order, int value);
/* Ends every process of the job: politely, then by force, and at last with the boundary. */
void channel_end(struct channel *channel, enum job_outcome outcome);
/* Closes the channel, with this outcome unless it has one. Copies `cause`, which may be NULL. */
void channel_close(struct channel *channel, enum job_outcome outcome, const char *cause);
/* Returns true when the job ran in a boundary that is closing, so that processes may be left. */
bool channel_awaits_boundary(const struct channel *channel);
void channel_free(struct channel *channel);

#endif
