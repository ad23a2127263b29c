/* One connection across the boundary: through the proxy, or to one port. Internal to the gateway.
 */
#ifndef SANDBOX_NETWORK_CONNECTION_H
#define SANDBOX_NETWORK_CONNECTION_H

#include "base/worker.h"
#include "sandbox/network/dial.h"
#include "sandbox/network/gateway.h"
#include "sandbox/network/proxy_request.h"
#include "sandbox/network/rules.h"
#include "sandbox/network/tunnel.h"

enum connection_kind {
    CONNECTION_PROXIED,
    CONNECTION_TO_HOST_PORT,
    CONNECTION_PUBLISHED,
};

struct gateway_connection {
    struct gateway_connection *next;
    struct gateway *gateway;
    enum connection_kind kind;
    /* For the last two kinds. */
    int port;
    int client;
    int server;
    /* What has arrived of a head: the client's, and then the upstream proxy's. */
    struct buffer received;
    struct watch reading;
    struct watch deadline;
    struct proxy_request request;
    struct upstream upstream;
    bool awaits_answer;
    struct worker lookup;
    struct dial dial;
    struct tunnel tunnel;
};

/* Takes `client`. The gateway owns the connection, which frees itself when it ends. */
struct gateway_connection *connection_new(struct gateway *gateway, enum connection_kind kind,
                                          int client, int port);
/* For a proxied one. */
void connection_serve(struct gateway_connection *connection);
/* For the others, once `dial` has its targets. */
void connection_dial(struct gateway_connection *connection);
/* When it awaits the user's answer. */
void connection_answer(struct gateway_connection *connection, bool allowed);
void connection_free(struct gateway_connection *connection);

#endif
