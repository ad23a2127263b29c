/* Moves bytes both ways between two sockets, until both directions have ended. */
#ifndef SANDBOX_NETWORK_TUNNEL_H
#define SANDBOX_NETWORK_TUNNEL_H

#include <stdint.h>

#include "base/buffer.h"
#include "base/loop.h"

#define TUNNEL_UNLIMITED UINT64_MAX

struct tunnel_half {
    struct tunnel *tunnel;
    int from;
    int to;
    /* The owner may put the first bytes here, and limit how many more are read. */
    struct buffer pending;
    uint64_t allowance;
    size_t sent;
    /* Once much is flowing, bytes go through this pipe and are not copied. */
    bool has_pipe;
    int pipe[2];
    size_t piped;
    struct watch watch;
    bool ended;
};

/* A zeroed tunnel is not running, and is safe to release. */
struct tunnel {
    struct tunnel_half outward;
    struct tunnel_half inward;
    struct loop *loop;
    watch_callback *done;
    void *data;
};

/*
 * Borrows both sockets, which are non-blocking. The loop calls `done`, which may release the
 * tunnel.
 */
void tunnel_start(struct tunnel *tunnel, struct loop *loop, int client, int server,
                  watch_callback *done, void *data);
void tunnel_release(struct tunnel *tunnel);

#endif
