#include "agent/mcp/over_http.h"

#include <stdlib.h>

#include "agent/http/event_stream.h"
#include "agent/http/http.h"
#include "agent/mcp/headers.h"
#include "agent/mcp/statuses.h"
#include "agent/mcp/tokens.h"
#include "base/text.h"

enum {
    MAX_EXCHANGES = 64,
    MAX_REDIRECTS = 3,
    /* How long a reply may take to end when nothing in it is awaited. */
    LINGER_MS = 5000,
    SHORTEST_RETRY_MS = 100,
    USUAL_RETRY_MS = 1000,
    ENDING_MS = 1000,
};

/* One message and its reply. The lasting stream is an exchange with no message. */
struct exchange {
    struct exchange *next;
    struct remote *remote;
    json_t *message;
    struct strings headers;
    /* The id of the request until it is answered, and otherwise 0. */
    json_int_t awaited;
    /* The exchange has not been sent, as it waits for the handshake. */
    bool is_held;
    /* The session in which it was last sent, or NULL. */
    char *session;
    bool has_met_expiry;
    char *url;
    int redirects;
    /* The event after which a GET takes up a stream that ended too soon, or NULL. */
    char *resumes_after;

    struct http *http;
    struct watch timer;
    struct event_stream events;
    /* The body of a reply that is no event stream. */
    struct buffer body;
    bool is_too_large;
};

struct remote {
    struct rpc *rpc;
    struct loop *loop;
    const struct mcp_settings *settings;
    struct strings tokens;
    /* The URL at which a request was last answered. A redirect that leads to no answer, such as
     * that of a GET to a page for people, holds only for its own exchange. */
    char *url;
    char *session;
    /* Only the handshake's messages go out, since nothing orders one POST after another. */
    bool is_in_handshake;
    struct exchange *exchanges;
    /* The connection of the last exchange, kept for the next, and the one that ends a session. */
    struct http *spare;
    struct http *ending;
    bool is_ending;
    /* Messages wait here for the loop, since no callback of libcurl's may start or end a request.
     */
    json_t *inbox;
    struct watch delivery;
};

static void transmit(void *data);

static bool has_method(const struct exchange *exchange, const char *method)
{
    return text_equal(json_get_text(exchange->message, "method"), method);
}

static void deliver(void *data)
{
    struct remote *remote = data;
    AUTO_JSON json_t *messages = remote->inbox;
    remote->inbox = json_array();
    for (size_t i = 0; i < json_array_size(messages); i++)
        rpc_receive(remote->rpc, json_array_get(messages, i));
}

/* Takes `message`. */
static void add_to_inbox(struct remote *remote, json_t *message)
{
    json_array_append_new(remote->inbox, message);
    watch_timer(&remote->delivery, remote->loop, 0, deliver, remote);
}

static void discard(struct exchange *exchange)
{
    struct remote *remote = exchange->remote;
    struct exchange **place = &remote->exchanges;
    while (*place != exchange)
        place = &(*place)->next;
    *place = exchange->next;
    http_cancel(exchange->http);
    http_free(remote->spare);
    remote->spare = exchange->http;
    watch_stop(&exchange->timer);
    json_decref(exchange->message);
    strings_release(&exchange->headers);
    event_stream_release(&exchange->events);
    buffer_release(&exchange->body);
    free(exchange->url);
    free(exchange->session);
    free(exchange->resumes_after);
    free(exchange);
}

static void send_held(struct remote *remote)
{
    remote->is_in_handshake = false;
    for (struct exchange *held = remote->exchanges; held; held = held->next) {
        if (held->is_held)
            watch_timer(&held->timer, remote->loop, 0, transmit, held);
    }
}

static void conclude(void *data)
{
    struct exchange *exchange = data;
    if (has_method(exchange, "notifications/initialized"))
        send_held(exchange->remote);
    discard(exchange);
}

/* Ends the exchange. A request without an answer gets `fault`, which this takes. */
static void fail(struct exchange *exchange, json_t *fault)
{
    AUTO_JSON json_t *owned = fault;
    if (exchange->awaited)
        add_to_inbox(exchange->remote, json_pack("{sI so}", "id", exchange->awaited, "error",
                                                 mcp_redact(&exchange->remote->tokens, owned)));
    conclude(exchange);
}

