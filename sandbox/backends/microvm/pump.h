/* Copies between one of the command's standard descriptors, which must stay blocking, and a pipe.
 */
#ifndef SANDBOX_BACKENDS_MICROVM_PUMP_H
#define SANDBOX_BACKENDS_MICROVM_PUMP_H

#include "base/buffer.h"
#include "base/loop.h"

/* Must not move once it is open. Zeroed, it is closed. */
struct pump {
    struct loop *loop;
    struct watch watch;
    int from;
    int to;
    struct buffer held;
    /* There was something to write, and nobody to read it. */
    bool is_broken;
};

/* These take the `pipe`. It is closed when either side ends. */
void pump_open_input(struct pump *pump, struct loop *loop, int pipe);
void pump_open_output(struct pump *pump, struct loop *loop, int pipe);
bool pump_continues(const struct pump *pump);
/* Writes from the start of `bytes` what a writable `fd` takes without blocking. False on failure.
 */
bool pump_write_some(int fd, struct buffer *bytes);
void pump_release(struct pump *pump);

#endif
