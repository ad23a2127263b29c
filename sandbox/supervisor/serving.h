/* The far end of the control socket, for the supervisor and for the drivers. */
#ifndef SANDBOX_SUPERVISOR_SERVING_H
#define SANDBOX_SUPERVISOR_SERVING_H

#include "base/strings.h"
#include "sandbox/supervisor/protocol.h"

/* One command to run. The struct owns its text and its lists. */
struct command_request {
    char *directory;
    struct strings arguments;
    struct strings variables;
    enum terminal_use terminal_use;
    /* These three come from MESSAGE_LIMITS, and are zero without one. */
    int cgroups[PROTOCOL_MAX_FDS];
    size_t cgroup_count;
    int process_limit;
};

/* Runs in a new process, whose standard descriptors are the command's. It obeys the orders on
 * `channel`, and returns after its last report. */
typedef void command_server(void *data, const struct command_request *request, int channel);

/* The owner sets the first three members, and the rest start as zero. */
struct serving {
    command_server *server;
    void *data;
    /* The server leaves nothing of a command behind, so its process may serve the next as well. */
    bool reuses_reapers;

    bool has_served;
    /* While `has_spare` is set, `spare` is a socket to the latest reaper. */
    bool has_spare;
    int spare;
};

bool serving_say_hello(void);
/*
 * Handles one message from the readable control socket. Returns false at the end of the stream, or
 * for a message that breaks the protocol.
 */
bool serving_take_message(struct serving *serving);
/* Lets the latest reaper end with its command, or at once if it has none. */
void serving_dismiss_spare(struct serving *serving);
/*
 * Reaps every child that has ended. Returns false if one failed, was killed or was stopped, since
 * no timeout could end its command any more.
 */
bool serving_check_reapers(void);

#endif
