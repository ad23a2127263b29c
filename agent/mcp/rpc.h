/* JSON-RPC with a program, one message on each line. All that it sends is untrusted. */
#ifndef AGENT_MCP_RPC_H
#define AGENT_MCP_RPC_H

#include "agent/jobs/command.h"
#include "base/json.h"

enum {
    RPC_METHOD_NOT_FOUND = -32601
};

/* The callback for a request, which borrows its arguments. `result` is NULL on failure, and `fault`
 * then has at least a message. */
typedef void rpc_answer(void *data, const json_t *result, const json_t *fault);

/* A connection. The owner sets the first group of members. No callback may release the
 * connection. */
struct rpc {
    void (*notified)(void *data, const char *method);
    /* This is called when the program has ended. `cause` is borrowed. */
    void (*ended)(void *data, const char *cause);
    void *data;

    struct command command;
    struct buffer line;
    /* The end of what the program wrote to standard error. */
    struct buffer log;
    /* The static reason why dgc is ending the program, or NULL. */
    const char *abort_reason;
    struct rpc_request *waiting;
    json_int_t last_id;
};

/* Starts the program. The input and the callbacks of `spec` are replaced. */
bool rpc_open(struct rpc *rpc, const struct context *context, struct command_spec spec,
              struct error *error);
/* These two take `params`, which may be NULL. A request returns its id. */
json_int_t rpc_request(struct rpc *rpc, const char *method, json_t *params, rpc_answer *answer,
                       void *data);
void rpc_notify(struct rpc *rpc, const char *method, json_t *params);
/* Withdraws a request, and tells the program unless that has answered. No callback follows. */
void rpc_cancel(struct rpc *rpc, json_int_t id, const char *reason);
/* Fails the requests that wait, and ends the program. `ended` is not called. */
void rpc_close(struct rpc *rpc, const char *cause);
/* Ends the program at dgc's exit. It blocks for a moment, in which the program can end by
 * itself. */
void rpc_shut_down(struct rpc *rpc);

#endif
