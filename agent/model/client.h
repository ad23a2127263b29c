/* One streaming request after another to an OpenAI-compatible endpoint. */
#ifndef AGENT_MODEL_CLIENT_H
#define AGENT_MODEL_CLIENT_H

#include "agent/http/http.h"
#include "agent/model/reply.h"
#include "config/connection.h"

struct client {
    /* Borrowed, and set by the owner. */
    struct loop *loop;
    const struct config *config;
    /* NULL is the one in the settings. */
    const struct endpoint *endpoint;

    /* Optional; with the reply's `data`. What arrived of it is dropped, and it is asked for again.
     */
    void (*retrying)(void *data, const char *why);

    /* After `done`: the message, or in `reply.error` what to tell the user. */
    struct reply reply;
    /* The error is that the request did not fit the model's context. */
    bool overflowed;
    /* While it waits to ask again: for the user. Else NULL. */
    char *countdown;
    /* Over all its requests, as far as the server says. */
    size_t prompt_tokens;
    size_t total_tokens;
    watch_callback *done;
    void *data;

    struct http *http;
    json_t *body;
    /* Learnt from a refusal: the endpoint wants max_completion_tokens. */
    bool new_token_field;
    bool drops_limit;
    unsigned retries;
    int64_t retry_at_ms;
    struct watch timer;
};

/* Takes `messages` and `tools`, which may be NULL. `done` follows from the loop. */
void client_ask(struct client *client, json_t *messages, json_t *tools, watch_callback *done,
                void *data);
/* No callback follows. What arrived stays in `reply`. */
void client_cancel(struct client *client);
void client_release(struct client *client);

/* The URL of `resource`, such as "models", at an endpoint. The caller frees it. */
char *client_url(const char *base_url, const char *resource);

#endif
