/*
 * dgc-kubernetes send|fetch HOST_DIRECTORY POD_DIRECTORY PORT LIMIT TIMEOUT_MS
 * The paths come on standard input, each ending in NUL, and then an empty one.
 */
#ifndef SANDBOX_BACKENDS_KUBERNETES_TRANSFER_H
#define SANDBOX_BACKENDS_KUBERNETES_TRANSFER_H

#include "sandbox/backends/kubernetes/execution.h"

struct transfer {
    int root;
    /* Sorted by strcmp, each once. */
    struct strings paths;
    uint64_t limit;
    /* 0 is none. */
    int64_t deadline;
    bool timed_out;
    /* tar, in the pod. */
    struct execution tar;
};

/* `arguments` starts with the subcommand. */
bool transfer_run(int count, char **arguments, struct error *error);
/* Moves tar along. False once it has ended, or the time is up. */
bool transfer_step(struct transfer *transfer);

/* The two directions. Each has the paths, and a tar that has been started. */
bool transfer_pack(struct transfer *transfer, struct error *error);
bool transfer_unpack(struct transfer *transfer, struct error *error);

#endif
