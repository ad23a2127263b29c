#include "agent/model/window.h"

#include <string.h>

#include "agent/model/wires.h"
#include "base/file.h"
#include "base/text.h"

enum {
    TIMEOUT_S = 5,
    /* A server that was loading its model has done so by the second request. */
    MAX_ATTEMPTS = 2,
    /* What Ollama keeps on a small machine, and so the most that is safe when it does not say. */
    OLLAMA_LEAST = 4096,
    /* Servers stop a reply this many tokens before the end of the context, at most. */
    END_MARGIN = 16,
};

static void send_next_probe(struct window *window);
static void warn_if_small(const struct window *window);

static size_t smaller(size_t left, size_t right)
{
    return left < right ? left : right;
}

static bool may_speak_ollama(const struct endpoint *endpoint)
{
    return endpoint->api_mode == API_UNSET || endpoint->api_mode == API_AUTO ||
           endpoint->api_mode == API_OLLAMA;
}

static bool on_received(void *data, long status, const char *bytes, size_t length)
{
    struct window *window = data;
    (void)status;
    buffer_add(&window->page, bytes, length);
    return window->page.length < 32 * MIB;
}

/* The connection is not kept, since some small servers serve only one at a time. */
static void hang_up(struct window *window)
{
    http_free(window->http);
    window->http = NULL;
    buffer_release(&window->page);
}

static void finish(struct window *window)
{
    window->is_settled = window->published.size || !window->published.comes_later;
    hang_up(window);
    warn_if_small(window);
    window->done(window->data);
}

static void on_finished(void *data, enum http_outcome outcome, long status, const char *cause)
{
    struct window *window = data;
    (void)cause;
    struct published *published = &window->published;
    /* A server that is away would be so for each probe, and the user is waiting. But one page may
     * be slow, as Ollama's list of models is on a busy disk. */
    bool is_away =
        outcome == HTTP_UNREACHABLE || (outcome == HTTP_BROKEN && published->comes_later);
    bool has_failed = outcome != HTTP_ANSWERED || (status >= 500 && status != 501);
    /* To take an Ollama for another server would let it cut requests. */
    if (has_failed && window->probe->posts)
        published->is_ollama = true;
    if (has_failed || status == 429)
        published->comes_later = true;
    if (is_away) {
        finish(window);
        return;
    }
    AUTO_JSON json_t *page = json_parse_foreign(buffer_text(&window->page), window->page.length);
    if (status == 200 && window->probe->read)
        window->probe->read(&window->published, page, window->endpoint.model);
    buffer_release(&window->page);
    window->probe++;
    send_next_probe(window);
}

static bool send_probe(struct window *window)
{
    const struct probe *probe = window->probe;
    const struct endpoint *endpoint = &window->endpoint;
    AUTO_FREE char *path =
        probe->names_model ? xformat("%s/%s", probe->path, endpoint->model) : xstrdup(probe->path);
    AUTO_FREE char *url =
        probe->is_at_root ? wires_root_url(endpoint->url, path) : wires_url(endpoint->url, path);
    AUTO_JSON json_t *question =
        json_pack("{so sb}", "model", json_text(endpoint->model), "stream", false);
    AUTO_FREE char *body = probe->posts ? json_to_line(question) : NULL;
    AUTO(strings) headers = {0};
    wires_choose(endpoint)->add_headers(&headers, endpoint);
    strings_add(&headers, "Accept: application/json");
    const double usual = TIMEOUT_S;
    double timeout = window->context->config->settings.request_timeout;
    const struct http_request request = {
        .url = url,
        .headers = &headers,
        .body = body,
        .silence_timeout = probe->posts || (timeout > 0 && timeout < usual) ? timeout : usual,
        .received = on_received,
        .finished = on_finished,
        .data = window,
    };
    return http_send(window->http, &request, NULL);
}

/* Returns false when no probe is left, or none can be sent. */
static bool start_probe(struct window *window)
{
    const struct endpoint *endpoint = &window->endpoint;
    const struct probe_subject subject = {
        endpoint->model, wires_choose(endpoint) == &anthropic_wire, may_speak_ollama(endpoint)};
    for (; window->probe->path && !window->published.size; window->probe++) {
        if (!window->probe->applies || window->probe->applies(&window->published, &subject))
            return send_probe(window);
    }
    return false;
}

static void send_next_probe(struct window *window)
{
    if (!start_probe(window))
        finish(window);
}

bool window_is_about(const struct window *window, const struct endpoint *endpoint)
{
    return text_equal(window->endpoint.url, endpoint->url) &&
           text_equal(window->endpoint.model, endpoint->model) &&
           window->endpoint.api_mode == endpoint->api_mode;
}

bool window_learn(struct window *window, const struct context *context,
                  const struct endpoint *endpoint, watch_callback *done, void *data)
{
    unsigned attempts = window_is_about(window, endpoint) ? window->attempts : 0;
    if (attempts && (window->is_settled || attempts == MAX_ATTEMPTS))
        return false;
    window_release(window);
    *window = (struct window){
        .endpoint = *endpoint,
        .attempts = attempts + 1,
        .probe = probes,
        .context = context,
        .http = http_new(context->loop),
        .done = done,
        .data = data,
    };
    window->endpoint.url = xstrdup(endpoint->url);
    window->endpoint.model = xstrdup(endpoint->model);
    window->endpoint.key = xstrdup(endpoint->key);
    /* OpenAI publishes no size. */
    if (!http_has_host(endpoint->url, OPENAI_HOST) && start_probe(window))
        return true;
    hang_up(window);
    return false;
}

