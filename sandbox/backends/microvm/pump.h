/* Copies between a pipe and one of the command's standard descriptors, which must stay blocking. */
#ifndef SANDBOX_BACKENDS_MICROVM_PUMP_H
#define SANDBOX_BACKENDS_MICROVM_PUMP_H

#include "base/buffer.h"
#include "base/loop.h"

/* An open pump must not move in memory. A zeroed one is closed. */
struct pump {
    struct loop *loop;
    struct watch watch;
    int from;
    int to;
    struct buffer held;
    /* True if there was something to write, and the reader had gone. */
    bool is_broken;
};

/* These take `pipe`, and close it when either side ends. */
void pump_open_input(struct pump *pump, struct loop *loop, int pipe);
void pump_open_output(struct pump *pump, struct loop *loop, int pipe);
bool pump_continues(const struct pump *pump);
/* Writes and drops as much of `bytes` as a writable `fd` takes without blocking. */
bool pump_write_some(int fd, struct buffer *bytes);
void pump_release(struct pump *pump);

#endif
