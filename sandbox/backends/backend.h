/*
 * A backend starts a supervisor under a plan. Spawning, signalling and closing are then the same
 * for all of them, through the protocol; the supervisor's hello is the only probe there is.
 */
#ifndef SANDBOX_BACKENDS_BACKEND_H
#define SANDBOX_BACKENDS_BACKEND_H

#include <sys/types.h>

#include "base/json.h"
#include "sandbox/backends/capability.h"
#include "sandbox/job.h"
#include "sandbox/plan/plan.h"

/* Everything is borrowed. */
struct launch {
    const struct plan *plan;
    const char *supervisor;
    int control_fd;
    /* Becomes standard error, and is read only if the launch fails. */
    int log_fd;
    /* What earlier attempts showed this system to lack; the bits are the backend's own. */
    unsigned lacking;
    /* May be NULL. */
    const char *conversation;
};

/* Borrowed handles on a running boundary, from the hello. */
struct inside {
    int root;
    /* -1 where the system has no such thing. */
    int mounts;
};

struct backend {
    const char *name;
    /* A word or two for each. */
    const char *capabilities[CAPABILITY_COUNT];
    enum layout layout;
    /* With LAYOUT_GUEST: where commands find the project. `add_system` then sets HOME. */
    const char *guest_project;
    /* It cannot give commands a /tmp of their own, so they write in the host's. */
    bool shares_temporary;
    /* It cannot protect the plan's controls, so dgc keeps copies and compares them. */
    bool takes_changes_back;
    /* A program of dgc's own stands in for the supervisor, on the host, and drives a guest. It
     * keeps its own time, and what it prints reaches the user. */
    bool has_driver;
    /* Its guest has a copy of the project. So there is one guest for commands and hooks, and none
     * outlasts its policy. */
    bool has_own_files;
    /* The settings that it cannot enforce, by their keys. Ends with NULL; may be NULL. */
    const char *const *refused_keys;
    /* What the model must know to work under it. */
    const char *advice;
    /* Adds to the plan what every command gets of the host. */
    void (*add_system)(struct plan *plan);
    /* Only for a backend that judges a command by its words. It is then no security boundary. */
    enum objection (*judge)(const struct plan *plan, const char *directory, char *const *argv,
                            char **reason);
    /* Optional; the seconds that a command gets unless its caller names others, or 0. */
    double (*default_timeout)(const struct policy *policy);
    /* Optional; the seconds that no command may exceed, or 0. */
    double (*time_limit)(const struct policy *policy);
    /* With `has_own_files`, fails until the host's `records` show that the copy is there. */
    bool (*is_ready)(const char *records, struct error *error);
    /* Starts the supervisor without waiting for it. Returns the process to reap, or -1. */
    pid_t (*open)(const struct launch *launch, struct error *error);
    /* Optional; appends what `open` would run, for a person to read. */
    bool (*show)(const struct launch *launch, struct strings *argv, struct error *error);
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

/* `adapt`, `explain` and `verify` are optional. Without `verify`, new controls need a new boundary.
 */
extern const struct backend bwrap_backend, landlock_backend, seatbelt_backend, microvm_backend,
    kubernetes_backend, gate_backend;
/* Those of this build, ending with NULL. */
extern const struct backend *const backends[];
/* It has only `open`. */
extern const struct backend off_backend;
/* Starts one of dgc's programs with the host's environment, and `parameters` on its standard input.
 */
pid_t backend_open_driver(const struct launch *launch, const char *program,
                          const json_t *parameters, struct error *error);
pid_t backend_open_unconfined(const struct launch *launch, struct error *error);

/* NULL when the policy names one that this build lacks. Never another in its place. */
const struct backend *backend_for(const struct policy *policy, struct error *error);
/* The name that `backend_for` looks up. Static, or borrowed from the policy. */
const char *backend_name(const struct policy *policy);
/* Calls `plan_build` for the policy's backend. */
bool backend_plan(struct plan *plan, const struct host *host, const struct policy *policy,
                  enum lane lane, const char *storage, struct error *error);
/* Turns the log of a failed launch into its cause. */
void backend_explain(const struct backend *backend, const char *log, struct error *error);
/* True when the policy's backend cannot enforce that setting, so it is no use suggesting it. */
bool backend_refuses(const struct policy *policy, const char *key);
/* Fails, naming the key, when the policy has a grant or a restriction that the backend cannot
 * enforce. */
bool backend_check(const struct backend *backend, const struct policy *policy, struct error *error);

#endif
