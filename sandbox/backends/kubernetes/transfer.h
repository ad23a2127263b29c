/*
 * dgc-kubernetes send|fetch HOST_DIRECTORY POD_DIRECTORY SOCKET LIMIT TIMEOUT_MS
 * The paths come on standard input, each ending in NUL, and then an empty one.
 */
#ifndef SANDBOX_BACKENDS_KUBERNETES_TRANSFER_H
#define SANDBOX_BACKENDS_KUBERNETES_TRANSFER_H

#include "sandbox/backends/kubernetes/execution.h"

struct transfer {
    int root;
    /* The paths to move, sorted by strcmp and without duplicates. */
    struct strings paths;
    uint64_t limit;
    /* The time by `clock_ms` at which the transfer fails, or 0 for none. */
    int64_t deadline;
    bool timed_out;
    /* The tar that runs in the pod. */
    struct execution tar;
};

/* Runs a whole transfer. `arguments` starts with the subcommand. */
bool transfer_run(int count, char **arguments, struct error *error);
/* Moves tar along. Returns false once it has ended, or the time is up. */
bool transfer_step(struct transfer *transfer);

/* These send and fetch the files. The paths must be set, and tar must have been started. */
bool transfer_pack(struct transfer *transfer, struct error *error);
bool transfer_unpack(struct transfer *transfer, struct error *error);

#endif
