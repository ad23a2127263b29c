#include "sandbox/backends/kubernetes/bridge.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#include "base/base64.h"
#include "base/file.h"
#include "base/random.h"
#include "base/text.h"
#include "sandbox/backends/kubernetes/kubectl.h"
#include "sandbox/backends/kubernetes/local_socket.h"
#include "sandbox/backends/kubernetes/rpc.h"
#include "sandbox/backends/kubernetes/websocket.h"

enum {
    /* A bridge keeps trying for this long, so that the driver can start kubectl again. */
    RETRY_MS = 10000,
    RETRY_PAUSE_MS = 200,
    /* This is shorter than the wait for a command to start, so that the cause is known by then. */
    ANSWER_S = 20,
    /* Load balancers drop a connection that stays silent, as that of a quiet command would. */
    KEEPALIVE_MS = 10000,
    CHUNK = 32 << 10,
    MAX_HEAD = 64 << 10,
    MAX_BODY = 8 << 20,
    HTTP_SWITCHING = 101,
    HTTP_OK = 200,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
};

static const char route_fix[] =
    "Fix: the API server, and any gateway before it, must take WebSockets. Behind a proxy, a "
    "gateway must also take requests whose Host is 127.0.0.1, or be exempt in NO_PROXY.";

/* Returns false at the end of the input. */
static bool read_more(int fd, struct buffer *into)
{
    ssize_t got = read(fd, buffer_reserve(into, CHUNK), CHUNK);
    buffer_resize(into, into->length + (got > 0 ? (size_t)got : 0));
    return got > 0;
}

/* Sends a request, and returns the connection after the head of its answer, or -1. */
static int ask(const struct bridge *bridge, const char *request, long *status, struct error *error)
{
    const struct timeval limit = {.tv_sec = ANSWER_S};
    AUTO_CLOSE int fd = local_socket_connect(bridge->proxy);
    AUTO(buffer) head = {0};
    bool going = fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof(limit)) == 0 &&
                 fd_write_all(fd, request, strlen(request));
    while (going && (head.length < 4 || strcmp(head.data + head.length - 4, "\r\n\r\n") != 0)) {
        char byte = 0;
        going = head.length < MAX_HEAD && read(fd, &byte, 1) == 1;
        buffer_add_char(&head, byte);
    }
    if (!going) {
        error_set(error, "kubectl proxy gave no answer");
        return -1;
    }
    *status = strtol(head.data + strcspn(head.data, " "), NULL, 10);
    return take_fd(&fd);
}

static const char *fix_for(long status)
{
    if (status == HTTP_FORBIDDEN)
        return "Fix: you need the rights `get` and `create` on pods/portforward.";
    return status == HTTP_NOT_FOUND ? "Fix: see in `kubectl get events` why the pod has gone."
                                    : route_fix;
}

/* The connection stays open after a refusal, so only what comes at once is quoted. */
static void explain_refusal(int fd, long status, struct error *error)
{
    AUTO(buffer) body = {0};
    if (poll(&(struct pollfd){fd, POLLIN, 0}, 1, RETRY_PAUSE_MS) > 0)
        read_more(fd, &body);
    AUTO_JSON json_t *object = json_loads(buffer_text(&body), JSON_DISABLE_EOF_CHECK, NULL);
    const char *message = json_get_text(object, "message");
    AUTO_FREE char *cause =
        message ? rpc_safe_text(message, strlen(message)) : rpc_safe_text(body.data, body.length);
    /* An answer without the API's own message is a gateway's. */
    error_set(error, "the port-forward was refused with HTTP %ld (%s).\n%s", status, cause,
              message ? fix_for(status) : route_fix);
}

static int upgrade(const struct bridge *bridge, long *status, struct error *error)
{
    AUTO_FREE char *nonce = random_hex(8);
    AUTO(buffer) request = {0};
    buffer_format(&request,
                  "GET %s/portforward?ports=9090 HTTP/1.1\r\nHost: localhost\r\n"
                  "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
                  "Sec-WebSocket-Protocol: v4.channel.k8s.io\r\nSec-WebSocket-Key: ",
                  bridge->resource);
    base64_encode(&request, &(struct buffer){nonce, strlen(nonce), 0});
    buffer_add_text(&request, "\r\n\r\n");
    AUTO_CLOSE int fd = ask(bridge, request.data, status, error);
    if (fd >= 0 && *status == HTTP_SWITCHING)
        return take_fd(&fd);
    if (fd < 0)
        error_set(error, "the port-forward got no answer.\n%s", route_fix);
    else
        explain_refusal(fd, *status, error);
    return -1;
}

