#include "sandbox/network/gateway.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/text.h"
#include "base/variables.h"
#include "sandbox/network/connection.h"
#include "sandbox/network/inside.h"
#include "sandbox/report/log.h"

enum {
    /*
     * At two descriptors each, this stays below the usual limit. More wait in the kernel's queue.
     */
    MAX_CONNECTIONS = 256,
    PAUSE_MS = 50,
    /* The lists of refusals are bounded, since a command can ask for any number of names. */
    MAX_REMEMBERED = 32,
};

/* A listening socket. One that could not be opened stays listed, so that it is not tried again. */
struct listener {
    struct listener *next;
    struct gateway *gateway;
    enum connection_kind kind;
    /* The boundary where it listens, or NULL for a published port, which listens on the host. */
    struct boundary *boundary;
    int port;
    int fd;
    struct watch watch;
};

static void announce(struct gateway *gateway, const char *text)
{
    if (strings_contain(&gateway->announced, text) || gateway->announced.count == MAX_REMEMBERED)
        return;
    strings_add(&gateway->announced, text);
    gateway->notice(gateway->notice_data, text);
}

static void on_refused(void *owner, const struct address *address, const char *why)
{
    struct gateway *gateway = owner;
    AUTO_FREE char *place = address_text(address);
    AUTO_FREE char *text = xformat("The sandbox refused a connection: %s.", why);
    log_event(gateway->host, "refused_host", json_pack("{so}", "host", json_text(place)));
    if (gateway->refusals.count < MAX_REMEMBERED)
        strings_add_once(&gateway->refusals, text);
    announce(gateway, text);
}

static bool allows(const struct gateway *gateway, const struct address *address)
{
    return rules_list_host(&gateway->policy->network_allow, address) ||
           rules_list_host(&gateway->approved, address);
}

static bool waits_for(const struct connection *connection, const char *place)
{
    return connection->awaits_answer &&
           (!place || address_matches(&connection->request.address, place));
}

static void answer(const struct gateway *gateway, struct connection *connection, bool allowed)
{
    connection->awaits_answer = false;
    if (allowed)
        connection_allow(connection, &gateway->host->environment);
    else
        connection_deny(connection);
}

static void on_requested(void *owner, struct connection *connection)
{
    struct gateway *gateway = owner;
    const struct address *address = &connection->request.address;
    AUTO_FREE char *place = address_text(address);
    bool is_asked = false;
    for (const struct connection *other = gateway->connections; other; other = other->next)
        is_asked = is_asked || waits_for(other, place);
    if (!allows(gateway, address) &&
        (is_asked || (gateway->ask && gateway->ask(gateway->ask_data, place))))
        connection->awaits_answer = true;
    else
        answer(gateway, connection, allows(gateway, address));
}

static bool allows_ip(void *owner, const char *ip, int port)
{
    const struct gateway *gateway = owner;
    return rules_allow_ip(&gateway->policy->network_allow, ip, port) ||
           rules_allow_ip(&gateway->approved, ip, port);
}

static void remove_connection(void *owner, struct connection *connection)
{
    struct gateway *gateway = owner;
    struct connection **link = &gateway->connections;
    while (*link != connection)
        link = &(*link)->next;
    *link = connection->next;
    gateway->connection_count--;
    connection_free(connection);
}

static const struct connection_callbacks callbacks = {
    .requested = on_requested,
    .allows_ip = allows_ip,
    .refused = on_refused,
    .ended = remove_connection,
};

void gateway_answer(struct gateway *gateway, const char *place, bool allowed)
{
    if (allowed) {
        strings_add_once(&gateway->approved, place);
        log_grant(gateway->host, true, "sandbox_network_allow", place);
    }
    for (struct connection *connection = gateway->connections; connection;
         connection = connection->next) {
        if (waits_for(connection, place))
            answer(gateway, connection, allowed);
    }
}

