#include "sandbox/network/connection.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/file.h"
#include "sandbox/network/lookup.h"
#include "sandbox/network/rules.h"
#include "sandbox/supervisor/protocol.h"

#define MAX_HEAD (64 * KIB)

enum {
    HEAD_MS = 60000,
    LINGER_MS = 2000,
};

void connection_free(struct connection *connection)
{
    watch_stop(&connection->reading);
    watch_stop(&connection->deadline);
    tunnel_release(&connection->tunnel);
    dial_release(&connection->dial);
    worker_release(&connection->lookup);
    upstream_release(&connection->upstream);
    proxy_request_release(&connection->request);
    buffer_release(&connection->received);
    fd_close(&connection->client);
    fd_close(&connection->server);
    free(connection);
}

static void end(void *data)
{
    struct connection *connection = data;
    connection->callbacks->ended(connection->owner, connection);
}

struct connection *connection_new(struct loop *loop, const struct connection_callbacks *callbacks,
                                  void *owner, enum connection_kind kind, int client, int port)
{
    struct connection *connection = xcalloc(1, sizeof(*connection));
    *connection = (struct connection){
        .loop = loop,
        .callbacks = callbacks,
        .owner = owner,
        .kind = kind,
        .port = port,
        .client = client,
        .server = -1,
        .error_number = ENETUNREACH,
        .tunnel = {.outward.allowance = TUNNEL_UNLIMITED, .inward.allowance = TUNNEL_UNLIMITED}};
    return connection;
}

/* Appends what has arrived. Returns false at the end of the stream, or on an error. */
static bool read_some(int fd, struct buffer *into)
{
    ssize_t got = read(fd, buffer_reserve(into, 16 * KIB), 16 * KIB);
    if (got > 0)
        buffer_resize(into, into->length + (size_t)got);
    return got > 0 || (got < 0 && (errno == EAGAIN || errno == EINTR));
}

static void drain(void *data)
{
    struct connection *connection = data;
    buffer_resize(&connection->received, 0);
    if (!read_some(connection->client, &connection->received))
        end(connection);
}

/*
 * Sends an error, and then drains the client for a while. Closing with a body unread would reset
 * the connection before the client had read the answer.
 */
static void send_error(struct connection *connection, const char *status, const char *why)
{
    struct loop *loop = connection->loop;
    AUTO_FREE char *body = xformat("dgc: %s\n", why);
    AUTO_FREE char *answer =
        xformat("HTTP/1.1 %s\r\n" PROTOCOL_ERRNO_HEADER "%d\r\n"
                "Content-Type: text/plain\r\nContent-Length: %zu\r\nConnection: close\r\n\r\n%s",
                status, connection->error_number, strlen(body), body);
    send(connection->client, answer, strlen(answer), 0);
    shutdown(connection->client, SHUT_WR);
    watch_readable(&connection->reading, loop, connection->client, drain, connection);
    watch_timer(&connection->deadline, loop, LINGER_MS, end, connection);
}

static void refuse(struct connection *connection, const char *why)
{
    connection->callbacks->refused(connection->owner, &connection->request.address, why);
    /* Most clients show only the status line. */
    send_error(connection, "403 Blocked by dgc, see /sandbox network allow", why);
}

static void fail(struct connection *connection, const char *why)
{
    connection->callbacks->unreachable(connection->owner, &connection->request.address, why);
    connection->error_number = EHOSTUNREACH;
    send_error(connection, "502 Bad Gateway", why);
}

static void relay(struct connection *connection)
{
    watch_stop(&connection->reading);
    watch_stop(&connection->deadline);
    tunnel_start(&connection->tunnel, connection->loop, connection->client, connection->server, end,
                 connection);
}

static void open_tunnel(struct connection *connection)
{
    buffer_add_text(&connection->tunnel.inward.pending,
                    "HTTP/1.1 200 Connection established\r\n\r\n");
    buffer_add(&connection->tunnel.inward.pending, buffer_text(&connection->received),
               connection->received.length);
    relay(connection);
}

/*
 * The client is not read until the upstream proxy has agreed to the tunnel, since that proxy would
 * take the client's bytes for another request.
 */
static void on_upstream_answer(void *data)
{
    struct connection *connection = data;
    bool open = read_some(connection->server, &connection->received);
    size_t length = proxy_head_length(&connection->received);
    if (!length && open && connection->received.length < MAX_HEAD)
        return;
    const char *status = strchr(buffer_text(&connection->received), ' ');
    if (length && status && status[1] == '2') {
        buffer_drop_front(&connection->received, length);
        open_tunnel(connection);
        return;
    }
    AUTO_FREE char *why = xformat("the user's own proxy answered with status %ld",
                                  status ? strtol(status, NULL, 10) : 0);
    fail(connection, why);
}

