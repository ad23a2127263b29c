/* One streaming request after another to a model, with retries, over any wire. */
#ifndef AGENT_MODEL_CLIENT_H
#define AGENT_MODEL_CLIENT_H

#include "agent/context/context.h"
#include "agent/http/http.h"
#include "agent/model/reply.h"
#include "agent/model/window.h"
#include "config/connection.h"

struct client {
    /* The owner sets this group, and the client borrows it. */
    const struct context *context;
    /* NULL stands for the endpoint in the settings. */
    const struct endpoint *endpoint;

    /* This is optional. It gets the reply's `data` when what arrived is dropped, and is asked for
     * again. */
    void (*retrying)(void *data, const char *why);

    /* After `done` this holds the message, or in `reply.error` what to tell the user. */
    struct reply reply;
    /* The error is that the request did not fit the model's context. */
    bool overflowed;
    /* The error is that no server, or no such model, is there. The owner may clear this. */
    bool found_no_model;
    /* While the client waits to ask again, this tells the user how long. Otherwise it is NULL. */
    char *countdown;
    /* This counts all its requests. */
    struct usage usage;
    watch_callback *done;
    void *data;

    struct window window;
    struct http *http;
    char *system;
    json_t *messages;
    json_t *tools;
    /* An estimate for those three. */
    size_t tokens;
    /* The features (wire.h) that the last attempt used, and those refused since `client_ask`. */
    unsigned features;
    unsigned left_out;
    bool drops_limit;
    unsigned retries;
    int64_t retry_at_ms;
    struct watch timer;
};

/* Asks the server about its context, unless that is known. Call this before `client_ask`. Returns
 * true if `done` follows from the loop. `client_cancel` ends it. */
bool client_learn_context(struct client *client, watch_callback *done, void *data);
/* Returns the tokens that a request and its reply may have, as far as that is known by now. */
size_t client_context_size(const struct client *client);
/* Returns whether the server has said how large the context is. */
bool client_knows_context(const struct client *client);

/* Copies `system`, and takes `messages` and `tools` (agent/history/message.h). `tools` may be NULL.
 * `done` follows from the loop. */
void client_ask(struct client *client, const char *system, json_t *messages, json_t *tools,
                watch_callback *done, void *data);
/* Drops the request, and no callback follows. What arrived stays in `reply`. */
void client_cancel(struct client *client);
void client_release(struct client *client);

/* Returns where the next request goes. The text in the result is borrowed. */
struct endpoint client_endpoint(const struct client *client);

#endif
