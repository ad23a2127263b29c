/* Parses and rewrites the head of a request to the proxy, which comes from a confined command. */
#ifndef SANDBOX_NETWORK_PROXY_REQUEST_H
#define SANDBOX_NETWORK_PROXY_REQUEST_H

#include <stdint.h>

#include "base/address.h"
#include "base/buffer.h"
#include "base/error.h"

/* A request owns all its members. */
struct proxy_request {
    char *method;
    /* The target, which always has a port. */
    struct address address;
    /* The path and query, or NULL for CONNECT. */
    char *path;
    /* The headers to pass on, each ending in CRLF. Host and hop-by-hop headers are left out. */
    struct buffer headers;
    bool chunked;
    uint64_t body_length;
};

/* Returns the length of the head in `bytes`, with its empty line, or 0 until all of it has come. */
size_t proxy_head_length(const struct buffer *bytes);
/* `request` starts zeroed. */
bool proxy_request_parse(struct proxy_request *request, const char *head, size_t length,
                         struct error *error);
/*
 * Appends the head to send on, which names the very host that was checked. `for_proxy` is NULL when
 * it goes to the server. For an upstream proxy it holds that proxy's header lines, if any.
 */
void proxy_request_write(const struct proxy_request *request, const char *for_proxy,
                         struct buffer *out);
void proxy_request_release(struct proxy_request *request);

#endif
