/*
 * The program with which a command calls one of dgc's services: `supervisor SERVICE ARGUMENT...`.
 *
 * It knows no service. It sends dgc its arguments and its three standard descriptors, and then
 * obeys orders with the command's own rights, until one ends it. A command can speak this protocol
 * itself, so dgc trusts nothing that arrives.
 */
#ifndef SANDBOX_SUPERVISOR_CLIENT_H
#define SANDBOX_SUPERVISOR_CLIENT_H

/* Where bwrap shows commands this program, and the directory with the socket and git's settings. */
#define CLIENT_PROGRAM "/run/dgc/supervisor"
#define CLIENT_DIRECTORY "/run/dgc/services"
#define CLIENT_SOCKET "socket"
#define CLIENT_GIT_CONFIG "gitconfig"

enum {
    CLIENT_MAX_WORDS_SIZE = 16 << 10,
};

/* These are the types of a `struct message`. Where words follow, each ends in NUL, and the value is
 * their size. */
enum client_message {
    /* The service's name and the arguments follow. It brings the standard descriptors. */
    CLIENT_CALL = 1,
    /* Value: errno, or 0 when it brings the file that was ordered. */
    CLIENT_FILE,

    /* A path follows, which is to be opened for reading, or made anew for writing. */
    CLIENT_ORDER_OPEN,
    CLIENT_ORDER_CREATE,
    /* A command follows, which takes the client's place. */
    CLIENT_ORDER_EXECUTE,
    /* Value: the exit status. */
    CLIENT_ORDER_EXIT,
};

/* `words` are the service's name and the arguments, up to a NULL. Returns the exit status. */
int client_run(char *const *words);

#endif