void window_note_overflow(struct window *window, struct overflow overflow)
{
    if (overflow.size) {
        window->published.size = overflow.size;
        window->is_settled = true;
    }
    window->published.counts_reply = window->published.counts_reply || overflow.counts_reply;
}

void window_doubt(struct window *window)
{
    window->attempts = 0;
}

void window_cancel(struct window *window)
{
    if (window->http)
        window_doubt(window);
    hang_up(window);
}

void window_release(struct window *window)
{
    window_cancel(window);
    endpoint_release(&window->endpoint);
    *window = (struct window){0};
}

bool window_speaks_ollama(const struct window *window)
{
    return window->endpoint.api_mode == API_OLLAMA ||
           (may_speak_ollama(&window->endpoint) && window->published.trained_size);
}

size_t window_served_size(const struct window *window, const struct settings *settings)
{
    const struct published *published = &window->published;
    size_t setting = (size_t)settings->context_size;
    size_t usual = published->usual_size;
    if (published->size || !published->is_ollama)
        return published->size;
    /* Behind a proxy that hides Ollama's own API, only the user can know. */
    if (!published->trained_size)
        return settings->has_context_size && !published->has_version
                   ? setting
                   : smaller(setting, OLLAMA_LEAST);
    if (!window_speaks_ollama(window))
        return smaller(usual ? usual : OLLAMA_LEAST, published->trained_size);
    return smaller(settings->has_context_size || usual < setting ? setting : usual,
                   published->trained_size);
}

size_t window_size(const struct window *window, const struct settings *settings)
{
    size_t served = window_served_size(window, settings);
    size_t setting = (size_t)settings->context_size;
    if (!served)
        return setting;
    return settings->has_context_size ? smaller(served, setting) : served;
}

size_t window_silent_limit(const struct window *window, const struct settings *settings)
{
    const struct published *published = &window->published;
    return published->is_ollama && (!window_speaks_ollama(window) || published->always_cuts)
               ? window_served_size(window, settings)
               : 0;
}

size_t window_reply_limit(const struct window *window, const struct settings *settings,
                          size_t tokens)
{
    const struct published *published = &window->published;
    size_t limit = (size_t)settings->max_tokens;
    size_t kept = window_silent_limit(window, settings);
    /* Ollama makes room for a longer reply by dropping the start of the request. */
    if (kept > tokens)
        return limit ? smaller(limit, kept - tokens) : kept - tokens;
    if (published->reply_limit)
        limit = smaller(limit, published->reply_limit);
    return published->counts_reply && published->size && tokens + limit > published->size ? 0
                                                                                          : limit;
}

bool window_was_filled(const struct window *window, const struct settings *settings,
                       const struct reply *reply)
{
    size_t prompt = reply->usage.prompt;
    size_t completion = reply->usage.completion;
    size_t served =
        reply->has_filled_context ? prompt + completion : window_served_size(window, settings);
    return served && prompt + completion + END_MARGIN >= served && prompt > served - served / 3;
}

bool window_shrink_to_memory(struct window *window, const char *error)
{
    static const char *const words[] = {"more system memory", "out of memory", "unable to allocate",
                                        NULL};
    size_t size = window_size(window, &window->context->config->settings);
    if (!window_speaks_ollama(window) || size <= OLLAMA_LEAST || !text_holds_any(error, words))
        return false;
    window->published.size = size / 2 > OLLAMA_LEAST ? size / 2 : OLLAMA_LEAST;
    context_notice(
        window->context,
        "Ollama has no memory for a context of %zu tokens, so dgc asks for %zu. To start "
        "with that, set \"context_size\".",
        size, window->published.size);
    return true;
}

const char *window_advice(const struct window *window)
{
    const struct settings *settings = &window->context->config->settings;
    size_t served = window_served_size(window, settings);
    if (served && served == window->published.trained_size)
        return "choose a model with a larger context";
    if (window_speaks_ollama(window))
        return "raise \"context_size\"";
    if (window->published.trained_size)
        return "set \"api_mode\" to \"auto\", so that dgc can raise it, or start Ollama with "
               "OLLAMA_CONTEXT_LENGTH=32768";
    if (window->published.is_ollama)
        return "start Ollama with OLLAMA_CONTEXT_LENGTH=32768, and set \"context_size\" to the "
               "same";
    return "give the server a larger context, or choose a model that has one";
}

static void warn_if_small(const struct window *window)
{
    const struct settings *settings = &window->context->config->settings;
    bool is_ollama = window->published.is_ollama;
    size_t served = window_served_size(window, settings);
    if (window_silent_limit(window, settings) > OLLAMA_LEAST && !window->published.trained_size)
        context_notice_once(
            window->context,
            "This Ollama does not show its context, so dgc relies on \"context_size\". "
            "Unless OLLAMA_CONTEXT_LENGTH is as large, it drops what passes 4096 tokens.");
    if (!served || served >= (size_t)settings->context_size ||
        !(is_ollama || settings->has_context_size))
        return;
    context_notice_once(
        window->context,
        "%s gives %s a context of only %zu tokens, so dgc keeps within that. For more, %s.",
        is_ollama ? "Ollama" : "The server", window->endpoint.model, served, window_advice(window));
}
