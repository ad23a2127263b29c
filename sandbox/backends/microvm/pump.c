#include "sandbox/backends/microvm/pump.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "base/file.h"

static void on_readable(void *data);

bool pump_write_some(int fd, struct buffer *bytes)
{
    ssize_t sent = write(fd, bytes->data, bytes->length < PIPE_BUF ? bytes->length : PIPE_BUF);
    if (sent > 0)
        buffer_drop_front(bytes, (size_t)sent);
    return sent >= 0 || errno == EINTR || errno == EAGAIN;
}

static void on_writable(void *data)
{
    struct pump *pump = data;
    pump->is_broken = !pump_write_some(pump->to, &pump->held);
    if (pump->is_broken)
        pump_release(pump);
    else if (!pump->held.length)
        watch_readable(&pump->watch, pump->loop, pump->from, on_readable, pump);
}

static void on_readable(void *data)
{
    struct pump *pump = data;
    ssize_t got = read(pump->from, buffer_reserve(&pump->held, 64 * KIB), 64 * KIB);
    if (got > 0) {
        buffer_resize(&pump->held, (size_t)got);
        watch_writable(&pump->watch, pump->loop, pump->to, on_writable, pump);
    } else if (got == 0 || (errno != EINTR && errno != EAGAIN)) {
        pump_release(pump);
    }
}

void pump_open_input(struct pump *pump, struct loop *loop, int pipe)
{
    *pump = (struct pump){loop, .from = STDIN_FILENO, .to = pipe};
    watch_readable(&pump->watch, loop, pump->from, on_readable, pump);
}

void pump_open_output(struct pump *pump, struct loop *loop, int pipe)
{
    *pump = (struct pump){loop, .from = pipe, .to = STDOUT_FILENO};
    watch_readable(&pump->watch, loop, pump->from, on_readable, pump);
}

bool pump_continues(const struct pump *pump)
{
    return watch_is_active(&pump->watch);
}

void pump_release(struct pump *pump)
{
    if (pump_continues(pump))
        fd_close(pump->from == STDIN_FILENO ? &pump->to : &pump->from);
    watch_stop(&pump->watch);
    buffer_release(&pump->held);
}
