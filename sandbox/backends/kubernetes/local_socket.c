#include "sandbox/backends/kubernetes/local_socket.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "base/memory.h"
#include "base/path.h"

typedef int socket_call(int fd, const struct sockaddr *address, socklen_t length);

char *local_socket_address(const char *path, int *directory)
{
    *directory = -1;
    if (strlen(path) < sizeof((struct sockaddr_un){0}.sun_path))
        return xstrdup(path);
    AUTO_FREE char *parent = path_parent(path);
    *directory = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return xformat("/proc/self/fd/%d/%s", *directory, path_name(path));
}

static int open_at(const char *path, socket_call *call)
{
    AUTO_CLOSE int directory = -1;
    AUTO_FREE char *name = local_socket_address(path, &directory);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof(address.sun_path), "%s", name);
    AUTO_CLOSE int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    bool is_open = fd >= 0 && fcntl(fd, F_SETFD, FD_CLOEXEC) == 0 &&
                   call(fd, (const struct sockaddr *)&address, sizeof(address)) == 0;
    return is_open ? take_fd(&fd) : -1;
}

static int connect_to(int fd, const struct sockaddr *address, socklen_t length)
{
    return connect(fd, address, length);
}

static int listen_on(int fd, const struct sockaddr *address, socklen_t length)
{
    return bind(fd, address, length) == 0 ? listen(fd, SOMAXCONN) : -1;
}

int local_socket_connect(const char *path)
{
    return open_at(path, connect_to);
}

int local_socket_listen(const char *path)
{
    return open_at(path, listen_on);
}