/*
 * An evicted pod comes back empty under its old name, which would look like deleted files. A UID
 * never returns, so a pod that has it now also had it when the connection was made.
 */
static bool check_identity(const struct bridge *bridge, struct error *error)
{
    AUTO_FREE char *request =
        xformat("GET %s HTTP/1.0\r\nHost: localhost\r\n\r\n", bridge->resource);
    AUTO(buffer) body = {0};
    long status = 0;
    AUTO_CLOSE int fd = ask(bridge, request, &status, error);
    if (fd < 0)
        return false;
    while (body.length < MAX_BODY && read_more(fd, &body))
        continue;
    AUTO_JSON json_t *pod = json_loads(buffer_text(&body), 0, NULL);
    return (status == HTTP_OK && text_equal(kubectl_text(pod, "metadata.uid"), bridge->uid)) ||
           error_set(error, "the pod is not the one that was claimed (HTTP %ld)", status);
}

static void report(const struct bridge *bridge, const char *trouble)
{
    if (trouble)
        fd_write_all(bridge->troubles, trouble, strlen(trouble) + 1);
}

/* Nothing of the client's has been sent yet, so trying again cannot do anything twice. */
static int reach_pod(const struct bridge *bridge)
{
    int64_t deadline = clock_ms() + RETRY_MS;
    for (;;) {
        AUTO(error) error = {0};
        long status = 0;
        AUTO_CLOSE int server = upgrade(bridge, &status, &error);
        if (server >= 0 && check_identity(bridge, &error))
            return take_fd(&server);
        report(bridge, error.message);
        if (status == HTTP_FORBIDDEN || clock_ms() >= deadline)
            return -1;
        poll(NULL, 0, RETRY_PAUSE_MS);
    }
}

/* Returns false if the reader has gone. */
static bool write_some(int fd, struct buffer *pending)
{
    ssize_t sent = write(fd, pending->data, pending->length);
    if (sent > 0)
        buffer_drop_front(pending, (size_t)sent);
    return sent >= 0 || errno == EAGAIN;
}

/* Each side is read only once the other has taken all that is meant for it. */
static short events_for(const struct buffer *from_it, const struct buffer *to_it)
{
    return (short)((from_it->length ? 0 : POLLIN) | (to_it->length ? POLLOUT : 0));
}

/* Moves what can be moved. Returns false once either side has ended. */
static bool exchange(struct websocket *websocket, int client, int server, struct error *error)
{
    struct pollfd fds[] = {{client, events_for(&websocket->for_server, &websocket->for_client), 0},
                           {server, events_for(&websocket->for_client, &websocket->for_server), 0}};
    if (poll(fds, COUNT_OF(fds), KEEPALIVE_MS) == 0 && !websocket->for_server.length)
        websocket_send(websocket, NULL, 0);
    if (fds[0].revents & ~POLLOUT) {
        AUTO(buffer) bytes = {0};
        if (!read_more(client, &bytes))
            return false;
        websocket_send(websocket, bytes.data, bytes.length);
    }
    if ((fds[1].revents & ~POLLOUT) &&
        !(read_more(server, &websocket->received) && websocket_receive(websocket, error)))
        return false;
    /* A server that no longer reads may still have sent the end of its answer. */
    if (websocket->for_server.length && !write_some(server, &websocket->for_server))
        buffer_release(&websocket->for_server);
    return (!websocket->for_client.length || write_some(client, &websocket->for_client)) &&
           !websocket->is_closed && !websocket->errors.length;
}

void bridge_run(const struct bridge *bridge)
{
    /* A client that only shows that the pod is in use sends nothing. */
    char first = 0;
    if (recv(bridge->client, &first, 1, MSG_PEEK) != 1)
        return;
    AUTO_CLOSE int server = reach_pod(bridge);
    if (server < 0)
        return;
    AUTO(websocket) websocket = {0};
    AUTO(error) error = {0};
    fd_set_nonblocking(bridge->client);
    fd_set_nonblocking(server);
    while (exchange(&websocket, bridge->client, server, &error))
        continue;
    AUTO_FREE char *refusal = rpc_safe_text(websocket.errors.data, websocket.errors.length);
    if (*refusal)
        error_set(&error, "%s.\n" BRIDGE_SANDBOXD_FIX, refusal);
    report(bridge, error.message);
    fd_write_all(bridge->client, buffer_text(&websocket.for_client), websocket.for_client.length);
}
