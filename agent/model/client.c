#include "agent/model/client.h"

#include <string.h>

#include "agent/history/tokens.h"
#include "agent/model/failure.h"
#include "agent/model/outgoing.h"
#include "agent/model/refusal.h"
#include "agent/model/text_calls.h"
#include "agent/model/wires.h"
#include "base/file.h"
#include "base/text.h"

enum {
    MAX_RETRIES = 6,
    FIRST_DELAY_MS = 500,
    LONGEST_DELAY_S = 600,
    LINGER_MS = 500,
};

static void send_body(struct client *client);

static struct endpoint configured_endpoint(const struct client *client)
{
    struct endpoint endpoint =
        client->endpoint ? *client->endpoint : connection_main(&client->context->config->settings);
    if (endpoint.api_mode_is_carried &&
        (refusal_recall(client->context, &endpoint) & FEATURE_CARRIED_API)) {
        endpoint.api_mode = API_AUTO;
        endpoint.api_mode_is_carried = false;
    }
    return endpoint;
}

/* Returns what is known of the endpoint in use, which after a change of model is nothing. */
static const struct window *window_of(const struct client *client)
{
    static const struct window unknown = {0};
    const struct endpoint endpoint = configured_endpoint(client);
    return window_is_about(&client->window, &endpoint) ? &client->window : &unknown;
}

struct endpoint client_endpoint(const struct client *client)
{
    struct endpoint endpoint = configured_endpoint(client);
    if (window_speaks_ollama(window_of(client)))
        endpoint.api_mode = API_OLLAMA;
    return endpoint;
}

size_t client_context_size(const struct client *client)
{
    return window_size(window_of(client), &client->context->config->settings);
}

bool client_knows_context(const struct client *client)
{
    return window_served_size(window_of(client), &client->context->config->settings) > 0;
}

bool client_learn_context(struct client *client, watch_callback *done, void *data)
{
    const struct endpoint endpoint = configured_endpoint(client);
    return window_learn(&client->window, client->context, &endpoint, done, data);
}

/* A user of the shell is told a command, and a script an option. The text is static. */
static const char *advice_for(const struct client *client, long status)
{
    bool in_shell = client->context->can_ask;
    if (status == 401 || status == 403)
        return in_shell ? "\nFix: the endpoint wants another key; /connect takes one."
                        : "\nFix: put the endpoint's key in DGC_API_KEY.";
    if (status == 404)
        return in_shell ? "\nFix: the model or the address is wrong. /model lists the models, and "
                          "/connect changes the address, which mostly ends in /v1."
                        : "\nFix: check --model, and that --base-url ends in /v1 or the like.";
    if (status >= 300 && status < 400)
        return in_shell ? "\nFix: dgc follows no redirect; give /connect the final address."
                        : "\nFix: dgc follows no redirect; give --base-url the final address.";
    return "";
}

static void explain_unreachable(struct client *client, const char *cause)
{
    const char *advice =
        client->context->can_ask
            ? "Fix: start its server and send the prompt again, or choose another with /connect."
            : "To connect one, start a server such as Ollama or llama.cpp, and run:\n"
              "  dgc --base-url URL --model NAME     (the key, if it needs one, in DGC_API_KEY)\n"
              "To keep the choice, type /connect in dgc's shell.";
    error_set(&client->reply.error, "cannot reach a model at %s: %s\n%s",
              client_endpoint(client).url, cause, advice);
}

/* Servers quote the key that they refuse. */
static void hide_key(struct error *error, const char *key)
{
    char *found = NULL;
    while (error->message && key && strlen(key) >= 8 && key[strspn(key, "*")] &&
           (found = strstr(error->message, key)))
        memset(found, '*', strlen(key));
}

static bool finds_no_model(enum http_outcome outcome, long status)
{
    return outcome == HTTP_UNREACHABLE || status == 404;
}

static void explain(struct client *client, enum http_outcome outcome, long status,
                    const char *cause)
{
    struct error *error = &client->reply.error;
    const struct context *context = client->context;
    if (finds_no_model(outcome, status) && context->can_ask && !client->endpoint &&
        !context->config->settings.has_model)
        error_set(error, "No model is set, and %s was not found at %s. /connect chooses one.",
                  client_endpoint(client).model, client_endpoint(client).url);
    else if (outcome == HTTP_UNREACHABLE)
        explain_unreachable(client, cause);
    else if (outcome != HTTP_ANSWERED)
        error_set(error, "the connection to the model failed: %s", cause);
    else if (status != 200)
        error_set(error, "the model's server answered with status %ld: %s%s", status,
                  client->reply.size ? error->message : "it gave no reason",
                  advice_for(client, status));
    else
        error_wrap(error, "the model's reply failed");
    hide_key(error, client_endpoint(client).key);
}

static void count_down(void *data)
{
    struct client *client = data;
    int64_t left = client->retry_at_ms - clock_ms();
    free_pointer(&client->countdown);
    if (left <= 0) {
        send_body(client);
        return;
    }
    client->countdown = xformat("Retrying in %ld s", (long)((left + 999) / 1000));
    watch_timer(&client->timer, client->context->loop, (left - 1) % 1000 + 1, count_down, client);
}

