/* Asks an endpoint which models it has. */
#ifndef AGENT_MODEL_CATALOG_H
#define AGENT_MODEL_CATALOG_H

#include "agent/http/http.h"
#include "base/buffer.h"
#include "base/strings.h"
#include "config/connection.h"

/* A catalog owns everything in it. Once it is `done`, it has either models or an error. */
struct catalog {
    bool done;
    struct strings models;
    struct error error;
    /* The endpoint is there, but did not take the key. */
    bool refused;
    bool unreachable;

    struct http *http;
    char *url;
    struct strings headers;
    unsigned pages;
    struct buffer body;
};

/* `catalog` starts zeroed. The endpoint is copied, and needs no model. */
void catalog_request(struct catalog *catalog, struct loop *loop, const struct endpoint *endpoint);
void catalog_release(struct catalog *catalog);

#endif
