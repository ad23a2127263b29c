/* The msb program, as dgc-microvm calls it: always on this machine, and through no shell. */
#ifndef SANDBOX_BACKENDS_MICROVM_MSB_H
#define SANDBOX_BACKENDS_MICROVM_MSB_H

#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/strings.h"

/* How to run msb. It owns both members. */
struct msb {
    char *program;
    struct strings environment;
};

/* One run of msb. Every member is borrowed. */
struct msb_call {
    char *const *arguments;
    /* msb is killed `timeout_ms` after this becomes readable or, if it is -1, after msb starts. */
    int cancel_fd;
    int timeout_ms;
    /* A notice to send to dgc if the call is slow, or NULL. It is allowed only before the hello. */
    const char *notice;
    /* Receives what msb printed, unless it is NULL. */
    struct buffer *output;
};

/* Copies `program`, and builds its environment with `path` as PATH. */
void msb_prepare(struct msb *msb, const char *program, const char *path);
/* Starts msb in a group of its own, on three borrowed descriptors. Returns its pid, or -1. */
pid_t msb_start(const struct msb *msb, char *const *arguments, const int fds[3],
                struct error *error);
/* Runs msb to its end. If it fails, the error is what it printed. */
bool msb_run(const struct msb *msb, const struct msb_call *call, struct error *error);
/* Sets `error` from the `messages` and wait `status` of an msb that failed, and returns false. */
bool msb_explain_failure(const char *messages, int status, struct error *error);
void msb_release(struct msb *msb);

#endif
