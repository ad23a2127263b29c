/*
 * Enforces `sandbox_limits` on the commands of one boundary together. Each command takes the limits
 * on just before it executes, so dgc, the supervisor and the reapers stay outside them.
 */
#ifndef SANDBOX_BOUNDARY_LIMITS_H
#define SANDBOX_BOUNDARY_LIMITS_H

#include "sandbox/boundary/cgroup.h"
#include "sandbox/policy.h"

/* A zeroed struct limits nothing. */
struct limits {
    struct limit_settings wanted;
    /* The group that limits memory. It limits processes too where one group can do both. */
    struct cgroup memory_group;
    struct cgroup process_group;
    /* The value for RLIMIT_NPROC where no group counts the processes, and otherwise 0. */
    int32_t process_rlimit;
    /* The kernel's counters, as they were when last reported. */
    uint64_t refused_forks;
    uint64_t memory_kills;
};

/* Readies dgc's own cgroup for limits. It must be called before dgc starts any other process. */
void limits_prepare(const struct limit_settings *wanted);
/*
 * Sets up the limits, or fails with the cause and the fix. `has_own_users` says that the boundary
 * is a user namespace.
 */
bool limits_open(struct limits *limits, const struct limit_settings *wanted, bool has_own_users,
                 struct error *error);
/* Sends MESSAGE_LIMITS on a new channel, if any limit is set. A failure sets errno. */
bool limits_send(const struct limits *limits, int channel);

/* These return true if the kernel has enforced that limit since the last call. */
bool limits_refused_a_process(struct limits *limits);
bool limits_killed_for_memory(struct limits *limits);
/*
 * Returns true if shared memory and tmpfs files fill most of the limit. No kill frees those, so
 * they could stop every later command.
 */
bool limits_shared_memory_is_full(const struct limits *limits);
/* Keeps one more process of dgc's own in the boundary from counting against the commands. */
void limits_exempt_process(struct limits *limits);
/* Removes the groups. The boundary's processes must have been ended. */
void limits_release(struct limits *limits);

#endif
