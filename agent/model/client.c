#include "agent/model/client.h"

#include <math.h>
#include <string.h>

#include "agent/model/failure.h"
#include "agent/model/text_calls.h"
#include "base/file.h"
#include "base/text.h"

enum {
    MAX_RETRIES = 6,
    FIRST_DELAY_MS = 500,
    LONGEST_DELAY_S = 600,
    LINGER_MS = 500,
};

static void send_body(struct client *client);

char *client_url(const char *base_url, const char *resource)
{
    size_t length = strcspn(base_url, "?");
    const char *query = base_url + length;
    while (length && base_url[length - 1] == '/')
        length--;
    AUTO_FREE char *base = xstrndup(base_url, length);
    /* People paste the whole address from a vendor's example. */
    if (text_ends_with(base, "/chat/completions"))
        base[length - strlen("/chat/completions")] = '\0';
    return xformat("%s/%s%s", base, resource, query);
}

/* The text in the result is borrowed. */
static struct endpoint endpoint_of(const struct client *client)
{
    const struct settings *settings = &client->config->settings;
    return client->endpoint
               ? *client->endpoint
               : (struct endpoint){settings->base_url, settings->model, settings->api_key};
}

static const char *advice_for(long status)
{
    if (status == 401 || status == 403)
        return "\nFix: put the endpoint's key in DGC_API_KEY, or in \"api_key\" in the config.";
    if (status == 404)
        return "\nFix: check the model's name, and that base_url ends in /v1 or the like.";
    if (status >= 300 && status < 400)
        return "\nFix: dgc follows no redirect; set base_url to the final address.";
    return "";
}

static void explain_unreachable(struct client *client, const char *cause)
{
    const struct config *config = client->config;
    error_set(&client->reply.error,
              "cannot reach a model at %s: %s\n"
              "To connect one, start a server such as Ollama or llama.cpp, and type /connect. Or:\n"
              "  dgc --base-url URL --model NAME     (the key, if it needs one, in DGC_API_KEY)\n"
              "To keep the choice, set \"base_url\" and \"model\" in %s/config.json.",
              endpoint_of(client).url, cause, config->host.state_as_given);
}

/* Servers quote the key that they refuse. */
static void hide_key(struct error *error, const char *key)
{
    char *found = NULL;
    while (error->message && key && strlen(key) >= 8 && key[strspn(key, "*")] &&
           (found = strstr(error->message, key)))
        memset(found, '*', strlen(key));
}

static void explain(struct client *client, enum http_outcome outcome, long status,
                    const char *cause)
{
    struct error *error = &client->reply.error;
    if (outcome == HTTP_UNREACHABLE)
        explain_unreachable(client, cause);
    else if (outcome != HTTP_ANSWERED)
        error_set(error, "the connection to the model failed: %s", cause);
    else if (status != 200)
        error_set(error, "the model's server answered with status %ld: %s%s", status,
                  client->reply.size ? error->message : "it gave no reason", advice_for(status));
    else
        error_wrap(error, "the model's reply failed");
    hide_key(error, endpoint_of(client).key);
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
    watch_timer(&client->timer, client->loop, (left - 1) % 1000 + 1, count_down, client);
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
    watch_timer(&client->timer, client->loop, 0, count_down, client);
    return true;
}

static bool try_again(struct client *client, enum remedy remedy)
{
    if (remedy == REMEDY_RETRY)
        return retry_later(client);
    if (remedy == REMEDY_RENAME_LIMIT && !client->new_token_field) {
        client->new_token_field = true;
    } else if (remedy == REMEDY_DROP_LIMIT && !client->drops_limit) {
        client->drops_limit = true;
    } else {
        client->overflowed = remedy == REMEDY_DROP_LIMIT || remedy == REMEDY_COMPACT;
        return false;
    }
    send_body(client);
    return true;
}

static void on_finished(void *data, enum http_outcome outcome, long status, const char *cause)
{
    struct client *client = data;
    struct reply *reply = &client->reply;
    watch_stop(&client->timer);
    if (reply_finish(reply) && (status != 200 || (outcome != HTTP_ANSWERED && !reply->done)))
        error_set(&reply->error, "it gave no reason");
    if (reply->error.message) {
        /* A server that has just answered, and now takes no connection, is starting again. */
        enum remedy remedy = outcome == HTTP_UNREACHABLE && client->retries
                                 ? REMEDY_RETRY
                                 : failure_remedy(outcome, status, reply);
        explain(client, outcome, status, cause);
        if (try_again(client, remedy))
            return;
    } else if (!reply->call_count) {
        text_calls_take(reply, json_object_get(client->body, "tools"));
    }
    client->prompt_tokens += reply->prompt_tokens;
    client->total_tokens += reply->tokens;
    json_release(&client->body);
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
        watch_timer(&client->timer, client->loop, LINGER_MS, stop_waiting_for_end, client);
    return wants_more;
}

static void send_body(struct client *client)
{
    const struct settings *settings = &client->config->settings;
    json_object_del(client->body, "max_tokens");
    json_object_del(client->body, "max_completion_tokens");
    if (settings->max_tokens >= 1 && !client->drops_limit)
        json_object_set_new(client->body,
                            client->new_token_field ? "max_completion_tokens" : "max_tokens",
                            json_integer((json_int_t)settings->max_tokens));
    AUTO_FREE char *url = client_url(endpoint_of(client).url, "chat/completions");
    AUTO_FREE char *body = json_to_line(client->body);
    const struct http_request request = {
        url,   endpoint_of(client).key, body, settings->request_timeout, on_received, on_finished,
        client};
    reply_release(&client->reply);
    if (!client->http)
        client->http = http_new(client->loop);
    if (!http_send(client->http, &request, &client->reply.error))
        watch_timer(&client->timer, client->loop, 0, client->done, client->data);
}

void client_ask(struct client *client, json_t *messages, json_t *tools, watch_callback *done,
                void *data)
{
    const struct settings *settings = &client->config->settings;
    client->done = done;
    client->data = data;
    client->retries = 0;
    client->overflowed = client->drops_limit = false;
    json_release(&client->body);
    client->body =
        json_pack("{so so sb s{sb}}", "model", json_text(endpoint_of(client).model), "messages",
                  messages, "stream", true, "stream_options", "include_usage", true);
    if (tools)
        json_object_set_new(client->body, "tools", tools);
    if (!isnan(settings->temperature))
        json_object_set_new(client->body, "temperature", json_real(settings->temperature));
    if (!isnan(settings->top_p))
        json_object_set_new(client->body, "top_p", json_real(settings->top_p));
    send_body(client);
}

void client_cancel(struct client *client)
{
    if (client->http)
        http_cancel(client->http);
    watch_stop(&client->timer);
    free_pointer(&client->countdown);
    json_release(&client->body);
}

void client_release(struct client *client)
{
    client_cancel(client);
    http_free(client->http);
    client->http = NULL;
    reply_release(&client->reply);
}
