/* The model's context window: asking the server for its size, and what follows from that. */
#ifndef AGENT_MODEL_WINDOW_H
#define AGENT_MODEL_WINDOW_H

#include "agent/context/context.h"
#include "agent/http/http.h"
#include "agent/model/overflow.h"
#include "agent/model/probes.h"
#include "agent/model/reply.h"
#include "base/buffer.h"
#include "config/connection.h"

/* A window starts zeroed, and owns its members. */
struct window {
    /* What the rest is about. It is a copy, since the settings can change at any time. */
    struct endpoint endpoint;
    struct published published;
    /* How often the server has been asked, and whether asking again could tell more. */
    unsigned attempts;
    bool is_settled;

    const struct probe *probe;
    const struct context *context;
    struct http *http;
    struct buffer page;
    watch_callback *done;
    void *data;
};

/* Asks the server, unless all is known that can be. Returns true if `done` follows from the loop.
 * Borrows `context`, whose user is told of a size that is too small, and copies from `endpoint`. */
bool window_learn(struct window *window, const struct context *context,
                  const struct endpoint *endpoint, watch_callback *done, void *data);
/* Stops asking, and no callback follows. */
void window_cancel(struct window *window);
/* Takes what a refusal says about the context over what was known. */
void window_note_overflow(struct window *window, struct overflow overflow);
/* Has the server asked again before the next request, since it may be another one by then. */
void window_doubt(struct window *window);
bool window_is_about(const struct window *window, const struct endpoint *endpoint);
void window_release(struct window *window);

/* True when the server is an Ollama whose own API is to be used. */
bool window_speaks_ollama(const struct window *window);
/* Returns the size that the server gives the model, or 0 if that is not known. */
size_t window_served_size(const struct window *window, const struct settings *settings);
/* Returns the number of tokens that a request and its reply are kept within. */
size_t window_size(const struct window *window, const struct settings *settings);
/* Returns the size past which the server drops a part of a request without a word, or 0 if it is
 * one that refuses such a request. */
size_t window_silent_limit(const struct window *window, const struct settings *settings);
/* Returns the limit on the reply to a request of `tokens`, or 0 for none. */
size_t window_reply_limit(const struct window *window, const struct settings *settings,
                          size_t tokens);
/* True when a reply that reached a limit did so because the context ended, and a shorter request
 * would leave it much more room. */
bool window_was_filled(const struct window *window, const struct settings *settings,
                       const struct reply *reply);
/* Halves the context that Ollama is asked for, if `error` says that it has no memory for it, and
 * tells the user. Returns whether it did. */
bool window_shrink_to_memory(struct window *window, const char *error);
/* Returns what the user can do about a context that is too small. The text is static. */
const char *window_advice(const struct window *window);

#endif
