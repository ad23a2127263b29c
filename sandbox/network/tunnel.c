#include "sandbox/network/tunnel.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/file.h"
#include "base/os.h"

#define CHUNK (256 * KIB)

/* A tunnel yields after this many chunks, so that one fast download cannot hold up the loop. */
enum {
    CHUNKS_AT_A_TIME = 8
};

enum step {
    STEP_GO_ON,
    STEP_WAIT,
    STEP_END,
    STEP_BROKEN,
};

static void pump(void *data);

static bool must_wait(void)
{
    return errno == EAGAIN || errno == EINTR;
}

static enum step send_pending(struct tunnel_half *half)
{
    while (half->piped || half->sent < half->pending.length) {
        ssize_t written = half->piped ? os_splice(half->pipe[0], half->to, half->piped)
                                      : write(half->to, half->pending.data + half->sent,
                                              half->pending.length - half->sent);
        if (written < 0 && !must_wait())
            return STEP_BROKEN;
        if (written < 0) {
            watch_writable(&half->watch, half->tunnel->loop, half->to, pump, half);
            return STEP_WAIT;
        }
        if (half->piped)
            half->piped -= (size_t)written;
        else
            half->sent += (size_t)written;
    }
    half->sent = 0;
    buffer_resize(&half->pending, 0);
    return STEP_GO_ON;
}

static enum step receive(struct tunnel_half *half)
{
    ssize_t got = half->has_pipe ? os_splice(half->from, half->pipe[1], MIB)
                                 : read(half->from, buffer_reserve(&half->pending, CHUNK), CHUNK);
    if (got == 0)
        return STEP_END;
    if (got < 0)
        return must_wait() ? STEP_WAIT : STEP_BROKEN;
    if (half->has_pipe) {
        half->piped = (size_t)got;
        return STEP_GO_ON;
    }
    if ((size_t)got == CHUNK && half->allowance == TUNNEL_UNLIMITED && os_pipe(half->pipe)) {
        half->has_pipe = true;
        os_widen_pipe(half->pipe[1], MIB);
    }
    /* What is beyond the allowance is read and dropped, so that the end is still seen. */
    size_t kept = (uint64_t)got < half->allowance ? (size_t)got : (size_t)half->allowance;
    if (half->allowance != TUNNEL_UNLIMITED)
        half->allowance -= kept;
    buffer_resize(&half->pending, kept);
    return STEP_GO_ON;
}

static void pump(void *data)
{
    struct tunnel_half *half = data;
    struct tunnel *tunnel = half->tunnel;
    watch_readable(&half->watch, tunnel->loop, half->from, pump, half);
    enum step step = send_pending(half);
    for (int i = 0; step == STEP_GO_ON && i < CHUNKS_AT_A_TIME; i++) {
        step = receive(half);
        if (step == STEP_GO_ON)
            step = send_pending(half);
    }
    if (step == STEP_GO_ON || step == STEP_WAIT)
        return;
    watch_stop(&half->watch);
    shutdown(half->to, SHUT_WR);
    half->ended = true;
    /* A server may answer, and close, before it has read all that was sent. */
    if ((tunnel->outward.ended && tunnel->inward.ended) ||
        (step == STEP_BROKEN && half == &tunnel->inward))
        tunnel->done(tunnel->data);
}

static void start_half(struct tunnel *tunnel, struct tunnel_half *half, int from, int to)
{
    half->tunnel = tunnel;
    half->from = from;
    half->to = to;
    watch_timer(&half->watch, tunnel->loop, 0, pump, half);
}

void tunnel_start(struct tunnel *tunnel, struct loop *loop, int client, int server,
                  watch_callback *done, void *data)
{
    tunnel->loop = loop;
    tunnel->done = done;
    tunnel->data = data;
    start_half(tunnel, &tunnel->outward, client, server);
    start_half(tunnel, &tunnel->inward, server, client);
}

static void release_half(struct tunnel_half *half)
{
    watch_stop(&half->watch);
    buffer_release(&half->pending);
    for (size_t end = 0; half->has_pipe && end < 2; end++)
        fd_close(&half->pipe[end]);
}

void tunnel_release(struct tunnel *tunnel)
{
    release_half(&tunnel->outward);
    release_half(&tunnel->inward);
}
