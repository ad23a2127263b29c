/* How the sandbox asks a confined git. That needs a sandbox itself, so a layer above supplies it.
 */
#ifndef SANDBOX_GIT_RUNNER_H
#define SANDBOX_GIT_RUNNER_H

#include "base/buffer.h"
#include "sandbox/host.h"
#include "sandbox/policy.h"

/* Everything is borrowed. */
struct git_call {
    const struct host *host;
    const struct policy *policy;
    const char *directory;
    const char *const *arguments;
    const struct buffer *input;
};

struct git_runner {
    /* Appends what git prints. It blocks, and so belongs in a worker. */
    bool (*run)(const struct git_call *call, struct buffer *output, struct error *error);
};

#endif
