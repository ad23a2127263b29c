/*
 * One streaming request after another to a model, with retries. Chat Completions is the only API so
 * far: client.c writes its request and reply.c reads its stream, so another API starts in those
 * two.
 */
#ifndef AGENT_MODEL_CLIENT_H
#define AGENT_MODEL_CLIENT_H

#include "agent/http/http.h"
#include "agent/model/reply.h"
#include "config/connection.h"

struct client {
    /* The owner sets this group, and the client borrows it. */
    struct loop *loop;
    const struct config *config;
    /* NULL stands for the endpoint in the settings. */
    const struct endpoint *endpoint;

    /* This is optional. It gets the reply's `data` when what arrived is dropped, and is asked for
     * again. */
    void (*retrying)(void *data, const char *why);

    /* After `done` this holds the message, or in `reply.error` what to tell the user. */
    struct reply reply;
    /* The error is that the request did not fit the model's context. */
    bool overflowed;
    /* While the client waits to ask again, this tells the user how long. Otherwise it is NULL. */
    char *countdown;
    /* These count the tokens of all its requests, as far as the server reports them. */
    size_t prompt_tokens;
    size_t total_tokens;
    watch_callback *done;
    void *data;

    struct http *http;
    json_t *body;
    /* A refusal has shown that the endpoint wants max_completion_tokens. */
    bool new_token_field;
    bool drops_limit;
    unsigned retries;
    int64_t retry_at_ms;
    struct watch timer;
};

/* Takes `messages` and `tools`, which may be NULL. `done` follows from the loop. */
void client_ask(struct client *client, json_t *messages, json_t *tools, watch_callback *done,
                void *data);
/* Drops the request, and no callback follows. What arrived stays in `reply`. */
void client_cancel(struct client *client);
void client_release(struct client *client);

/* Returns the URL of `resource`, such as "models", at an endpoint. The caller frees it. */
char *client_url(const char *base_url, const char *resource);

#endif