static void fail_with(struct exchange *exchange, int code, const char *what, const char *cause)
{
    AUTO_FREE char *message = xformat("%s%s", what, cause);
    fail(exchange, json_pack("{si so}", "code", code, "message", json_text(message)));
}

static void take_message(struct exchange *exchange, json_t *message)
{
    struct remote *remote = exchange->remote;
    if (exchange->awaited && rpc_answered_id(remote->rpc, message) == exchange->awaited) {
        exchange->awaited = 0;
        if (!exchange->resumes_after)
            replace_text(&remote->url, xstrdup(exchange->url));
        watch_timer(&exchange->timer, remote->loop, LINGER_MS, conclude, exchange);
    }
    add_to_inbox(remote, mcp_redact(&remote->tokens, message));
}

/* The version 2025-03-26 allows a list of messages in the place of one. */
static bool take_messages(void *data, enum stream_item item, json_t *value)
{
    if (item == STREAM_EVENT && json_is_object(value))
        take_message(data, value);
    for (size_t i = 0; item == STREAM_EVENT && i < json_array_size(value); i++)
        take_message(data, json_array_get(value, i));
    return true;
}

static bool is_stream(const struct exchange *exchange, long status)
{
    const char *type = http_header(exchange->http, "content-type");
    AUTO_FREE char *lowered = text_lowered(type ? type : "");
    return status / 100 == 2 && text_after(lowered, "text/event-stream");
}

static bool on_received(void *data, long status, const char *bytes, size_t length)
{
    struct exchange *exchange = data;
    const char *session = http_header(exchange->http, "mcp-session-id");
    if (exchange->awaited && has_method(exchange, "initialize") && status / 100 == 2 &&
        !text_is_empty(session))
        replace_text(&exchange->remote->session, xstrdup(session));
    if (is_stream(exchange, status))
        event_stream_feed(&exchange->events, bytes, length);
    else
        buffer_add(&exchange->body, bytes, length);
    exchange->is_too_large =
        exchange->body.length + event_stream_held(&exchange->events) > RPC_MAX_MESSAGE;
    return !exchange->is_too_large;
}

static bool follow_redirect(struct exchange *exchange, long status)
{
    const char *location = http_header(exchange->http, "location");
    if (status / 100 != 3 || !location || exchange->redirects++ >= MAX_REDIRECTS)
        return false;
    char *target = mcp_redirect_target(exchange->url, location);
    if (!target)
        return false;
    replace_text(&exchange->url, target);
    transmit(exchange);
    return true;
}

/* The server has not acted on a request for an unknown session, so that can be sent again. */
static bool renew_session(struct exchange *exchange, long status)
{
    struct remote *remote = exchange->remote;
    if (!mcp_is_unknown_session(status, buffer_text(&exchange->body)) || !exchange->session ||
        !exchange->awaited || exchange->resumes_after || exchange->has_met_expiry)
        return false;
    exchange->has_met_expiry = true;
    if (text_equal(exchange->session, remote->session)) {
        free_pointer(&remote->session);
        remote->is_in_handshake = true;
        remote->rpc->offers_no_stream = false;
        remote->rpc->expired(remote->rpc->data);
    }
    transmit(exchange);
    return true;
}

/* A server may end a stream before the answer, and expect to be asked for the rest. */
static bool resume_stream(struct exchange *exchange, long status)
{
    struct event_stream *events = &exchange->events;
    const char *last_id = events->last_id ? events->last_id : exchange->resumes_after;
    if (!exchange->awaited || !is_stream(exchange, status) || text_is_empty(last_id) ||
        text_equal(exchange->remote->rpc->version, MCP_NEWEST))
        return false;
    int64_t delay = events->retry_ms ? events->retry_ms : USUAL_RETRY_MS;
    replace_text(&exchange->resumes_after, xstrdup(last_id));
    watch_timer(&exchange->timer, exchange->remote->loop,
                delay < SHORTEST_RETRY_MS ? SHORTEST_RETRY_MS : delay, transmit, exchange);
    return true;
}

