#include "sandbox/network/gateway.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "sandbox/network/inside.h"
#include "sandbox/network/proxy_variables.h"
#include "sandbox/network/rules.h"
#include "sandbox/plan/edit.h"
#include "sandbox/report/log.h"

enum {
    /* At two descriptors each, this many stay below the usual limit. More need it raised. */
    USUAL_CONNECTIONS = 256,
    MAX_CONNECTIONS = 1024,
    RAISED_DESCRIPTORS = 4096,
    PAUSE_MS = 50,
    /* While several boundaries are open, their servers are listed this often. */
    MIRROR_MS = 500,
    /* The lists of refusals are bounded, since a command can ask for any number of names. */
    MAX_REMEMBERED = 32,
};

/* A listening socket. One that could not be opened stays listed, so that it is not tried again. */
struct listener {
    struct listener *next;
    struct gateway *gateway;
    enum connection_kind kind;
    /* The boundary where it listens, or NULL for the host. */
    struct boundary *boundary;
    struct address address;
    int fd;
    struct watch watch;
    /* A mirror leads to the same address in this boundary. */
    const struct boundary *source;
    /* The proxy's name server, which is -1 unless connections are redirected to the proxy. */
    int names_fd;
    struct watch queries;
};

static void announce(struct gateway *gateway, const char *text)
{
    if (gateway->refusals.count < MAX_REMEMBERED)
        strings_add_once(&gateway->refusals, text);
    if (strings_contain(&gateway->announced, text) || gateway->announced.count == MAX_REMEMBERED)
        return;
    strings_add(&gateway->announced, text);
    gateway->notice(gateway->notice_data, text);
}

static void on_refused(void *owner, const struct address *address, const char *why)
{
    struct gateway *gateway = owner;
    AUTO_FREE char *text = xformat("The sandbox refused a connection: %s.", why);
    log_refused_host(gateway->host, address);
    announce(gateway, text);
}

static void on_unreachable(void *owner, const struct address *address, const char *why)
{
    AUTO_FREE char *place = address_text(address);
    AUTO_FREE char *text = xformat("%s is allowed, but dgc did not reach it: %s.", place, why);
    announce(owner, text);
}

/* A redirected program has an address only: a placeholder, or one from /etc/hosts. */
static void restore_name(const struct gateway *gateway, struct address *address)
{
    const char *name = names_find(&gateway->names, address->host);
    if (name) {
        replace_text(&address->host, xstrdup(name));
        return;
    }
    if (address_is_loopback(address) || admission_allows(&gateway->admission, address))
        return;
    AUTO(buffer) hosts = {0};
    AUTO(strings) found = {0};
    file_read("/etc/hosts", MIB, &hosts, NULL);
    names_find_in_hosts(buffer_text(&hosts), address->host, &found);
    for (size_t i = 0; i < found.count; i++) {
        if (admission_allows(&gateway->admission, &(struct address){found.items[i], address->port}))
            replace_text(&address->host, xstrdup(found.items[i]));
    }
}

static void dial_boundary(struct connection *connection, const struct boundary *boundary,
                          const char *ip)
{
    int fd = inside_socket(boundary, ip_family(ip));
    if (fd >= 0)
        dial_add(&connection->dial, ip, fd);
}

static bool serves_usual_loopback(const struct boundary *boundary, int port)
{
    AUTO(strings) places = {0};
    AUTO_FREE char *v4 = xformat("127.0.0.1:%d", port);
    AUTO_FREE char *v6 = xformat("[::1]:%d", port);
    inside_list_servers(boundary, &places);
    return strings_contain(&places, v4) || strings_contain(&places, v6);
}

/*
 * NO_PROXY cannot name every address of a command's own server, and lacks a usual one of which a
 * port is listed. A usual one means the host's, unless there is a server inside.
 */
static bool is_for_own_server(const struct gateway *gateway, const struct connection *connection)
{
    const struct address *address = &connection->request.address;
    if (!connection->origin || admission_allows(&gateway->admission, address))
        return false;
    return address_is_localhost(address) ? serves_usual_loopback(connection->origin, address->port)
                                         : address_is_loopback(address);
}

static void on_requested(void *owner, struct connection *connection)
{
    struct gateway *gateway = owner;
    struct address *address = &connection->request.address;
    restore_name(gateway, address);
    if (!is_for_own_server(gateway, connection)) {
        admission_decide(&gateway->admission, connection);
        return;
    }
    connection->port = address->port;
    if (text_equal(address->host, "localhost")) {
        dial_boundary(connection, connection->origin, "127.0.0.1");
        dial_boundary(connection, connection->origin, "::1");
    } else {
        dial_boundary(connection, connection->origin, address->host);
    }
    connection_dial(connection);
}