/* No call of a reply runs before the reply is whole, so asking again runs nothing twice. */
static bool retry_later(struct client *client)
{
    struct error *error = &client->reply.error;
    double delay = http_asked_delay(client->http) >= 0 ? http_asked_delay(client->http)
                                                       : failure_asked_delay(&client->reply);
    if (client->retries == MAX_RETRIES)
        return error_wrap(error, "gave up after %d retries", MAX_RETRIES);
    if (delay > (double)LONGEST_DELAY_S)
        return error_wrap(error, "the server asks to wait %.0f minutes", delay / 60);
    if (!(delay >= 0))
        delay = (double)(FIRST_DELAY_MS << client->retries) / 1000;
    AUTO_FREE char *cause = text_first_line(error->message, KIB);
    AUTO_FREE char *why = xformat("Retry %u of %d in %.3g s, because %s", ++client->retries,
                                  MAX_RETRIES, delay, cause);
    client->retry_at_ms = clock_ms() + (int64_t)(delay * 1000);
    if (client->retrying)
        client->retrying(client->reply.data, why);
    reply_release(&client->reply);
    watch_timer(&client->timer, client->context->loop, 0, count_down, client);
    return true;
}

/* Learns what the service has refused, if the request can do without that. */
static bool do_without(struct client *client, const char *said)
{
    const struct endpoint endpoint = client_endpoint(client);
    const struct refusal *refusal = refusal_find(said, client->features);
    if (!refusal)
        return false;
    client->left_out |= refusal->feature;
    refusal_remember(client->context, &endpoint, refusal, client->messages,
                     client->reply.error.message);
    return true;
}

/* Leaves the API to `auto`, if this address lacks one that was chosen for another. */
static bool drop_carried_api(struct client *client, long status)
{
    const struct endpoint endpoint = configured_endpoint(client);
    const struct endpoint automatic = {.url = endpoint.url, .api_mode = API_AUTO};
    if (!endpoint.api_mode_is_carried || (status != 404 && status != 405) ||
        wires_choose(&endpoint) == wires_choose(&automatic))
        return false;
    refusal_remember(client->context, &endpoint, refusal_of(FEATURE_CARRIED_API), NULL,
                     client->reply.error.message);
    return true;
}

static bool try_again(struct client *client, enum remedy remedy, long status, const char *said)
{
    if (remedy == REMEDY_DROP_LIMIT && !client->drops_limit && client->reply.limit) {
        client->drops_limit = true;
    } else if (remedy == REMEDY_DROP_LIMIT || remedy == REMEDY_COMPACT) {
        client->overflowed = true;
        return false;
    } else if (window_shrink_to_memory(&client->window, client->reply.error.message)) {
        client->retries = 0;
    } else if (!(said && do_without(client, said)) && !drop_carried_api(client, status)) {
        return remedy == REMEDY_RETRY && retry_later(client);
    }
    send_body(client);
    return true;
}

/* A service may say in a header whether another attempt is of use. */
static enum remedy find_remedy(struct client *client, enum http_outcome outcome, long status)
{
    /* A server that has just answered, and now takes no connection, is starting again. */
    if (outcome == HTTP_UNREACHABLE && client->retries)
        return REMEDY_RETRY;
    struct overflow overflow = {0};
    enum remedy remedy = failure_remedy(outcome, status, &client->reply, &overflow);
    window_note_overflow(&client->window, overflow);
    const char *advice = status == 200 ? NULL : http_header(client->http, "x-should-retry");
    if (remedy == REMEDY_RETRY && text_equal(advice, "false"))
        return REMEDY_NONE;
    return remedy == REMEDY_NONE && text_equal(advice, "true") ? REMEDY_RETRY : remedy;
}

static void forget_request(struct client *client)
{
    free_pointer(&client->system);
    json_release(&client->messages);
    json_release(&client->tools);
}

static void on_finished(void *data, enum http_outcome outcome, long status, const char *cause)
{
    struct client *client = data;
    struct reply *reply = &client->reply;
    watch_stop(&client->timer);
    if (reply_finish(reply) && (status != 200 || (outcome != HTTP_ANSWERED && !reply->done)))
        error_set(&reply->error, "it gave no reason");
    if (status == 200)
        spending_add(client->context->spending, &reply->usage);
    if (reply->error.message) {
        enum remedy remedy = find_remedy(client, outcome, status);
        AUTO_FREE char *said = refusal_words(status, reply, client_endpoint(client).model);
        explain(client, outcome, status, cause);
        if (try_again(client, remedy, status, said))
            return;
        if (!client->overflowed)
            window_doubt(&client->window);
    } else if (reply->stop == STOP_LIMIT &&
               window_was_filled(window_of(client), &client->context->config->settings, reply)) {
        error_set(&reply->error,
                  "the reply reached the end of the context, so no tool call in it was run");
        client->overflowed = true;
    } else if (!reply->call_count) {
        text_calls_take(reply, client->tools);
    }
    usage_add(&client->usage, &reply->usage);
    client->found_no_model = finds_no_model(outcome, status);
    forget_request(client);
    client->done(client->data);
}