static void take_reply(struct exchange *exchange, long status)
{
    struct remote *remote = exchange->remote;
    const char *bytes = buffer_text(&exchange->body);
    AUTO_JSON json_t *body = json_parse_foreign(bytes, exchange->body.length);
    if (status / 100 == 2)
        take_messages(exchange, STREAM_EVENT, body);
    if (!exchange->message && !is_stream(exchange, status) && status < 500 &&
        text_equal(exchange->session, remote->session))
        remote->rpc->offers_no_stream = true;
    if (!exchange->awaited) {
        conclude(exchange);
    } else if (is_stream(exchange, status) || exchange->resumes_after) {
        fail_with(exchange, 0, "its stream ended before the answer", "");
    } else {
        /* Tokens are removed before the text is cut, so that no half of one stays. */
        AUTO_JSON json_t *said = body ? json_incref(body) : json_text(bytes);
        AUTO_JSON json_t *redacted = mcp_redact(&remote->tokens, said);
        fail(exchange, mcp_status_fault(status, redacted, &remote->settings->headers));
    }
}

static void on_finished(void *data, enum http_outcome outcome, long status, const char *cause)
{
    struct exchange *exchange = data;
    if (exchange->is_too_large) {
        fail_with(exchange, 0, RPC_TOO_LARGE, "");
        return;
    }
    if (outcome == HTTP_ANSWERED)
        event_stream_finish(&exchange->events);
    if (follow_redirect(exchange, status) || renew_session(exchange, status) ||
        resume_stream(exchange, status))
        return;
    if (outcome == HTTP_ANSWERED)
        take_reply(exchange, status);
    else if (outcome == HTTP_DROPPED)
        fail_with(exchange, 0, "the connection was lost: ", cause);
    else
        fail_with(exchange, RPC_UNREACHABLE, "it cannot be reached: ", cause);
}

static bool must_wait(const struct exchange *exchange)
{
    bool is_answer = exchange->message && !json_get_text(exchange->message, "method");
    return exchange->remote->is_in_handshake && !is_answer && !has_method(exchange, "initialize") &&
           !has_method(exchange, "notifications/initialized");
}

static void transmit(void *data)
{
    struct exchange *exchange = data;
    struct remote *remote = exchange->remote;
    AUTO(strings) headers = {0};
    AUTO(error) error = {0};
    exchange->is_held = must_wait(exchange);
    if (exchange->is_held)
        return;
    bool posts = exchange->message && !exchange->resumes_after;
    AUTO_FREE char *body = posts ? json_to_line(exchange->message) : NULL;
    replace_text(&exchange->session, remote->session ? xstrdup(remote->session) : NULL);
    mcp_add_headers(&headers, remote->settings, exchange->message, remote->rpc->version,
                    remote->session);
    strings_extend(&headers, &exchange->headers);
    if (exchange->resumes_after)
        strings_format(&headers, "Last-Event-ID: %s", exchange->resumes_after);
    buffer_release(&exchange->body);
    event_stream_release(&exchange->events);
    const struct http_request request = {.url = exchange->url,
                                         .headers = &headers,
                                         .body = body,
                                         .received = on_received,
                                         .finished = on_finished,
                                         .data = exchange};
    if (!http_send(exchange->http, &request, &error))
        fail_with(exchange, RPC_NO_ACCESS, "", error.message);
    else if (exchange->message && !exchange->awaited)
        watch_timer(&exchange->timer, remote->loop, LINGER_MS, conclude, exchange);
}

static size_t count_exchanges(const struct remote *remote)
{
    size_t count = 0;
    for (const struct exchange *exchange = remote->exchanges; exchange; exchange = exchange->next)
        count++;
    return count;
}

static void send_message(void *link, json_t *message, const struct strings *headers)
{
    struct remote *remote = link;
    bool is_answer = message && !json_get_text(message, "method");
    /* A flood of the server's own requests must not use up dgc's descriptors. */
    if (is_answer && count_exchanges(remote) >= MAX_EXCHANGES)
        return;
    struct exchange *exchange = xcalloc(1, sizeof(*exchange));
    *exchange = (struct exchange){
        .next = remote->exchanges,
        .remote = remote,
        .message = json_incref(message),
        .url = xstrdup(remote->url),
        .awaited = is_answer ? 0 : json_get_integer(message, "id"),
        .http = remote->spare ? remote->spare : http_new(remote->loop),
        .events = {.take = take_messages, .data = exchange, .awaits_blank_line = true},
    };
    remote->exchanges = exchange;
    remote->spare = NULL;
    if (headers)
        strings_extend(&exchange->headers, headers);
    if (has_method(exchange, "notifications/initialized"))
        remote->is_in_handshake = true;
    transmit(exchange);
}