static bool allows_ip(void *owner, const char *ip, int port)
{
    const struct gateway *gateway = owner;
    return admission_allows_ip(&gateway->admission, ip, port);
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
    .unreachable = on_unreachable,
    .ended = remove_connection,
};

static bool is_private(const struct boundary *boundary)
{
    return boundary->state == BOUNDARY_OPEN && plan_has_proxy(&boundary->plan);
}

static bool may_hold_servers(const struct boundary *boundary)
{
    return boundary->lane == LANE_COMMANDS && is_private(boundary);
}

/* A server may be in an older boundary, and "localhost" may have meant either family to it. */
static void add_targets(const struct listener *listener, struct connection *connection)
{
    if (listener->kind == CONNECTION_MIRRORED) {
        dial_boundary(connection, listener->source, listener->address.host);
    } else if (listener->kind == CONNECTION_TO_HOST_PORT) {
        dial_add(&connection->dial, "127.0.0.1", -1);
        dial_add(&connection->dial, "::1", -1);
    } else {
        for (const struct boundary *boundary = *listener->gateway->boundaries; boundary;
             boundary = boundary->next) {
            if (!may_hold_servers(boundary))
                continue;
            dial_boundary(connection, boundary, "127.0.0.1");
            dial_boundary(connection, boundary, "::1");
        }
    }
}

static void on_connection(void *data);

static void await_connection(void *data)
{
    struct listener *listener = data;
    watch_readable(&listener->watch, listener->gateway->loop, listener->fd, on_connection,
                   listener);
}

