/*
 * What dgc and the supervisor say to each other, over stream sockets on one machine.
 *
 * The supervisor opens its control socket with a hello. After that a message on it is as a rule a
 * spawn, which brings the command's three standard descriptors and a new socket, the channel. A
 * reaper serves that channel: it reads one request, then orders, and sends reports. The channel
 * ends when the command's last process is gone; if dgc closes it first, they are all killed.
 */
#ifndef SANDBOX_SUPERVISOR_PROTOCOL_H
#define SANDBOX_SUPERVISOR_PROTOCOL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    PROTOCOL_VERSION = 1,
    /* Where the supervisor finds its control socket. */
    PROTOCOL_CONTROL_FD = 3,
    PROTOCOL_MAX_FDS = 4,
    PROTOCOL_MAX_REQUEST = 16 << 20,
    PROTOCOL_MAX_TEXT = 4096,
};

enum message_type {
    /* Value: the version. Brings the sandbox's root and, where there is one, its mount namespace.
     */
    MESSAGE_HELLO = 1,
    /* Value: 1 when the channel starts with MESSAGE_LIMITS. */
    MESSAGE_SPAWN,

    /* Value: a signal. */
    ORDER_SIGNAL_MAIN,
    ORDER_SIGNAL_GROUP,
    /* Continues the command, in the foreground of its terminal if the value is 1. */
    ORDER_RESUME,
    ORDER_TERMINATE,
    ORDER_KILL,

    /* Value: errno. The command's exit follows. */
    REPORT_BAD_DIRECTORY,
    REPORT_CANNOT_EXECUTE,
    REPORT_CANNOT_START,
    /* Value: the signal. */
    REPORT_STOPPED,
    /* No process of the command is left. Comes before the exit when the two coincide. */
    REPORT_ALONE,
    /* Value: the exit status, or minus the signal that ended the main process. */
    REPORT_EXITED,
    /* Value: an address family. Brings a socket, on which the answer brings a new TCP socket. */
    MESSAGE_SOCKET,
    /* Value: RLIMIT_NPROC, or 0. Brings the `cgroup.procs` of each group that the command joins. */
    MESSAGE_LIMITS,
    /* The rest come only from a driver. Value: the length of the text that follows. */
    /* Before the hello: progress, for the user; and how else dgc can reach the guest. */
    MESSAGE_NOTICE,
    MESSAGE_DETAILS,
    /* The driver failed, not the command. The other reports follow. */
    REPORT_DRIVER_FAILED,
};

struct message {
    int32_t type;
    int32_t value;
};

enum terminal_use {
    TERMINAL_NONE,
    /* The terminal among the command's descriptors becomes its controlling terminal. */
    TERMINAL_FOREGROUND,
    /* The same, but reading or changing it stops the command until it is resumed. */
    TERMINAL_BACKGROUND,
};

/* Followed by `size` bytes: the directory, the arguments and the variables, each ending in NUL. */
struct request {
    uint32_t size;
    uint32_t argument_count;
    uint32_t terminal_use;
};

/* Borrows `fds`. False with errno on failure. */
bool message_send(int socket, struct message message, const int *fds, size_t fd_count);
/* Cuts what is over the limit. */
bool message_send_text(int socket, enum message_type type, const char *text);

/* All the reports of a command that could not be started. */
void message_report_no_start(int channel, int error_number);
/* The caller closes `fds`; unused ones are -1. False at the end of the stream or on an error. */
bool message_receive(int socket, struct message *message, int fds[PROTOCOL_MAX_FDS]);

#endif