static bool abandon(void *link, json_int_t id)
{
    const struct remote *remote = link;
    struct exchange *exchange = remote->exchanges;
    while (exchange && exchange->awaited != id)
        exchange = exchange->next;
    bool needs_no_message =
        !exchange || exchange->is_held || text_equal(remote->rpc->version, MCP_NEWEST);
    if (exchange)
        discard(exchange);
    return needs_no_message;
}

static bool open_stream(void *link)
{
    struct remote *remote = link;
    struct exchange *stream = remote->exchanges;
    while (stream && stream->message)
        stream = stream->next;
    if (remote->rpc->offers_no_stream ||
        (stream && (stream->is_held || text_equal(stream->session, remote->session))))
        return false;
    if (stream)
        discard(stream);
    send_message(remote, NULL, NULL);
    return true;
}

static bool ignore_body(void *data, long status, const char *bytes, size_t length)
{
    (void)data;
    (void)status;
    (void)bytes;
    (void)length;
    return false;
}

static void on_session_ended(void *data, enum http_outcome outcome, long status, const char *cause)
{
    (void)outcome;
    (void)status;
    (void)cause;
    ((struct remote *)data)->is_ending = false;
}

static void end_session(struct remote *remote, struct loop *loop)
{
    AUTO(strings) headers = {0};
    if (!remote->session)
        return;
    mcp_add_headers(&headers, remote->settings, NULL, remote->rpc->version, remote->session);
    free_pointer(&remote->session);
    const struct http_request request = {.url = remote->url,
                                         .method = "DELETE",
                                         .headers = &headers,
                                         .silence_timeout = (double)LINGER_MS / 1000,
                                         .received = ignore_body,
                                         .finished = on_session_ended,
                                         .data = remote};
    http_free(remote->ending);
    remote->ending = http_new(loop);
    remote->is_ending = http_send(remote->ending, &request, NULL);
}

static void drop_exchanges(void *link)
{
    struct remote *remote = link;
    for (struct exchange *exchange = remote->exchanges, *next = NULL; exchange; exchange = next) {
        next = exchange->next;
        discard(exchange);
    }
    json_array_clear(remote->inbox);
    watch_stop(&remote->delivery);
}

static void close_session(void *link)
{
    struct remote *remote = link;
    drop_exchanges(remote);
    end_session(remote, remote->loop);
    remote->is_in_handshake = remote->rpc->offers_no_stream = false;
}

/* This uses a loop of its own, since the owners of the main loop's watches are being released. */
static void await_end_of_session(void *link)
{
    struct remote *remote = link;
    if (!remote->session)
        return;
    struct loop *loop = loop_new();
    int64_t deadline = clock_ms() + ENDING_MS;
    end_session(remote, loop);
    while (remote->is_ending && clock_ms() < deadline)
        loop_step_within(loop, deadline - clock_ms());
    http_free(remote->ending);
    remote->ending = NULL;
    loop_free(loop);
}

static void free_remote(void *link)
{
    struct remote *remote = link;
    http_free(remote->spare);
    http_free(remote->ending);
    strings_release(&remote->tokens);
    json_decref(remote->inbox);
    free(remote->url);
    free(remote);
}

static const struct transport http_transport = {
    .send = send_message,
    .abandon = abandon,
    .listen = open_stream,
    .close = close_session,
    .begin_shutdown = drop_exchanges,
    .await_shutdown = await_end_of_session,
    .free = free_remote,
};

void over_http_open(struct rpc *rpc, struct loop *loop, const struct mcp_settings *settings)
{
    struct remote *remote = rpc->link;
    if (!remote) {
        remote = xcalloc(1, sizeof(*remote));
        *remote = (struct remote){rpc, loop, settings, .inbox = json_array()};
        mcp_find_tokens(&remote->tokens, settings);
    }
    replace_text(&remote->url, xstrdup(settings->url));
    rpc->transport = &http_transport;
    rpc->link = remote;
}
