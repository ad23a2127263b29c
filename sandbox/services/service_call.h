/*
 * One call of a service, as its worker sees it. Everything here blocks. All that comes from the
 * command is untrusted, and no path that it names is ever opened on the host.
 */
#ifndef SANDBOX_SERVICES_SERVICE_CALL_H
#define SANDBOX_SERVICES_SERVICE_CALL_H

#include "base/buffer.h"
#include "sandbox/host.h"
#include "sandbox/policy.h"
#include "sandbox/service_question.h"

/* The owner sets the first four members, which are borrowed. */
struct service_call {
    const struct host *host;
    /* The policy as it was when the call came. dgc ends the worker if it is tightened. */
    const struct policy *policy;
    /* The sockets to the command's client, and to dgc. */
    int connection;
    int control;

    /* The service's name, and then the arguments. */
    struct strings words;
    /* The command's standard descriptors, or -1. */
    int input;
    int output;
    int errors;
};

/* Reads the command's request. `service_call_release` must follow, even on failure. */
bool service_call_receive(struct service_call *call, struct error *error);
void service_call_release(struct service_call *call);

/* Reads `length` bytes of the input and no more. Returns false at its end. */
bool service_call_read(const struct service_call *call, void *bytes, size_t length);
/* Returns the next line without its newline, which the caller frees. Returns NULL at the end of the
 * input, and with an error for a line that holds a NUL or is over `limit` bytes. */
char *service_call_read_line(const struct service_call *call, size_t limit, struct error *error);
/* Appends all that is left of `fd`, which is the input or a file, unless it is over `limit`. */
bool service_call_read_rest(const struct service_call *call, int fd, size_t limit,
                            struct buffer *out, struct error *error);
/* Writes the text to the command's output, or to its errors. */
void service_call_print(const struct service_call *call, const char *text);
void service_call_print_error(const struct service_call *call, const char *text);

/* These two have the client open a regular file, to read or to write anew. They return a descriptor
 * that the caller closes, or -1. */
int service_call_open_file(const struct service_call *call, const char *path, struct error *error);
int service_call_create_file(const struct service_call *call, const char *path,
                             struct error *error);
/* Has the client become the command `argv`, confined as it is. Nothing else may follow. */
void service_call_hand_back(const struct service_call *call, char *const *argv);

/* Waits for the user's answer. A grant is then in force, although `policy` still lacks it. */
enum service_answer service_call_ask(const struct service_call *call,
                                     const struct service_question *question);

#endif
