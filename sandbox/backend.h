/*
 * A backend starts a supervisor under a plan. Spawning, signalling and closing are then the same
 * for all of them, through the protocol; the supervisor's hello is the only probe there is.
 */
#ifndef SANDBOX_BACKEND_H
#define SANDBOX_BACKEND_H

#include <sys/types.h>

#include "sandbox/plan.h"

/* Everything is borrowed. */
struct launch {
    const struct plan *plan;
    const char *supervisor;
    int control_fd;
    /* Becomes standard error, and is read only if the launch fails. */
    int log_fd;
    /* What earlier attempts showed this system to lack; the bits are the backend's own. */
    unsigned lacking;
};

/* Borrowed handles on a running boundary, from the hello. */
struct inside {
    int root;
    /* -1 where the system has no such thing. */
    int mounts;
};

struct backend {
    const char *name;
    /* Starts the supervisor without waiting for it. Returns the process to reap, or -1. */
    pid_t (*open)(const struct launch *launch, struct error *error);
    /* After a failed launch: true when another attempt, with `lacking` updated, may work. */
    bool (*adapt)(const char *log, unsigned *lacking);
    /* Turns the log of a failed launch into the cause and the fix. */
    void (*explain)(const char *log, struct error *error);
    /*
     * Checks that the plan's controls hold inside. With `restored` it puts back those that do not,
     * and lists their paths. On failure the boundary must close.
     */
    bool (*verify)(const struct plan *plan, struct inside inside, struct strings *restored,
                   struct error *error);
    /* Adds a line for each thing it guarantees under the policy, and for each that it cannot. */
    void (*describe)(const struct policy *policy, const struct host *host,
                     struct strings *guarantees, struct strings *limits);
};

/* Only `open` is set in every backend. */
extern const struct backend off_backend;
extern const struct backend bwrap_backend;

/* NULL when the policy names one that this build lacks. Never another in its place. */
const struct backend *backend_for(const struct policy *policy, struct error *error);
/* The name that `backend_for` looks up. Static, or borrowed from the policy. */
const char *backend_name(const struct policy *policy);

#endif
