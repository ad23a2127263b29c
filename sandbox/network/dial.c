#include "sandbox/network/dial.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

enum {
    CONNECT_TIMEOUT_MS = 10000,
    BACKLOG = 128,
};

static void try_next(void *data);

int socket_prepared(int fd)
{
    if (fd < 0)
        return -1;
    fcntl(fd, F_SETFD, FD_CLOEXEC);
    fd_set_nonblocking(fd);
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return fd;
}

int ip_family(const char *ip)
{
    return strchr(ip, ':') ? AF_INET6 : AF_INET;
}

/* Returns the size of the address, or 0 with errno if `ip` is none. */
static socklen_t fill_address(union socket_address *address, const char *ip, int port)
{
    errno = EINVAL;
    if (ip_family(ip) == AF_INET) {
        address->v4 =
            (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons((uint16_t)port)};
        return inet_pton(AF_INET, ip, &address->v4.sin_addr) == 1 ? sizeof(address->v4) : 0;
    }
    address->v6 =
        (struct sockaddr_in6){.sin6_family = AF_INET6, .sin6_port = htons((uint16_t)port)};
    return inet_pton(AF_INET6, ip, &address->v6.sin6_addr) == 1 ? sizeof(address->v6) : 0;
}

int bind_at(int fd, struct address *address)
{
    AUTO_CLOSE int bound = socket_prepared(fd);
    union socket_address local;
    if (bound < 0)
        return -1;
    socklen_t size = fill_address(&local, address->host, address->port);
    if (!size || setsockopt(bound, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(bound, &local.any, size) != 0 || getsockname(bound, &local.any, &size) != 0)
        return -1;
    address->port = ntohs(local.v4.sin_port);
    return take_fd(&bound);
}

int listen_at(int fd, struct address *address)
{
    AUTO_CLOSE int listener = bind_at(fd, address);
    return listener >= 0 && listen(listener, BACKLOG) == 0 ? take_fd(&listener) : -1;
}

void dial_add(struct dial *dial, const char *ip, int fd)
{
    dial->targets = array_grow(dial->targets, dial->count, sizeof(*dial->targets));
    dial->targets[dial->count++] = (struct dial_target){xstrdup(ip), fd};
}

static bool begin_connecting(struct dial_target *target, int port)
{
    union socket_address address;
    socklen_t size = fill_address(&address, target->ip, port);
    if (!size)
        return false;
    target->fd = socket_prepared(target->fd >= 0 ? target->fd
                                                 : socket(address.any.sa_family, SOCK_STREAM, 0));
    return target->fd >= 0 &&
           (connect(target->fd, &address.any, size) == 0 || errno == EINPROGRESS);
}

static void on_connected(void *data)
{
    struct dial *dial = data;
    int *fd = &dial->targets[dial->next - 1].fd;
    if (getsockopt(*fd, SOL_SOCKET, SO_ERROR, &dial->error_number, &(socklen_t){sizeof(int)}) !=
            0 ||
        dial->error_number) {
        try_next(dial);
        return;
    }
    watch_stop(&dial->connecting);
    watch_stop(&dial->timeout);
    dial->done(dial->data, take_fd(fd));
}

static void try_next(void *data)
{
    struct dial *dial = data;
    watch_stop(&dial->connecting);
    watch_stop(&dial->timeout);
    while (dial->next < dial->count) {
        struct dial_target *target = &dial->targets[dial->next++];
        dial->error_number = ETIMEDOUT;
        if (begin_connecting(target, dial->port)) {
            watch_writable(&dial->connecting, dial->loop, target->fd, on_connected, dial);
            watch_timer(&dial->timeout, dial->loop, CONNECT_TIMEOUT_MS, try_next, dial);
            return;
        }
        dial->error_number = errno;
    }
    dial->done(dial->data, -1);
}

void dial_start(struct dial *dial, struct loop *loop, int port, void (*done)(void *data, int fd),
                void *data)
{
    dial->loop = loop;
    dial->port = port;
    dial->done = done;
    dial->data = data;
    watch_timer(&dial->timeout, loop, 0, try_next, dial);
}

void dial_release(struct dial *dial)
{
    watch_stop(&dial->connecting);
    watch_stop(&dial->timeout);
    for (size_t i = 0; i < dial->count; i++) {
        free(dial->targets[i].ip);
        fd_close(&dial->targets[i].fd);
    }
    free(dial->targets);
    *dial = (struct dial){0};
}
