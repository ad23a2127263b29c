/* libcurl on the event loop: one request at a time, over a connection that is kept. */
#ifndef AGENT_HTTP_HTTP_H
#define AGENT_HTTP_HTTP_H

#include "base/error.h"
#include "base/loop.h"
#include "base/strings.h"

struct http;

enum http_outcome {
    /* The server answered, with any status, and the answer ended. */
    HTTP_ANSWERED,
    HTTP_UNREACHABLE,
    HTTP_DROPPED,
    /* The request failed in a way that another attempt would not mend. */
    HTTP_BROKEN,
};

/* Where a request connects, whatever its URL and the proxy variables say. */
struct http_route {
    /* The only IP addresses to try, and their port. */
    const struct strings *ips;
    int port;
    /* If those are a proxy's, this has its header lines, each with CRLF. Otherwise it is NULL. */
    const char *proxy_headers;
};

/* Everything is copied. */
struct http_request {
    const char *url;
    /* Lines such as "Name: value", or NULL for none. */
    const struct strings *headers;
    /* The JSON to post. NULL makes the request a GET. */
    const char *body;
    /* Seconds that the server may stay silent; 0 is no limit. */
    double silence_timeout;
    /* Gets each piece of the body, and returns false to give up on the rest. It must not call into
     * `http`. */
    bool (*received)(void *data, long status, const char *bytes, size_t length);
    /* This is called from the loop. `cause` is borrowed, and NULL when the server answered. */
    void (*finished)(void *data, enum http_outcome outcome, long status, const char *cause);
    void *data;
    /* Another method than GET or POST, such as "DELETE", or NULL. */
    const char *method;
    /* This is optional, and only for the first request of an `http`, which keeps connections. */
    const struct http_route *route;
    /* The body may be compressed. Unpacking it can take long, so only a worker sets this. */
    bool decompresses;
};

/* libcurl is not started before the first request. */
struct http *http_new(struct loop *loop);
bool http_send(struct http *http, const struct http_request *request, struct error *error);
/* Returns how long the last answer's headers ask to wait, in seconds, or a negative number when
 * they do not ask. */
double http_asked_delay(const struct http *http);
/* Returns a header of the last answer, borrowed, or NULL. `name` is in lower case. */
const char *http_header(const struct http *http, const char *name);
/* Drops the request under way. No callback follows. */
void http_cancel(struct http *http);
void http_free(struct http *http);

/* Returns `text` as it may stand in a URL's path or query. The caller frees it. */
char *http_escape(const char *text);
/* Returns whether `url` names that host, which is in lower case. */
bool http_has_host(const char *url, const char *host);

#endif
