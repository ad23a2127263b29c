/* Connects to the first of several IP addresses that answers, without blocking. */
#ifndef SANDBOX_NETWORK_DIAL_H
#define SANDBOX_NETWORK_DIAL_H

#include "base/loop.h"
#include "base/strings.h"

struct dial_target {
    /* Owned; an IP address as text. */
    char *ip;
    /* A socket that was made for it in a boundary; or -1, for one on the host. */
    int fd;
};

/* Zeroed, it is idle. */
struct dial {
    struct dial_target *targets;
    size_t count;
    size_t next;
    int port;
    /* Of the last failure. */
    int error_number;
    struct loop *loop;
    struct watch connecting;
    struct watch timeout;
    /* Takes `fd`, which is -1 when none answered. May release the dial. */
    void (*done)(void *data, int fd);
    void *data;
};

/* Copies `ip`, and takes `fd`. */
void dial_add(struct dial *dial, const char *ip, int fd);
/* `done` follows from the loop. */
void dial_start(struct dial *dial, struct loop *loop, int port, void (*done)(void *data, int fd),
                void *data);
void dial_release(struct dial *dial);

/* Takes `fd`, an IPv4 socket, and listens on 127.0.0.1. Port 0 becomes a free one. -1 with errno on
 * failure. */
int listen_on_localhost(int fd, int *port);
/* Non-blocking, and closed on exec. -1 with errno on failure. */
int socket_prepared(int fd);

#endif
