#include "sandbox/network/rules.h"

#include <netinet/in.h>
#include <string.h>

#include "base/ip.h"
#include "base/memory.h"

/* IPv4 is written as IPv6 maps it, which is also how a resolver may give it. */
struct range {
    const char *start;
    unsigned bits;
};

static const struct range local_ranges[] = {
    {"::ffff:127.0.0.0", 104},
    {"::ffff:0.0.0.0", 104},
    {"::ffff:169.254.0.0", 112},
    {"::ffff:224.0.0.0", 99},
    {"::", 96},
    {"fe80::", 10},
    {"ff00::", 8},
    /* These metadata services are not link-local. The last is Azure's, and looks public. */
    {"fd00:ec2::", 32},
    {"::ffff:100.100.100.200", 128},
    {"::ffff:168.63.129.16", 128},
};

static const struct range private_ranges[] = {
    {"::ffff:10.0.0.0", 104},
    {"::ffff:100.64.0.0", 106},
    {"::ffff:172.16.0.0", 108},
    {"::ffff:192.0.0.0", 120},
    {"::ffff:192.168.0.0", 112},
    {"::ffff:198.18.0.0", 111},
    {"fc00::", 7},
    {"fec0::", 10},
    {"64:ff9b:1::", 48},
};

bool rules_list_host(const struct strings *patterns, const struct address *address)
{
    for (size_t i = 0; i < patterns->count; i++) {
        if (address_matches(address, patterns->items[i]))
            return true;
    }
    return false;
}

bool rules_list_port(const struct strings *ports, const struct address *address)
{
    AUTO_FREE char *port = xformat("%d", address->port);
    return address_is_localhost(address) && strings_contain(ports, port);
}

/* An address of NAT64 or 6to4 leads to the IPv4 address that it holds. */
static struct in6_addr final_address(const struct in6_addr *ip)
{
    bool is_6to4 = ip_is_in_range(ip, "2002::", 16);
    if (!is_6to4 && !ip_is_in_range(ip, "64:ff9b::", 96))
        return *ip;
    struct in6_addr mapped = {.s6_addr = {[IP_V4_OFFSET - 2] = 0xFF, 0xFF}};
    memcpy(mapped.s6_addr + IP_V4_OFFSET, ip->s6_addr + (is_6to4 ? 2 : IP_V4_OFFSET),
           sizeof(struct in_addr));
    return mapped;
}

/* Returns true when `ip` leads into one of the ranges, or is no address at all. */
static bool leads_into(const char *ip, const struct range *ranges, size_t count)
{
    struct in6_addr parsed;
    if (!ip_parse(ip, &parsed))
        return true;
    parsed = final_address(&parsed);
    for (size_t i = 0; i < count; i++) {
        if (ip_is_in_range(&parsed, ranges[i].start, ranges[i].bits))
            return true;
    }
    return false;
}

/* Returns true for an IP address that leads back to this machine, or to what only it can reach. */
static bool is_local(const char *ip)
{
    return leads_into(ip, local_ranges, COUNT_OF(local_ranges));
}

bool rules_is_public(const char *ip)
{
    return !is_local(ip) && !leads_into(ip, private_ranges, COUNT_OF(private_ranges));
}

bool rules_is_ip(const char *host)
{
    return ip_parse(host, &(struct in6_addr){0});
}

char *rules_explain_unlisted(const struct address *address)
{
    AUTO_FREE char *place = address_text(address);
    return xformat("%s is not an allowed host; /sandbox network allow %s adds it", place, place);
}

bool rules_allow_ip(const struct strings *patterns, const char *ip, int port)
{
    AUTO(address) address = {xstrdup(ip), port};
    return !is_local(ip) || rules_list_host(patterns, &address);
}

bool rules_may_ask(const struct address *address)
{
    return !rules_is_ip(address->host) || address_is_loopback(address) || !is_local(address->host);
}
