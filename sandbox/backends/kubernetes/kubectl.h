/* Running kubectl. A call waits for its answer, but keeps the driver's loop turning. */
#ifndef SANDBOX_BACKENDS_KUBERNETES_KUBECTL_H
#define SANDBOX_BACKENDS_KUBERNETES_KUBECTL_H

#include "base/stream.h"
#include "sandbox/backends/kubernetes/parameters.h"

#define KUBECTL_ARGUMENTS(...) ((const char *const[]){__VA_ARGS__, NULL})

struct kubectl {
    /* Borrowed. */
    struct loop *loop;
    /* The program, and the flags that every call has. */
    struct strings prefix;
    struct strings environment;
    /* NULL where there is none, as inside a cluster. */
    char *context;
    /* Set from the loop when the driver is to end. Calls then give up. */
    bool cancelled;
};

/* Zeroed, it is idle. */
struct kubectl_process {
    pid_t pid;
    struct reader readers[2];
    /* Standard output and error, both bounded. */
    struct buffer output;
    struct buffer errors;
};

/* Finds the program outside the projects, and settles on a context. */
bool kubectl_prepare(struct kubectl *kubectl, const struct kubernetes_parameters *parameters,
                     struct error *error);
void kubectl_release(struct kubectl *kubectl);

/* Turns the loop for that long. False when cancelled. */
bool kubectl_pause(struct kubectl *kubectl, int64_t duration_ms);

/* These two leave errno ENOENT when the server has no such object. */
/* `output` may be NULL. */
bool kubectl_run(struct kubectl *kubectl, const char *const *arguments, struct buffer *output,
                 struct error *error);
/* The caller owns the object. */
json_t *kubectl_get(struct kubectl *kubectl, const char *kind, const char *name,
                    struct error *error);
/* A short call that goes on even when cancelled. `input` is small, or NULL. */
bool kubectl_run_to_end(struct kubectl *kubectl, const char *const *arguments, const char *input,
                        struct error *error);

bool kubectl_start(struct kubectl *kubectl, struct kubectl_process *process,
                   const char *const *arguments, const char *input, struct error *error);
bool kubectl_process_runs(const struct kubectl_process *process);
/* For one that no longer runs: reaps it, and says what it complained of if it failed. */
bool kubectl_process_finish(struct kubectl_process *process, struct error *error);
/* Kills it, with whatever it started. */
void kubectl_process_release(struct kubectl_process *process);

/* The value at a path such as "status.sandbox.name", or NULL. Borrowed. */
json_t *kubectl_field(const json_t *object, const char *path);
const char *kubectl_text(const json_t *object, const char *path);

#endif
