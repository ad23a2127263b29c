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
    PROTOCOL_VERSION = 3,
    /* Where the supervisor finds its control socket. */
    PROTOCOL_CONTROL_FD = 3,
    PROTOCOL_MAX_FDS = 4,
    PROTOCOL_MAX_REQUEST = 16 << 20,
    PROTOCOL_MAX_TEXT = 4096,
    PROTOCOL_SETS_UMASK = 01000,
    /* Where dgc serves the proxy and names on a private network's 127.0.0.1. */
    PROTOCOL_PROXY_PORT = 1023,
    PROTOCOL_DNS_PORT = 53,
};

/* A refusal by the proxy has this header, with the errno for a redirected `connect`. */
#define PROTOCOL_ERRNO_HEADER "Dgc-Errno: "

enum message_type {
    /* Value: the version. It brings the sandbox's root, and its mount namespace if it has one. */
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
    /* This is as MESSAGE_SOCKET, for a UDP socket. */
    MESSAGE_DATAGRAM_SOCKET,
    /* Starts the redirector, before any spawn, since reapers inherit its filter. Brings a socket,
     * on which the answer's value is 1 if that worked. */
    MESSAGE_REDIRECT,
    /* The channel has arrived. This is the first report on it. */
    REPORT_TAKEN,

    /* The rest come only from a driver, and their value is the length of the text that follows. */

    /*
     * Before the hello, a notice tells the user of progress, and the details tell dgc how else to
     * reach the guest.
     */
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
    /*
     * The command gets the controlling terminal, but stops if it reads or changes it before it is
     * resumed in the foreground.
     */
    TERMINAL_BACKGROUND,
};

/*
 * A request is followed by `size` bytes: the directory, the arguments and the variables, each
 * ending in NUL.
 */
struct request {
    uint32_t size;
    uint32_t argument_count;
    uint32_t terminal_use;
    /* The mask with PROTOCOL_SETS_UMASK, or 0 for the one that the boundary opened with. */
    uint32_t umask;
};

/* Sends `message` with the borrowed `fds`. A failure returns false and sets errno. */
bool message_send(int socket, struct message message, const int *fds, size_t fd_count);
/* Sends a message with `text`, which is cut at PROTOCOL_MAX_TEXT bytes. */
bool message_send_text(int socket, enum message_type type, const char *text);
/* Returns the text that came in one piece with `message`, or NULL. The caller frees it. */
char *message_receive_text(int socket, struct message message);

/* Sends all the reports of a command that could not be started. */
void message_report_no_start(int channel, int error_number);
/*
 * Receives one message, or returns false at the end of the stream or on an error. The caller closes
 * `fds`, of which the unused ones are -1.
 */
bool message_receive(int socket, struct message *message, int fds[PROTOCOL_MAX_FDS]);

#endif
