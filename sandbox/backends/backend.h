/*
 * A backend starts a supervisor under a plan. Spawning, signalling and closing are then the same
 * for all of them, through the protocol; the supervisor's hello is the only probe there is.
 * To add one, define a `struct backend` in a new folder, declare it below, and list it in
 * backend.c.
 */
#ifndef SANDBOX_BACKENDS_BACKEND_H
#define SANDBOX_BACKENDS_BACKEND_H

#include <sys/types.h>

#include "sandbox/backends/capability.h"
#include "sandbox/job.h"
#include "sandbox/plan/plan.h"

/* What a backend needs to start a supervisor. Everything is borrowed. */
struct launch {
    const struct plan *plan;
    const char *supervisor;
    int control_fd;
    /* This descriptor becomes standard error, and is read when the launch ends. */
    int log_fd;
    /* What earlier attempts showed this system to lack, in bits of the backend's own. */
    unsigned lacking;
    /* The name of the conversation that the boundary is for, or NULL. */
    const char *conversation;
};

/* Descriptors of a running boundary's root and mount namespace; the second may be -1. */
struct inside {
    int root;
    int mounts;
};

/* Every function but `add_system`, `open` and `describe` is optional. */
struct backend {
    const char *name;
    /* One answer for each `enum capability`. */
    const char *const *capabilities;
    enum layout layout;
    /* With LAYOUT_GUEST, where commands find the project. `add_system` then sets HOME. */
    const char *guest_project;
    /* It cannot give commands a /tmp of their own, so they write in the host's. */
    bool shares_temporary;
    /* It cannot protect the plan's controls, so dgc keeps backups and compares them. */
    bool takes_changes_back;
    /* A driver on the host stands in for the supervisor, and what it prints reaches the user. */
    bool has_driver;
    /* Its guest has a copy of the project, which commands and hooks share. */
    bool has_own_files;
    /* The keys of the settings that it cannot enforce, up to a NULL. */
    const char *const *refused_keys;
    /* What the model must know to work under it. */
    const char *advice;

    /* Returns the form that the backend takes on this machine, which has the same name. */
    const struct backend *(*variant)(const struct policy *policy);
    /* Adds to the plan what every command gets of the host. */
    void (*add_system)(struct plan *plan);
    /* Starts the supervisor without waiting for it. Returns the process to reap, or -1. */
    pid_t (*open)(const struct launch *launch, struct error *error);
    /* Appends what `open` would run, for a person to read. */
    bool (*show)(const struct launch *launch, struct strings *argv, struct error *error);
    /* Returns true when, after a failed launch, another with `lacking` updated may work. */
    bool (*adapt)(const char *log, unsigned *lacking);
    /* Turns the log of a failed launch into the cause and the fix. */
    void (*explain)(const char *log, struct error *error);
    /* Checks that the plan's controls hold inside. With `restored` it puts back those that do not,
     * and lists them. Without this function, new controls need a new boundary. */
    bool (*verify)(const struct plan *plan, struct inside inside, struct strings *restored,
                   struct error *error);
    /* With `has_own_files`, fails until the host's `records` show that the copy is there. */
    bool (*is_ready)(const char *records, struct error *error);
    /* Does the work of `sandbox_judge`. A backend that has it is no security boundary. */
    enum objection (*judge)(const struct plan *plan, const char *directory, char *const *argv,
                            char **reason);
    /* These two return seconds, or 0 for no limit: what a command gets by default, and at most. */
    double (*default_timeout)(const struct policy *policy);
    double (*time_limit)(const struct policy *policy);
    /* Adds a line for each thing it guarantees under the policy, and for each that it cannot. */
    void (*describe)(const struct policy *policy, const struct host *host,
                     struct strings *guarantees, struct strings *limits);
};

/* The backends of this build, up to a NULL. `off_backend` is not among them, and has only `open`.
 */
extern const struct backend *const backends[];
extern const struct backend bwrap_backend, landlock_backend, seatbelt_backend, microvm_backend,
    kubernetes_backend, gate_backend, off_backend;
pid_t backend_open_unconfined(const struct launch *launch, struct error *error);

/* Returns NULL, and never another in its place, when this build lacks the policy's backend. */
const struct backend *backend_for(const struct policy *policy, struct error *error);
/* Returns the name that `backend_for` looks up, which is static or borrowed from the policy. */
const char *backend_name(const struct policy *policy);
/* Calls `plan_build` for the policy's backend. */
bool backend_plan(struct plan *plan, const struct host *host, const struct policy *policy,
                  enum lane lane, const char *storage, struct error *error);

#endif