static bool is_private(const struct boundary *boundary)
{
    const struct plan *plan = &boundary->plan;
    return boundary->state == BOUNDARY_OPEN && plan->policy.mode != SANDBOX_OFF &&
           !plan->policy.network && plan->layout == LAYOUT_MOUNTED;
}

/* A server may be in an older boundary, and "localhost" may have meant either family to it. */
static void dial_inside(const struct gateway *gateway, struct connection *connection)
{
    for (struct boundary *boundary = *gateway->boundaries; boundary; boundary = boundary->next) {
        bool serves = boundary->lane == LANE_COMMANDS && is_private(boundary);
        int v4 = serves ? inside_socket(boundary, AF_INET) : -1;
        int v6 = serves ? inside_socket(boundary, AF_INET6) : -1;
        if (v4 >= 0)
            dial_add(&connection->dial, "127.0.0.1", v4);
        if (v6 >= 0)
            dial_add(&connection->dial, "::1", v6);
    }
}

static void on_connection(void *data);

static void await_connection(void *data)
{
    struct listener *listener = data;
    watch_readable(&listener->watch, listener->gateway->loop, listener->fd, on_connection,
                   listener);
}

static void on_connection(void *data)
{
    struct listener *listener = data;
    struct gateway *gateway = listener->gateway;
    int client = gateway->connection_count < MAX_CONNECTIONS
                     ? socket_prepared(accept(listener->fd, NULL, NULL))
                     : -1;
    if (client < 0) {
        watch_timer(&listener->watch, gateway->loop, PAUSE_MS, await_connection, listener);
        return;
    }
    struct connection *connection =
        connection_new(gateway->loop, &callbacks, gateway, listener->kind, client, listener->port);
    connection->next = gateway->connections;
    gateway->connections = connection;
    gateway->connection_count++;
    if (listener->kind == CONNECTION_PROXIED) {
        connection_serve(connection);
        return;
    }
    if (listener->kind == CONNECTION_PUBLISHED) {
        dial_inside(gateway, connection);
    } else {
        dial_add(&connection->dial, "127.0.0.1", -1);
        dial_add(&connection->dial, "::1", -1);
    }
    connection_dial(connection);
}

static bool lists_port(const struct strings *ports, int port)
{
    AUTO_FREE char *text = xformat("%d", port);
    return strings_contain(ports, text);
}

static bool is_wanted(const struct policy *policy, enum connection_kind kind, int port)
{
    if (kind == CONNECTION_PROXIED)
        return policy->network_allow.count > 0;
    if (kind == CONNECTION_TO_HOST_PORT)
        return lists_port(&policy->port_allow, port);
    /* With the host's network, the server must be able to take the port itself. */
    return lists_port(&policy->port_publish, port) && policy->mode != SANDBOX_OFF &&
           !policy->network;
}

static const struct listener *open_listener(struct gateway *gateway, enum connection_kind kind,
                                            struct boundary *boundary, int port)
{
    for (const struct listener *listener = gateway->listeners; listener;
         listener = listener->next) {
        if (listener->kind == kind && listener->boundary == boundary &&
            (kind == CONNECTION_PROXIED || listener->port == port))
            return listener;
    }
    int fd = listen_on_localhost(
        boundary ? inside_socket(boundary, AF_INET) : socket(AF_INET, SOCK_STREAM, 0), &port);
    AUTO_FREE char *failure =
        fd >= 0 ? NULL
                : xformat("Port %d cannot be opened %s: %s.", port,
                          boundary ? "in the sandbox" : "on this machine", strerror(errno));
    struct listener *listener = xcalloc(1, sizeof(*listener));
    *listener = (struct listener){gateway->listeners, gateway, kind, boundary, port, .fd = fd};
    gateway->listeners = listener;
    if (failure)
        gateway->notice(gateway->notice_data, failure);
    else
        await_connection(listener);
    return listener;
}

/*
 * Returns the value for NO_PROXY, which the caller frees. A command reaches its own servers
 * directly, unless the user has listed the host's under that name.
 */