static void stop_waiting_for_end(void *data)
{
    const struct client *client = data;
    http_cancel(client->http);
    on_finished(data, HTTP_ANSWERED, 200, NULL);
}

/* The connection can be kept only if the answer ends, which after [DONE] it should at once. */
static bool on_received(void *data, long status, const char *bytes, size_t length)
{
    struct client *client = data;
    bool wants_more = reply_feed(&client->reply, bytes, length);
    if (status == 200 && client->reply.done && !watch_is_active(&client->timer))
        watch_timer(&client->timer, client->context->loop, LINGER_MS, stop_waiting_for_end, client);
    return wants_more;
}

/* Returns the request's body, which the caller owns, and makes the reply ready for its answer. */
static json_t *write_body(struct client *client, const struct endpoint *endpoint)
{
    const struct context *context = client->context;
    const struct settings *settings = &context->config->settings;
    const struct wire *wire = wires_choose(endpoint);
    unsigned lacked = refusal_recall(context, endpoint) |
                      (window_of(client)->published.lacks_vision ? FEATURE_IMAGES : 0U);
    if (lacked & FEATURE_IMAGES)
        refusal_tell_of_images(context, endpoint, client->messages);
    struct wire_request request = {
        .endpoint = endpoint,
        .settings = settings,
        .system = client->system,
        .messages = client->messages,
        .tools = client->tools,
        .max_tokens = client->drops_limit
                          ? 0
                          : window_reply_limit(window_of(client), settings, client->tokens),
        .context_size = client_context_size(client),
        .project = context->config->host.project,
        .refused = client->left_out | lacked,
    };
    AUTO(outgoing) outgoing = {0};
    outgoing_prepare(&outgoing, wire, &request, context->refusals);
    request.messages = outgoing.messages;
    json_t *body = wire->write(&request);
    client->features = request.used;
    reply_begin(&client->reply, wire->format);
    client->reply.origin = json_incref(outgoing.origin);
    client->reply.limit = request.max_tokens;
    return body;
}

static void send_body(struct client *client)
{
    const struct context *context = client->context;
    const struct endpoint endpoint = client_endpoint(client);
    const struct wire *wire = wires_choose(&endpoint);
    AUTO_JSON json_t *body = write_body(client, &endpoint);
    AUTO_FREE char *text = json_to_line(body);
    AUTO_FREE char *url = wire->is_at_root ? wires_root_url(endpoint.url, wire->resource)
                                           : wires_url(endpoint.url, wire->resource);
    AUTO(strings) headers = {0};
    wire->add_headers(&headers, &endpoint);
    const struct http_request request = {
        url,         &headers,    text,          context->config->settings.request_timeout,
        on_received, on_finished, .data = client};
    if (!client->http)
        client->http = http_new(context->loop);
    if (!http_send(client->http, &request, &client->reply.error))
        watch_timer(&client->timer, context->loop, 0, client->done, client->data);
}

/* Does what a server that cuts a request should do itself. A tenth is left for the reply, and for
 * the error in the estimate. */
static bool refuse_if_cut(struct client *client)
{
    const struct context *context = client->context;
    size_t kept = window_silent_limit(window_of(client), &context->config->settings);
    if (!kept || client->tokens <= kept - kept / 10)
        return false;
    reply_release(&client->reply);
    error_set(&client->reply.error,
              "Ollama would drop a part of this request of about %zu tokens, so it was not sent",
              client->tokens);
    client->overflowed = true;
    watch_timer(&client->timer, context->loop, 0, client->done, client->data);
    return true;
}

void client_ask(struct client *client, const char *system, json_t *messages, json_t *tools,
                watch_callback *done, void *data)
{
    forget_request(client);
    client->system = xstrdup(system);
    client->messages = messages;
    client->tools = tools;
    client->done = done;
    client->data = data;
    client->retries = client->left_out = 0;
    client->overflowed = client->drops_limit = false;
    client->tokens = tokens_in_text(system) + tokens_in_json(tools) +
                     tokens_in_messages(messages, 0, json_array_size(messages));
    if (!refuse_if_cut(client))
        send_body(client);
}

void client_cancel(struct client *client)
{
    /* A reply that had begun is paid for, though its report may never come. */
    if (client->messages && client->reply.size)
        spending_add(client->context->spending, &client->reply.usage);
    if (client->http)
        http_cancel(client->http);
    window_cancel(&client->window);
    watch_stop(&client->timer);
    free_pointer(&client->countdown);
    forget_request(client);
}

void client_release(struct client *client)
{
    client_cancel(client);
    http_free(client->http);
    client->http = NULL;
    window_release(&client->window);
    reply_release(&client->reply);
}
