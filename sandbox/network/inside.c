#include "sandbox/network/inside.h"

#include <netinet/in.h>
#include <poll.h>

#include "base/listeners.h"
#include "base/os.h"

enum {
    ANSWER_TIMEOUT_MS = 2000,
    MAX_SERVERS = 64,
};

/* Returns the descriptor that comes with the supervisor's `answer`, or -1. */
static int ask(const struct boundary *boundary, struct message question, struct message *answer)
{
    int ends[2];
    if (!os_socket_pair(ends))
        return -1;
    AUTO_CLOSE int ours = ends[0];
    AUTO_CLOSE int theirs = ends[1];
    int fds[PROTOCOL_MAX_FDS] = {-1, -1, -1, -1};
    bool asked = message_send(boundary->launcher.control, question, &theirs, 1);
    fd_close(&theirs);
    if (asked && poll(&(struct pollfd){.fd = ours, .events = POLLIN}, 1, ANSWER_TIMEOUT_MS) > 0)
        message_receive(ours, answer, fds);
    for (size_t i = 1; i < COUNT_OF(fds); i++)
        fd_close(&fds[i]);
    return fds[0];
}

int inside_socket(const struct boundary *boundary, int family)
{
    return ask(boundary, (struct message){MESSAGE_SOCKET, family}, &(struct message){0});
}

int inside_datagram_socket(const struct boundary *boundary)
{
    return ask(boundary, (struct message){MESSAGE_DATAGRAM_SOCKET, AF_INET}, &(struct message){0});
}

bool inside_redirect(struct boundary *boundary)
{
    struct message answer = {0};
    AUTO_CLOSE int unexpected = ask(boundary, (struct message){MESSAGE_REDIRECT, 0}, &answer);
    if (answer.value == 1)
        limits_exempt_process(&boundary->limits);
    return answer.value == 1;
}

void inside_list_servers(const struct boundary *boundary, struct strings *places)
{
    listeners_list(boundary->launcher.inside.root, "proc/1/net", MAX_SERVERS, places);
}
