/* JSON-RPC with a server, over any transport. All that it sends is untrusted. */
#ifndef AGENT_MCP_RPC_H
#define AGENT_MCP_RPC_H

#include "base/file.h"
#include "base/json.h"

/* This version has no handshake, so each request says who is asking. */
#define MCP_NEWEST "2026-07-28"
#define MCP_META "io.modelcontextprotocol/"

#define RPC_MAX_MESSAGE (32 * MIB)
#define RPC_TOO_LARGE "it sent a message over the limit of 32 MiB"

enum {
    RPC_METHOD_NOT_FOUND = -32601,
    RPC_HEADER_MISMATCH = -32020,
    RPC_CAPABILITY_MISSING = -32021,
    RPC_UNSUPPORTED_VERSION = -32022,
    /* These codes are dgc's own: the server is out of reach, or lets no request in. */
    RPC_UNREACHABLE = -32198,
    RPC_NO_ACCESS = -32199,
};

/* How messages travel. `link` is the transport's own state. */
struct transport {
    /* Borrows `message`, and `headers`, which may be NULL. No callback runs before it returns. */
    void (*send)(void *link, json_t *message, const struct strings *headers);
    /* Stops waiting for an answer. Returns true if the server then needs no message about it. */
    bool (*abandon)(void *link, json_int_t id);
    /* Opens the stream for what a server of a version with a handshake sends unasked, unless that
     * is open or not offered. Returns true if messages may have been missed before. */
    bool (*listen)(void *link);
    void (*close)(void *link);
    /* These two end the connection at dgc's exit. The second blocks for a moment. */
    void (*begin_shutdown)(void *link);
    void (*await_shutdown)(void *link);
    void (*free)(void *link);
};

/* The callback for a request, which borrows its arguments. `result` is NULL on failure, and `fault`
 * then has at least a message. */
typedef void rpc_answer(void *data, const json_t *result, const json_t *fault);

/* A connection. The owner sets the first group of members, and a transport's opener the second. No
 * callback may close the connection. */
struct rpc {
    void (*notified)(void *data, const char *method);
    /* This is called when the program has ended. `cause` is borrowed. */
    void (*ended)(void *data, const char *cause);
    /* The server has forgotten the session. Other messages wait until the owner has repeated the
     * handshake. */
    void (*expired)(void *data);
    void *data;
    /* The static name of the protocol's version, or NULL until that is agreed. */
    const char *version;

    const struct transport *transport;
    void *link;
    /* The server has refused the stream that `listen` opens. */
    bool offers_no_stream;

    struct rpc_request *waiting;
    json_int_t last_id;
};

/* These two take `params`, which may be NULL. A request returns its id. Its `headers` are lines for
 * a transport that has such, or NULL. */
json_int_t rpc_request(struct rpc *rpc, const char *method, json_t *params,
                       const struct strings *headers, rpc_answer *answer, void *data);
void rpc_notify(struct rpc *rpc, const char *method, json_t *params);
/* Withdraws a request, and tells the server unless that has answered. No callback follows. */
void rpc_cancel(struct rpc *rpc, json_int_t id, const char *reason);
/* A transport calls this with each message that arrives, which is borrowed. */
void rpc_receive(struct rpc *rpc, const json_t *message);
/* Returns the id of the request of dgc's that the message answers, or 0. */
json_int_t rpc_answered_id(const struct rpc *rpc, const json_t *message);
/* Fails the requests that wait, and ends the program or the session. `ended` is not called. */
void rpc_close(struct rpc *rpc, const char *cause);
/* Lets the server begin to end, so that several do so at the same time. */
void rpc_begin_shutdown(struct rpc *rpc);
/* Blocks for a moment, in which the server can end by itself. */
void rpc_await_shutdown(struct rpc *rpc);
/* The connection must be closed. */
void rpc_free_link(struct rpc *rpc);

#endif