/* Later commands inherit the limit on descriptors, so it is raised only when it has to be. */
static bool make_room(const struct gateway *gateway)
{
    struct rlimit limit;
    if (gateway->connection_count < USUAL_CONNECTIONS)
        return true;
    if (gateway->connection_count >= MAX_CONNECTIONS || getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return false;
    return limit.rlim_cur >= RAISED_DESCRIPTORS ||
           setrlimit(RLIMIT_NOFILE, &(struct rlimit){RAISED_DESCRIPTORS, limit.rlim_max}) == 0;
}

/* A redirected program cannot wait for room: while its call is held, it closes no connection. */
static void turn_away(const struct listener *proxy)
{
    AUTO_CLOSE int client = accept(proxy->fd, NULL, NULL);
    AUTO_FREE char *text = xformat("The sandbox refused a connection: %zu are open, which is the "
                                   "most that dgc passes on. Open fewer at a time.",
                                   proxy->gateway->connection_count);
    announce(proxy->gateway, text);
}

static void on_connection(void *data)
{
    struct listener *listener = data;
    struct gateway *gateway = listener->gateway;
    bool has_room = make_room(gateway);
    if (!has_room && listener->kind == CONNECTION_PROXIED)
        turn_away(listener);
    int client = has_room ? socket_prepared(accept(listener->fd, NULL, NULL)) : -1;
    if (client < 0) {
        watch_timer(&listener->watch, gateway->loop, PAUSE_MS, await_connection, listener);
        return;
    }
    struct connection *connection = connection_new(gateway->loop, &callbacks, gateway,
                                                   listener->kind, client, listener->address.port);
    connection->origin = listener->boundary;
    connection->next = gateway->connections;
    gateway->connections = connection;
    gateway->connection_count++;
    if (listener->kind == CONNECTION_PROXIED) {
        connection_serve(connection);
        return;
    }
    add_targets(listener, connection);
    connection_dial(connection);
}

static void on_query(void *data)
{
    const struct listener *proxy = data;
    unsigned char query[NAMES_MAX_QUERY];
    struct sockaddr_storage client;
    socklen_t size = sizeof(client);
    struct utsname system;
    ssize_t length =
        recvfrom(proxy->names_fd, query, sizeof(query), 0, (struct sockaddr *)&client, &size);
    if (length < 0 || uname(&system) < 0)
        return;
    AUTO(buffer) answer = {0};
    names_answer(&proxy->gateway->names, system.nodename, query, (size_t)length, &answer);
    if (answer.length)
        sendto(proxy->names_fd, answer.data, answer.length, 0, (struct sockaddr *)&client, size);
}

/* Adds a listener, whose `fd` is -1 with errno if it could not be opened. Copies `ip`. */
static struct listener *add_listener(struct gateway *gateway, enum connection_kind kind,
                                     struct boundary *boundary, const char *ip, int port)
{
    struct listener *listener = xcalloc(1, sizeof(*listener));
    *listener = (struct listener){gateway->listeners,  gateway,       kind, boundary,
                                  {xstrdup(ip), port}, .names_fd = -1};
    gateway->listeners = listener;
    int family = ip_family(ip);
    listener->fd =
        listen_at(boundary ? inside_socket(boundary, family) : socket(family, SOCK_STREAM, 0),
                  &listener->address);
    if (listener->fd >= 0)
        await_connection(listener);
    return listener;
}

static void remove_listener(struct listener *listener)
{
    struct listener **link = &listener->gateway->listeners;
    while (*link != listener)
        link = &(*link)->next;
    *link = listener->next;
    watch_stop(&listener->watch);
    watch_stop(&listener->queries);
    fd_close(&listener->fd);
    fd_close(&listener->names_fd);
    address_release(&listener->address);
    free(listener);
}

/* A `port` of 0 stands for any. */
static struct listener *find_listener(const struct gateway *gateway, enum connection_kind kind,
                                      const struct boundary *boundary, int port)
{
    struct listener *listener = gateway->listeners;
    while (listener && !(listener->kind == kind && listener->boundary == boundary &&
                         (!port || listener->address.port == port)))
        listener = listener->next;
    return listener;
}

static struct listener *open_port(struct gateway *gateway, enum connection_kind kind,
                                  struct boundary *boundary, int port)
{
    struct listener *listener = find_listener(gateway, kind, boundary, port);
    if (listener)
        return listener;
    listener = add_listener(gateway, kind, boundary, "127.0.0.1", port);
    if (listener->fd < 0) {
        AUTO_FREE char *failure =
            xformat("Port %d cannot be opened %s: %s.", port,
                    boundary ? "in the sandbox" : "on this machine", strerror(errno));
        gateway->notice(gateway->notice_data, failure);
    }
    return listener;
}

/* Where dgc may not take the redirector's ports, any port serves programs that heed variables. */
static const struct listener *open_proxy(struct gateway *gateway, struct boundary *boundary)
{
    struct listener *proxy = find_listener(gateway, CONNECTION_PROXIED, boundary, 0);
    if (proxy)
        return proxy;
    proxy = add_listener(gateway, CONNECTION_PROXIED, boundary, "127.0.0.1", PROTOCOL_PROXY_PORT);
    if (proxy->fd < 0) {
        remove_listener(proxy);
        return open_port(gateway, CONNECTION_PROXIED, boundary, 0);
    }
    proxy->names_fd = bind_at(inside_datagram_socket(boundary),
                              &(struct address){proxy->address.host, PROTOCOL_DNS_PORT});
    if (proxy->names_fd >= 0 && inside_redirect(boundary))
        watch_readable(&proxy->queries, gateway->loop, proxy->names_fd, on_query, proxy);
    else
        fd_close(&proxy->names_fd);
    return proxy;
}

static void serve_boundary(struct gateway *gateway, struct boundary *boundary)
{
    const struct policy *policy = gateway->policy;
    for (size_t i = 0; i < policy->port_allow.count; i++)
        open_port(gateway, CONNECTION_TO_HOST_PORT, boundary,
                  address_parse_port(policy->port_allow.items[i]));
    strings_release(&boundary->variables);
    const struct listener *proxy = open_proxy(gateway, boundary);
    /* The variables change how programs behave, so they are set only where they are of use. */
    if (proxy->fd >= 0 && (policy->network_allow.count || proxy->names_fd < 0))
        proxy_variables_set(&boundary->variables, policy, proxy->address.port);
}

/* Returns dgc's own listener at `place` in `boundary`, or NULL. */
static struct listener *listener_at(const struct gateway *gateway, const struct boundary *boundary,
                                    const char *place)
{
    struct listener *listener = gateway->listeners;
    while (listener &&
           !(listener->boundary == boundary && address_matches(&listener->address, place)))
        listener = listener->next;
    return listener;
}

static void add_mirror(struct gateway *gateway, const struct boundary *source,
                       struct boundary *boundary, const char *place)
{
    AUTO(address) address = {0};
    if (listener_at(gateway, boundary, place) || !address_parse(&address, place) ||
        !address_is_loopback(&address))
        return;
    struct listener *mirror =
        add_listener(gateway, CONNECTION_MIRRORED, boundary, address.host, address.port);
    mirror->source = source;
    /* A server there has the port, and may give it up later. */
    if (mirror->fd < 0)
        remove_listener(mirror);
}

static bool stays_mirrored(const struct listener *mirror, const struct strings *places)
{
    const struct policy *policy = mirror->gateway->policy;
    return rules_list_host(places, &mirror->address) && (mirror->boundary || policy->network);
}

/* Once the network is on, the other boundary's localhost is the host's. */
static void mirror_servers(struct gateway *gateway, const struct boundary *source)
{
    AUTO(strings) places = {0};
    inside_list_servers(source, &places);
    for (size_t i = places.count; i-- > 0;) {
        if (listener_at(gateway, source, places.items[i]))
            strings_remove(&places, i);
    }
    for (struct listener *listener = gateway->listeners, *next = NULL; listener; listener = next) {
        next = listener->next;
        if (listener->source == source && !stays_mirrored(listener, &places))
            remove_listener(listener);
    }
    for (struct boundary *other = *gateway->boundaries; other; other = other->next) {
        bool is_on_host = other->lane == LANE_COMMANDS && gateway->policy->network;
        for (size_t i = 0; other != source && i < places.count; i++) {
            if (may_hold_servers(other))
                add_mirror(gateway, source, other, places.items[i]);
            else if (is_on_host)
                add_mirror(gateway, source, NULL, places.items[i]);
        }
    }
}

/* A grant opens a new boundary with a network of its own, while jobs go on in the old one. */
static void update_mirrors(void *data)
{
    struct gateway *gateway = data;
    size_t count = 0;
    for (const struct boundary *boundary = *gateway->boundaries; boundary;
         boundary = boundary->next)
        count += boundary->lane == LANE_COMMANDS;
    for (const struct boundary *boundary = *gateway->boundaries; boundary;
         boundary = boundary->next) {
        bool is_mirrored = count > 1 || find_listener(gateway, CONNECTION_MIRRORED, NULL, 0);
        if (!is_mirrored || !may_hold_servers(boundary))
            continue;
        mirror_servers(gateway, boundary);
        watch_timer(&gateway->mirroring, gateway->loop, MIRROR_MS, update_mirrors, gateway);
    }
}

static bool is_wanted(const struct policy *policy, enum connection_kind kind, int port)
{
    AUTO_FREE char *number = xformat("%d", port);
    if (kind == CONNECTION_TO_HOST_PORT)
        return strings_contain(&policy->port_allow, number);
    /* With the host's network, the server must be able to take the port itself. */
    if (kind == CONNECTION_PUBLISHED)
        return strings_contain(&policy->port_publish, number) && policy->mode != SANDBOX_OFF &&
               !policy->network;
    return true;
}

static void close_unwanted(struct gateway *gateway)
{
    for (struct listener *listener = gateway->listeners, *next = NULL; listener; listener = next) {
        next = listener->next;
        if (!is_wanted(gateway->policy, listener->kind, listener->address.port))
            remove_listener(listener);
    }
    for (struct connection *connection = gateway->connections, *next = NULL; connection;
         connection = next) {
        next = connection->next;
        if (!is_wanted(gateway->policy, connection->kind, connection->port))
            remove_connection(gateway, connection);
    }
}

void gateway_update(struct gateway *gateway)
{
    const struct policy *policy = gateway->policy;
    close_unwanted(gateway);
    for (struct boundary *boundary = *gateway->boundaries; boundary; boundary = boundary->next) {
        if (!is_private(boundary))
            continue;
        serve_boundary(gateway, boundary);
        for (size_t i = 0; i < policy->port_publish.count; i++) {
            int port = address_parse_port(policy->port_publish.items[i]);
            if (is_wanted(policy, CONNECTION_PUBLISHED, port))
                open_port(gateway, CONNECTION_PUBLISHED, NULL, port);
        }
    }
    update_mirrors(gateway);
}

void gateway_revoke(struct gateway *gateway)
{
    admission_revoke(&gateway->admission);
    for (struct connection *connection = gateway->connections, *next = NULL; connection;
         connection = next) {
        next = connection->next;
        bool is_under_way =
            connection->server >= 0 || connection->dial.count || connection->lookup.pid;
        if (connection->kind == CONNECTION_PROXIED && is_under_way &&
            !is_for_own_server(gateway, connection) &&
            !admission_allows(&gateway->admission, &connection->request.address))
            remove_connection(gateway, connection);
    }
}

void gateway_leave(struct gateway *gateway, const struct boundary *boundary)
{
    for (struct listener *listener = gateway->listeners, *next = NULL; listener; listener = next) {
        next = listener->next;
        if (listener->boundary == boundary || listener->source == boundary)
            remove_listener(listener);
    }
    for (struct connection *connection = gateway->connections; connection;
         connection = connection->next) {
        if (connection->origin == boundary)
            connection->origin = NULL;
    }
}

void gateway_release(struct gateway *gateway)
{
    for (struct listener *listener = gateway->listeners, *next = NULL; listener; listener = next) {
        next = listener->next;
        remove_listener(listener);
    }
    while (gateway->connections)
        remove_connection(gateway, gateway->connections);
    watch_stop(&gateway->mirroring);
    admission_release(&gateway->admission);
    names_release(&gateway->names);
    strings_release(&gateway->refusals);
    strings_release(&gateway->announced);
}
