/* Runs kubectl. A call waits for its answer, but keeps the driver's event loop running. */
#ifndef SANDBOX_BACKENDS_KUBERNETES_KUBECTL_H
#define SANDBOX_BACKENDS_KUBERNETES_KUBECTL_H

#include "base/stream.h"
#include "sandbox/backends/kubernetes/parameters.h"

#define KUBECTL_ARGUMENTS(...) ((const char *const[]){__VA_ARGS__, NULL})

struct kubectl {
    /* The driver's loop, borrowed. */
    struct loop *loop;
    /* The program, and the flags that every call has. */
    struct strings prefix;
    struct strings environment;
    /* The kubeconfig context, or NULL where there is none, as inside a cluster. */
    char *context;
    /* The driver sets this from the loop when it is to end, and calls then give up. */
    bool cancelled;
};

/* One run of kubectl. A zeroed one is not running, and is safe to release. */
struct kubectl_process {
    pid_t pid;
    struct reader readers[2];
    /* Standard output and error, both bounded. */
    struct buffer output;
    struct buffer errors;
};

/* Finds kubectl outside the projects, and fixes the context that every call will use. */
bool kubectl_prepare(struct kubectl *kubectl, const struct kubernetes_parameters *parameters,
                     struct error *error);
void kubectl_release(struct kubectl *kubectl);

/* Runs the loop for that long. Returns false if the driver was cancelled. */
bool kubectl_pause(struct kubectl *kubectl, int64_t duration_ms);

/*
 * Runs kubectl, and appends to `output` unless that is NULL. errno is ENOENT for a missing object.
 */
bool kubectl_run(struct kubectl *kubectl, const char *const *arguments, struct buffer *output,
                 struct error *error);
/* Returns an object that the caller owns, or NULL, with errno ENOENT if it does not exist. */
json_t *kubectl_get(struct kubectl *kubectl, const char *kind, const char *name,
                    struct error *error);
/* Runs a short call to its end, even if the driver is cancelled. `input` is small, or NULL. */
bool kubectl_run_to_end(struct kubectl *kubectl, const char *const *arguments, const char *input,
                        struct error *error);

bool kubectl_start(struct kubectl *kubectl, struct kubectl_process *process,
                   const char *const *arguments, const char *input, struct error *error);
bool kubectl_process_runs(const struct kubectl_process *process);
/* Reaps a kubectl that no longer runs. If it failed, the error is what it printed. */
bool kubectl_process_finish(struct kubectl_process *process, struct error *error);
/* Kills kubectl if it still runs, with whatever it started. */
void kubectl_process_release(struct kubectl_process *process);

/* These return the value at a path such as "status.sandbox.name", borrowed, or NULL. */
json_t *kubectl_field(const json_t *object, const char *path);
const char *kubectl_text(const json_t *object, const char *path);

#endif
