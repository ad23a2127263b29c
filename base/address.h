/* Host names and ports as text. Nothing here looks a name up. */
#ifndef BASE_ADDRESS_H
#define BASE_ADDRESS_H

#include <stdbool.h>

struct address {
    /* Owned. In lower case, without brackets or a final dot; an IP address in its usual form. */
    char *host;
    /* 0 when none is given. */
    int port;
};

/* 0 unless the whole text is a port. */
int address_parse_port(const char *text);
/* HOST, HOST:PORT, [IPV6]:PORT or IPV6. `address` starts zeroed. */
bool address_parse(struct address *address, const char *text);
/* The same, or with *.DOMAIN for the host. */
bool address_parse_pattern(struct address *address, const char *text);
/* A pattern without a port takes any. *.DOMAIN takes every name below DOMAIN, but not that itself.
 */
bool address_matches(const struct address *address, const char *pattern);
/* As HOST:PORT, in a form that parses. The caller frees it. */
char *address_text(const struct address *address);
void address_release(struct address *address);

#endif
