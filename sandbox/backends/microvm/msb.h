/* The msb program, as dgc-microvm calls it: always on this machine, and through no shell. */
#ifndef SANDBOX_BACKENDS_MICROVM_MSB_H
#define SANDBOX_BACKENDS_MICROVM_MSB_H

#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/strings.h"

/* Owns everything. */
struct msb {
    char *program;
    struct strings environment;
};

/* Everything is borrowed. */
struct msb_call {
    char *const *arguments;
    /* msb is ended `timeout_ms` after this becomes readable; with -1, after its start. */
    int cancel_fd;
    int timeout_ms;
    /* Sent to dgc if the call is slow; only before the hello. May be NULL. */
    const char *notice;
    /* Gets what msb printed. May be NULL. */
    struct buffer *output;
};

/* Copies both. `path` becomes its PATH. */
void msb_prepare(struct msb *msb, const char *program, const char *path);
/* Borrows the three standard descriptors. The process leads a group; -1 on failure. */
pid_t msb_start(const struct msb *msb, char *const *arguments, const int fds[3],
                struct error *error);
/* Blocks. Fails with what msb messages. */
bool msb_run(const struct msb *msb, const struct msb_call *call, struct error *error);
/* Always false: sets `error` from what an msb that ended with the wait status `status` messages. */
bool msb_explain_failure(const char *messages, int status, struct error *error);
void msb_release(struct msb *msb);

#endif
