/* Connects to the first of several IP addresses that answers, without blocking. */
#ifndef SANDBOX_NETWORK_DIAL_H
#define SANDBOX_NETWORK_DIAL_H

#include "base/address.h"
#include "base/loop.h"
#include "base/strings.h"

struct dial_target {
    /* An IP address as text, which the dial owns. */
    char *ip;
    /* A socket that was made in a boundary, or -1 to make one on the host. */
    int fd;
};

/* A zeroed dial has no targets, and is safe to release. */
struct dial {
    struct dial_target *targets;
    size_t count;
    size_t next;
    int port;
    /* The errno of the last attempt that failed. */
    int error_number;
    struct loop *loop;
    struct watch connecting;
    struct watch timeout;
    /* Takes the connected socket, or gets -1 if no target answered. It may release the dial. */
    void (*done)(void *data, int fd);
    void *data;
};

/* Adds a target. It copies `ip`, and takes `fd`. */
void dial_add(struct dial *dial, const char *ip, int fd);
/* Tries the targets in order. `done` is called later, from the loop. */
void dial_start(struct dial *dial, struct loop *loop, int port, void (*done)(void *data, int fd),
                void *data);
void dial_release(struct dial *dial);

/* Returns AF_INET or AF_INET6. */
int ip_family(const char *ip);
/*
 * Both take the socket `fd`, and bind it to the IP `address`, where a port of 0 is replaced by a
 * free one. They return the socket, or -1 with errno.
 */
int bind_at(int fd, struct address *address);
int listen_at(int fd, struct address *address);
/*
 * Makes `fd` non-blocking, closed on exec and free of Nagle's delay. Returns it, even if it is -1.
 */
int socket_prepared(int fd);

#endif
