/* Host names and ports as text. Nothing here looks a name up. */
#ifndef BASE_ADDRESS_H
#define BASE_ADDRESS_H

#include <netinet/in.h>
#include <stdbool.h>
#include <sys/socket.h>

union socket_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

struct address {
    /*
     * The host is owned, in lower case, without brackets or a final dot. An IP address has its
     * usual form.
     */
    char *host;
    /* The port is 0 when none is given. */
    int port;
};

/* Returns 0 unless the whole text is a port number. */
int address_parse_port(const char *text);
/* Parses HOST, HOST:PORT, [IPV6]:PORT or IPV6 into the zeroed `address`. */
bool address_parse(struct address *address, const char *text);
/* Parses as `address_parse` does, and also accepts *.DOMAIN for the host. */
bool address_parse_pattern(struct address *address, const char *text);
/* Returns where the host starts in a URL, past any user, or NULL if `url` has no scheme. */
const char *address_in_url(const char *url);
/* Parses that host, and the port if the URL gives one. */
bool address_parse_url(struct address *address, const char *url);
/* A pattern without a port matches any. *.DOMAIN matches the names below DOMAIN, not DOMAIN. */
bool address_matches(const struct address *address, const char *pattern);
/* Returns true for an IP address that connects to the loopback, as 0.0.0.0 also does. */
bool address_is_loopback(const struct address *address);
/* Returns true for the three usual names of this machine: localhost, 127.0.0.1 and ::1. */
bool address_is_localhost(const struct address *address);
/* Returns the address in a form that `address_parse` reads. The caller frees it. */
char *address_text(const struct address *address);
void address_release(struct address *address);

#endif
