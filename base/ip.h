/* IP addresses as numbers. IPv4 is held as IPv6 maps it. */
#ifndef BASE_IP_H
#define BASE_IP_H

#include <netinet/in.h>
#include <stdbool.h>

enum {
    /* The IPv4 address starts at this byte of the one that maps it. */
    IP_V4_OFFSET = 12,
};

bool ip_parse(const char *text, struct in6_addr *ip);
/* Returns whether `ip` has the first `bits` bits, of 128, of the address `start`. */
bool ip_is_in_range(const struct in6_addr *ip, const char *start, unsigned bits);

#endif
