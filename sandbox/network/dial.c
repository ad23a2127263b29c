#include "sandbox/network/dial.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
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

int listen_on_localhost(int fd, int *port)
{
    AUTO_CLOSE int listener = socket_prepared(fd);
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)*port),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof(address);
    if (listener < 0 ||
        setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(listener, (struct sockaddr *)&address, size) != 0 || listen(listener, BACKLOG) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &size) != 0)
        return -1;
    *port = ntohs(address.sin_port);
    return take_fd(&listener);
}

void dial_add(struct dial *dial, const char *ip, int fd)
{
    dial->targets = array_grow(dial->targets, dial->count, sizeof(*dial->targets));
    dial->targets[dial->count++] = (struct dial_target){xstrdup(ip), fd};
}

static bool begin_connecting(struct dial_target *target, int port)
{
    struct sockaddr_in v4 = {.sin_family = AF_INET, .sin_port = htons((uint16_t)port)};
    struct sockaddr_in6 v6 = {.sin6_family = AF_INET6, .sin6_port = v4.sin_port};
    bool is_v4 = inet_pton(AF_INET, target->ip, &v4.sin_addr) == 1;
    errno = EINVAL;
    if (!is_v4 && inet_pton(AF_INET6, target->ip, &v6.sin6_addr) != 1)
        return false;
    target->fd = socket_prepared(
        target->fd >= 0 ? target->fd : socket(is_v4 ? AF_INET : AF_INET6, SOCK_STREAM, 0));
    if (target->fd < 0)
        return false;
    int result = is_v4 ? connect(target->fd, (struct sockaddr *)&v4, sizeof(v4))
                       : connect(target->fd, (struct sockaddr *)&v6, sizeof(v6));
    return result == 0 || errno == EINPROGRESS;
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
