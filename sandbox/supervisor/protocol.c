#include "sandbox/supervisor/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/buffer.h"

union rights {
    struct cmsghdr alignment;
    char bytes[CMSG_SPACE(PROTOCOL_MAX_FDS * sizeof(int))];
};

bool message_send(int socket, struct message message, const int *fds, size_t fd_count)
{
    union rights rights = {.bytes = {0}};
    struct iovec data = {&message, sizeof(message)};
    struct msghdr header = {.msg_iov = &data, .msg_iovlen = 1};
    if (fd_count) {
        header.msg_control = rights.bytes;
        header.msg_controllen = (socklen_t)CMSG_SPACE(fd_count * sizeof(int));
        struct cmsghdr *control = CMSG_FIRSTHDR(&header);
        control->cmsg_level = SOL_SOCKET;
        control->cmsg_type = SCM_RIGHTS;
        control->cmsg_len = (socklen_t)CMSG_LEN(fd_count * sizeof(int));
        memcpy(CMSG_DATA(control), fds, fd_count * sizeof(int));
    }
    ssize_t sent = 0;
    do
        sent = sendmsg(socket, &header, MSG_NOSIGNAL);
    while (sent < 0 && errno == EINTR);
    return sent == (ssize_t)sizeof(message);
}

bool message_send_text(int socket, enum message_type type, const char *text)
{
    const struct message message = {(int32_t)type, (int32_t)strnlen(text, PROTOCOL_MAX_TEXT)};
    AUTO(buffer) whole = {0};
    buffer_add(&whole, &message, sizeof(message));
    buffer_add(&whole, text, (size_t)message.value);
    return send(socket, whole.data, whole.length, MSG_NOSIGNAL) == (ssize_t)whole.length;
}

char *message_receive_text(int socket, struct message message)
{
    if (message.value < 0 || message.value > PROTOCOL_MAX_TEXT)
        return NULL;
    AUTO_FREE char *text = xcalloc((size_t)message.value + 1, 1);
    return read(socket, text, (size_t)message.value) == message.value ? take_text(&text) : NULL;
}

void message_report_no_start(int channel, int error_number)
{
    message_send(channel, (struct message){REPORT_CANNOT_START, error_number}, NULL, 0);
    message_send(channel, (struct message){REPORT_ALONE, 0}, NULL, 0);
    message_send(channel, (struct message){REPORT_EXITED, 127}, NULL, 0);
}

static void take_rights(struct msghdr *header, int fds[PROTOCOL_MAX_FDS])
{
    const struct cmsghdr *control = CMSG_FIRSTHDR(header);
    if (!control || control->cmsg_level != SOL_SOCKET || control->cmsg_type != SCM_RIGHTS)
        return;
    size_t count = (control->cmsg_len - CMSG_LEN(0)) / sizeof(int);
    for (size_t i = 0; i < count && i < PROTOCOL_MAX_FDS; i++) {
        memcpy(&fds[i], CMSG_DATA(control) + i * sizeof(int), sizeof(int));
        fcntl(fds[i], F_SETFD, FD_CLOEXEC);
    }
}

bool message_receive(int socket, struct message *message, int fds[PROTOCOL_MAX_FDS])
{
    union rights rights;
    struct iovec data = {message, sizeof(*message)};
    struct msghdr header = {.msg_iov = &data,
                            .msg_iovlen = 1,
                            .msg_control = rights.bytes,
                            .msg_controllen = sizeof(rights.bytes)};
    for (size_t i = 0; i < PROTOCOL_MAX_FDS; i++)
        fds[i] = -1;
    ssize_t got = 0;
    do
        got = recvmsg(socket, &header, 0);
    while (got < 0 && errno == EINTR);
    if (got > 0)
        take_rights(&header, fds);
    return got == (ssize_t)sizeof(*message);
}