static char *direct_names(const struct policy *policy)
{
    static const char *const names[] = {"localhost", "127.0.0.1", "::1"};
    AUTO(strings) direct = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        bool listed = false;
        for (size_t j = 0; j < policy->network_allow.count; j++) {
            AUTO(address) address = {0};
            listed = listed || (address_parse(&address, policy->network_allow.items[j]) &&
                                text_equal(address.host, names[i]));
        }
        if (!listed)
            strings_add(&direct, names[i]);
    }
    return strings_join(&direct, ",");
}

static void serve_boundary(struct gateway *gateway, struct boundary *boundary)
{
    static const char *const proxy_names[] = {"http_proxy", "HTTP_PROXY", "https_proxy",
                                              "HTTPS_PROXY"};
    const struct policy *policy = gateway->policy;
    for (size_t i = 0; i < policy->port_allow.count; i++)
        open_listener(gateway, CONNECTION_TO_HOST_PORT, boundary,
                      address_parse_port(policy->port_allow.items[i]));
    strings_release(&boundary->variables);
    const struct listener *proxy = policy->network_allow.count
                                       ? open_listener(gateway, CONNECTION_PROXIED, boundary, 0)
                                       : NULL;
    if (!proxy || proxy->fd < 0)
        return;
    AUTO_FREE char *direct = direct_names(policy);
    for (size_t i = 0; i < COUNT_OF(proxy_names); i++)
        strings_format(&boundary->variables, "%s=http://127.0.0.1:%d", proxy_names[i], proxy->port);
    variables_set(&boundary->variables, "no_proxy", direct);
    variables_set(&boundary->variables, "NO_PROXY", direct);
    variables_set(&boundary->variables, "NODE_USE_ENV_PROXY", "1");
}

/*
 * Closes the listeners that are no longer wanted and those of `leaving`, or with `all` every one.
 */
static void close_listeners(struct gateway *gateway, const struct boundary *leaving, bool all)
{
    for (struct listener **link = &gateway->listeners; *link;) {
        struct listener *listener = *link;
        if (!all && is_wanted(gateway->policy, listener->kind, listener->port) &&
            (!leaving || listener->boundary != leaving)) {
            link = &listener->next;
            continue;
        }
        *link = listener->next;
        watch_stop(&listener->watch);
        fd_close(&listener->fd);
        free(listener);
    }
}

static bool is_revoked(const struct gateway *gateway, const struct connection *connection)
{
    if (!is_wanted(gateway->policy, connection->kind, connection->port))
        return true;
    bool is_under_way = connection->server >= 0 || connection->dial.count || connection->lookup.pid;
    return connection->kind == CONNECTION_PROXIED && is_under_way &&
           !allows(gateway, &connection->request.address);
}

void gateway_update(struct gateway *gateway)
{
    const struct policy *policy = gateway->policy;
    close_listeners(gateway, NULL, false);
    for (struct connection *connection = gateway->connections, *next = NULL; connection;
         connection = next) {
        next = connection->next;
        if (is_revoked(gateway, connection))
            remove_connection(gateway, connection);
    }
    for (struct boundary *boundary = *gateway->boundaries; boundary; boundary = boundary->next) {
        if (!is_private(boundary))
            continue;
        serve_boundary(gateway, boundary);
        for (size_t i = 0; i < policy->port_publish.count; i++) {
            int port = address_parse_port(policy->port_publish.items[i]);
            if (is_wanted(policy, CONNECTION_PUBLISHED, port))
                open_listener(gateway, CONNECTION_PUBLISHED, NULL, port);
        }
    }
}

void gateway_leave(struct gateway *gateway, const struct boundary *boundary)
{
    close_listeners(gateway, boundary, false);
}

void gateway_release(struct gateway *gateway)
{
    close_listeners(gateway, NULL, true);
    while (gateway->connections)
        remove_connection(gateway, gateway->connections);
    strings_release(&gateway->approved);
    strings_release(&gateway->refusals);
    strings_release(&gateway->announced);
}