static void send_request(struct connection *connection)
{
    const struct proxy_request *request = &connection->request;
    struct tunnel_half *outward = &connection->tunnel.outward;
    struct loop *loop = connection->loop;
    AUTO(buffer) early = connection->received;
    connection->received = (struct buffer){0};
    if (request->path) {
        /* Only this body is passed on, since a second request would not have been checked. */
        if (!request->chunked) {
            buffer_resize(&early, early.length < request->body_length
                                      ? early.length
                                      : (size_t)request->body_length);
            outward->allowance = request->body_length - early.length;
        }
        proxy_request_write(request, connection->upstream.headers, &outward->pending);
    }
    buffer_add(&outward->pending, buffer_text(&early), early.length);
    if (request->path) {
        relay(connection);
    } else if (!connection->upstream.headers) {
        open_tunnel(connection);
    } else {
        AUTO(buffer) head = {0};
        proxy_request_write(request, connection->upstream.headers, &head);
        send(connection->server, head.data, head.length, 0);
        watch_readable(&connection->reading, loop, connection->server, on_upstream_answer,
                       connection);
        watch_timer(&connection->deadline, loop, HEAD_MS, end, connection);
    }
}

static void on_dialled(void *data, int fd)
{
    struct connection *connection = data;
    AUTO_FREE char *why = xformat("cannot connect: %s", strerror(connection->dial.error_number));
    connection->error_number = connection->dial.error_number;
    connection->server = fd;
    dial_release(&connection->dial);
    if (connection->kind == CONNECTION_PROXIED && fd < 0)
        send_error(connection, "502 Bad Gateway", why);
    else if (connection->kind == CONNECTION_PROXIED)
        send_request(connection);
    else if (fd < 0)
        end(connection);
    else
        relay(connection);
}

void connection_dial(struct connection *connection)
{
    dial_start(&connection->dial, connection->loop, connection->port, on_dialled, connection);
}

static json_t *look_up(void *data, struct error *error)
{
    const struct connection *connection = data;
    (void)error;
    return lookup_run(&connection->request.address, &connection->upstream);
}

static void after_lookup(void *data, json_t *found, const char *failure)
{
    struct connection *connection = data;
    const struct address *address = &connection->request.address;
    bool chains = connection->upstream.headers != NULL;
    AUTO(lookup_choice) choice = {0};
    lookup_choose(&choice, found, address, &connection->upstream, connection->callbacks->allows_ip,
                  connection->owner);
    if (choice.refused.count) {
        AUTO_FREE char *why = xformat("%s leads to %s, an address of this machine or its link, "
                                      "which needs a /sandbox network allow of its own",
                                      address->host, choice.refused.items[0]);
        refuse(connection, why);
    } else if (!choice.usable.count) {
        AUTO_FREE char *why =
            xformat("cannot look up %s", chains ? "the user's own proxy" : address->host);
        fail(connection, failure ? failure : why);
    } else {
        for (size_t i = 0; i < choice.usable.count; i++)
            dial_add(&connection->dial, choice.usable.items[i], -1);
        connection->port = chains ? connection->upstream.address.port : address->port;
        connection_dial(connection);
    }
}

void connection_deny(struct connection *connection)
{
    AUTO_FREE char *why = rules_explain_unlisted(&connection->request.address);
    refuse(connection, why);
}

void connection_allow(struct connection *connection, const struct strings *environment)
{
    const struct proxy_request *request = &connection->request;
    AUTO(error) error = {0};
    if (!upstream_find(&connection->upstream, environment, &request->address, !request->path,
                       &error))
        fail(connection, error.message);
    else if (connection->upstream.headers && request->path && request->chunked)
        send_error(connection, "411 Length Required",
                   "a body for the user's own proxy needs a Content-Length");
    else
        worker_start(&connection->lookup, connection->loop, look_up, after_lookup, connection);
}

static void on_request(void *data)
{
    struct connection *connection = data;
    bool open = read_some(connection->client, &connection->received);
    size_t length = proxy_head_length(&connection->received);
    AUTO(error) error = {0};
    if (!length && !open) {
        end(connection);
    } else if (!length) {
        if (connection->received.length > MAX_HEAD)
            send_error(connection, "431 Request Header Fields Too Large",
                       "the head is over 64 KiB");
    } else if (!proxy_request_parse(&connection->request, connection->received.data, length,
                                    &error)) {
        send_error(connection, "400 Bad Request", error.message);
    } else {
        buffer_drop_front(&connection->received, length);
        watch_stop(&connection->reading);
        watch_stop(&connection->deadline);
        connection->callbacks->requested(connection->owner, connection);
    }
}

void connection_serve(struct connection *connection)
{
    struct loop *loop = connection->loop;
    watch_readable(&connection->reading, loop, connection->client, on_request, connection);
    watch_timer(&connection->deadline, loop, HEAD_MS, end, connection);
}

bool connection_is_abandoned(const struct connection *connection)
{
    ssize_t got = recv(connection->client, &(char){0}, 1, MSG_PEEK);
    return got == 0 || (got < 0 && errno != EAGAIN);
}
