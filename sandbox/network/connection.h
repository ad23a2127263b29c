/* One connection across the boundary, either through the proxy or to a single port. */
#ifndef SANDBOX_NETWORK_CONNECTION_H
#define SANDBOX_NETWORK_CONNECTION_H

#include "base/worker.h"
#include "sandbox/network/dial.h"
#include "sandbox/network/proxy_request.h"
#include "sandbox/network/tunnel.h"
#include "sandbox/network/upstream.h"

enum connection_kind {
    CONNECTION_PROXIED,
    CONNECTION_TO_HOST_PORT,
    CONNECTION_PUBLISHED,
    CONNECTION_MIRRORED,
};

struct connection;

/* What a connection asks of its owner, which alone knows the policy. */
struct connection_callbacks {
    /* A proxy request has come. Now or later, the owner calls `connection_allow` or `_deny`. */
    void (*requested)(void *owner, struct connection *connection);
    /* Returns true if an IP address that the requested name resolves to may be reached. */
    bool (*allows_ip)(void *owner, const char *ip, int port);
    /* The client is being refused `address`, for the reason `why`. */
    void (*refused)(void *owner, const struct address *address, const char *why);
    /* The allowed `address` could not be reached, for a reason that no errno tells. */
    void (*unreachable)(void *owner, const struct address *address, const char *why);
    /* The connection is over, and the owner must free it. */
    void (*ended)(void *owner, struct connection *connection);
};

struct connection {
    struct loop *loop;
    const struct connection_callbacks *callbacks;
    void *owner;
    enum connection_kind kind;
    /* The port to dial. A proxied connection learns it after its lookup. */
    int port;
    int client;
    int server;
    /* The part of an HTTP head that has arrived: first the client's, then the upstream proxy's. */
    struct buffer received;
    struct watch reading;
    struct watch deadline;
    struct proxy_request request;
    struct upstream upstream;
    struct worker lookup;
    struct dial dial;
    struct tunnel tunnel;
    /* What `connect` returns to a redirected program if this fails. */
    int error_number;

    /* The rest is the owner's: its list, the client's boundary or NULL, and whether it has asked
     * the user about the request. */
    struct connection *next;
    const struct boundary *origin;
    bool awaits_answer;
};

/* Takes `client`, and borrows the rest. The caller frees the result with `connection_free`. */
struct connection *connection_new(struct loop *loop, const struct connection_callbacks *callbacks,
                                  void *owner, enum connection_kind kind, int client, int port);
/* Starts a proxied connection, by reading the client's request. */
void connection_serve(struct connection *connection);
/* Connects to `port` with no lookup. The caller first adds the targets to `dial`. */
void connection_dial(struct connection *connection);
/* Carries out the request, through the user's own proxy if `environment` names one. */
void connection_allow(struct connection *connection, const struct strings *environment);
/* Answers the request with status 403, and the grant that would allow it. */
void connection_deny(struct connection *connection);
/* Returns true when the client has closed its end. */
bool connection_is_abandoned(const struct connection *connection);
void connection_free(struct connection *connection);

#endif
