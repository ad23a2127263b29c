/* The URL of a page, in the one form that is both judged and requested. */
#ifndef AGENT_HTTP_URL_H
#define AGENT_HTTP_URL_H

#include "base/address.h"
#include "base/error.h"

/* It owns its members. */
struct url {
    /* The text is written anew from the parts, and has no fragment. */
    char *text;
    /* This form is only for rules to match: it has no query, and its path no % escapes. */
    char *plain;
    /* The address always has a port. */
    struct address address;
    bool uses_tls;
};

/* Parses `text`, relative to `base` unless that is NULL, into the zeroed `url`. It takes only http
 * and https, and no credentials. Without a scheme or a base, it is https. */
bool url_parse(struct url *url, const char *base, const char *text, struct error *error);
void url_release(struct url *url);
/* Returns where a link on the page `base` leads, or NULL. The caller frees it. */
char *url_resolve(const char *base, const char *link);

#endif
