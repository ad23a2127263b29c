#include "sandbox/network/inside.h"

#include <poll.h>

#include "base/os.h"

enum {
    ANSWER_TIMEOUT_MS = 2000
};

int inside_socket(const struct boundary *boundary, int family)
{
    int ends[2];
    if (!os_socket_pair(ends))
        return -1;
    AUTO_CLOSE int ours = ends[0];
    AUTO_CLOSE int theirs = ends[1];
    struct message answer;
    int fds[PROTOCOL_MAX_FDS] = {-1, -1, -1, -1};
    bool asked = message_send(boundary->launcher.control, (struct message){MESSAGE_SOCKET, family},
                              &theirs, 1);
    fd_close(&theirs);
    if (asked && poll(&(struct pollfd){.fd = ours, .events = POLLIN}, 1, ANSWER_TIMEOUT_MS) > 0)
        message_receive(ours, &answer, fds);
    for (size_t i = 1; i < COUNT_OF(fds); i++)
        fd_close(&fds[i]);
    return fds[0];
}
