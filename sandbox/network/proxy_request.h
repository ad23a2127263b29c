/* The head of a request to the proxy. It comes from a confined command. */
#ifndef SANDBOX_NETWORK_PROXY_REQUEST_H
#define SANDBOX_NETWORK_PROXY_REQUEST_H

#include <stdint.h>

#include "base/address.h"
#include "base/buffer.h"
#include "base/error.h"

/* Owns everything. */
struct proxy_request {
    char *method;
    /* Always with a port. */
    struct address address;
    /* NULL for CONNECT. */
    char *path;
    /* To pass on, each ending in CRLF: none about the connection, and no Host. */
    struct buffer headers;
    bool chunked;
    uint64_t body_length;
};

/* The length of the head at the start of `bytes`, with its empty line; 0 until that has come. */
size_t proxy_head_length(const struct buffer *bytes);
/* `request` starts zeroed. */
bool proxy_request_parse(struct proxy_request *request, const char *head, size_t length,
                         struct error *error);
/*
 * Appends the head for the server, which names the very host that was checked. For another proxy,
 * `for_proxy` is the header lines for that, perhaps none; otherwise it is NULL.
 */
void proxy_request_write(const struct proxy_request *request, const char *for_proxy,
                         struct buffer *out);
void proxy_request_release(struct proxy_request *request);

#endif
