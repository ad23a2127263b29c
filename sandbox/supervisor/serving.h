/* The far end of the control socket, for the supervisor and for the drivers.
 */
#ifndef SANDBOX_SUPERVISOR_SERVING_H
#define SANDBOX_SUPERVISOR_SERVING_H

#include "base/strings.h"
#include "sandbox/supervisor/protocol.h"

/* Owns everything. */
struct command_request {
    char *directory;
    struct strings arguments;
    struct strings variables;
    enum terminal_use terminal_use;
    /* From MESSAGE_LIMITS. */
    int cgroups[PROTOCOL_MAX_FDS];
    size_t cgroup_count;
    int process_limit;
};

/* Runs in a new process, whose standard descriptors are the command's. It obeys the orders on
 * `channel`, and returns after its last report. */
typedef void command_server(void *data, const struct command_request *request, int channel);

bool serving_say_hello(void);
/* When the control socket is readable. False at its end. */
bool serving_take_message(command_server *server, void *data);
/* Reaps every child that has ended. A command whose reaper was killed or stopped would be beyond
 * its timeout. */
bool serving_reapers_are_well(void);

#endif
