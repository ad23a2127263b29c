/* libcurl on the event loop: one request at a time, over a connection that is kept. */
#ifndef AGENT_HTTP_HTTP_H
#define AGENT_HTTP_HTTP_H

#include "base/error.h"
#include "base/loop.h"

struct http;

enum http_outcome {
    /* The server answered, with any status, and the answer ended. */
    HTTP_ANSWERED,
    HTTP_UNREACHABLE,
    HTTP_DROPPED,
    /* In a way that another attempt would not mend. */
    HTTP_BROKEN,
};

/* Everything is copied. */
struct http_request {
    const char *url;
    /* NULL sends no key. */
    const char *bearer;
    /* JSON to post; NULL makes it a GET. */
    const char *body;
    /* Seconds that the server may stay silent; 0 is no limit. */
    double silence_timeout;
    /* False gives up on the answer. It must not call into `http`. */
    bool (*received)(void *data, long status, const char *bytes, size_t length);
    /* From the loop. `cause` is borrowed, and NULL when it was answered. */
    void (*finished)(void *data, enum http_outcome outcome, long status, const char *cause);
    void *data;
};

/* Starts nothing yet. */
struct http *http_new(struct loop *loop);
bool http_send(struct http *http, const struct http_request *request, struct error *error);
/* How long the last answer's headers ask to wait, in seconds; negative when they do not. */
double http_asked_delay(const struct http *http);
/* No callback follows. */
void http_cancel(struct http *http);
void http_free(struct http *http);

#endif
