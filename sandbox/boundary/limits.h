/*
 * `sandbox_limits` for the commands of one boundary, together. Each command takes them on just
 * before it executes, so dgc, the supervisor and the reapers stay outside.
 */
#ifndef SANDBOX_BOUNDARY_LIMITS_H
#define SANDBOX_BOUNDARY_LIMITS_H

#include "sandbox/boundary/cgroup.h"
#include "sandbox/policy.h"

/* Zeroed, it limits nothing. */
struct limits {
    struct limit_settings wanted;
    /* For memory, and for processes too where one group can hold both. */
    struct cgroup memory_group;
    struct cgroup process_group;
    /* RLIMIT_NPROC, where no group counts the processes; else 0. */
    int32_t process_rlimit;
    /* The kernel's counters, as far as the user has heard of them. */
    uint64_t refused_forks;
    uint64_t memory_kills;
};

/* To be called before dgc has started any other process. */
void limits_prepare(const struct limit_settings *wanted);
/* `has_own_users` says that the boundary is a user namespace. An error has the cause and the fix.
 */
bool limits_open(struct limits *limits, const struct limit_settings *wanted, bool has_own_users,
                 struct error *error);
/* Sends MESSAGE_LIMITS on a new channel, if any limit is set. False with errno on failure. */
bool limits_send(const struct limits *limits, int channel);

/* Whether the kernel did so since the last call. */
bool limits_refused_a_process(struct limits *limits);
bool limits_killed_for_memory(struct limits *limits);
/* Most of the memory is of a kind that no kill frees, which could stop every later command. */
bool limits_shared_memory_is_full(const struct limits *limits);
/* The boundary's processes must have been ended. */
void limits_release(struct limits *limits);

#endif
