#include "base/ip.h"

#include <arpa/inet.h>
#include <string.h>
#include <sys/socket.h>

#include "base/memory.h"

bool ip_parse(const char *text, struct in6_addr *ip)
{
    AUTO_FREE char *mapped = xformat("%s%s", strchr(text, ':') ? "" : "::ffff:", text);
    return inet_pton(AF_INET6, mapped, ip) == 1;
}

bool ip_is_in_range(const struct in6_addr *ip, const char *start, unsigned bits)
{
    struct in6_addr range;
    if (!ip_parse(start, &range))
        return false;
    for (unsigned bit = 0; bit < bits; bit++) {
        if ((ip->s6_addr[bit / 8] ^ range.s6_addr[bit / 8]) & (0x80U >> bit % 8))
            return false;
    }
    return true;
}
