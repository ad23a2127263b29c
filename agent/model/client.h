/* One streaming request after another to an OpenAI-compatible endpoint. */
#ifndef AGENT_MODEL_CLIENT_H
#define AGENT_MODEL_CLIENT_H

#include "agent/model/http.h"
#include "agent/model/reply.h"
#include "config/connection.h"

struct client {
    /* Borrowed, and set by the owner. */
    struct loop *loop;
    const struct config *config;
    /* NULL is the one in the settings. */
    const struct endpoint *endpoint;

    /* After `done`: the message, or in `reply.error` what to tell the user. */
    struct reply reply;
    watch_callback *done;
    void *data;

    struct http *http;
    json_t *body;
    /* Learnt from a refusal: the endpoint wants max_completion_tokens. */
    bool new_token_field;
    struct watch failure;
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
