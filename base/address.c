#include "base/address.h"

#include <arpa/inet.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "base/memory.h"
#include "base/text.h"

#define DIGITS "0123456789"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz-_." DIGITS

enum {
    MAX_NAME = 253,
    MAX_PORT = 65535,
};

int address_parse_port(const char *text)
{
    long port = *text != '0' && !text[strspn(text, DIGITS)] ? strtol(text, NULL, 10) : 0;
    return port <= MAX_PORT ? (int)port : 0;
}

static char *usual_ipv6(const char *text)
{
    struct in6_addr parsed;
    AUTO_FREE char *usual = xcalloc(INET6_ADDRSTRLEN, 1);
    return inet_pton(AF_INET6, text, &parsed) == 1 &&
                   inet_ntop(AF_INET6, &parsed, usual, INET6_ADDRSTRLEN)
               ? take_text(&usual)
               : NULL;
}

/* Resolvers read 0x7f.1 and 2130706433 as addresses, so a name must not end in a number. */
static bool is_name_or_ipv4(const char *text)
{
    const char *last = strrchr(text, '.') ? strrchr(text, '.') + 1 : text;
    if (!*text || text[strspn(text, NAME_CHARACTERS)] || strlen(text) > MAX_NAME || *text == '.' ||
        strstr(text, ".."))
        return false;
    bool numeric = !last[strspn(last, DIGITS)] || text_after(last, "0x");
    return !numeric || inet_pton(AF_INET, text, &(struct in_addr){0}) == 1;
}

bool address_parse(struct address *address, const char *text)
{
    if ((address->host = usual_ipv6(text)))
        return true;
    bool bracketed = text[0] == '[';
    size_t length = strcspn(text, bracketed ? "]" : ":");
    const char *rest = text + length + (bracketed && text[length]);
    AUTO_FREE char *host = xstrndup(text + bracketed, length - bracketed);
    if (*rest && (*rest != ':' || !(address->port = address_parse_port(rest + 1))))
        return false;
    if (bracketed)
        return text[length] && (address->host = usual_ipv6(host));
    if (text_ends_with(host, "."))
        host[length - 1] = '\0';
    address->host = text_lowered(host);
    return is_name_or_ipv4(address->host);
}

bool address_parse_pattern(struct address *address, const char *text)
{
    const char *domain = text_after(text, "*.");
    if (!address_parse(address, domain ? domain : text))
        return false;
    if (domain)
        replace_text(&address->host, xformat("*.%s", address->host));
    return true;
}

const char *address_in_url(const char *url)
{
    const char *scheme_end = strstr(url, "://");
    if (!scheme_end)
        return NULL;
    const char *start = scheme_end + strlen("://");
    const char *host = start + strcspn(start, "/?#");
    while (host > start && host[-1] != '@')
        host--;
    return host;
}

bool address_parse_url(struct address *address, const char *url)
{
    const char *host = address_in_url(url);
    AUTO_FREE char *place = host ? xstrndup(host, strcspn(host, "/?#")) : NULL;
    return place && address_parse(address, place);
}

bool address_matches(const struct address *address, const char *pattern)
{
    AUTO(address) wanted = {0};
    if (!address_parse_pattern(&wanted, pattern) || (wanted.port && wanted.port != address->port))
        return false;
    return wanted.host[0] == '*' ? text_ends_with(address->host, wanted.host + 1)
                                 : text_equal(address->host, wanted.host);
}

bool address_is_loopback(const struct address *address)
{
    static const char *const others[] = {"0.0.0.0", "::1", "::", NULL};
    return text_in(address->host, others) ||
           (text_after(address->host, "127.") &&
            inet_pton(AF_INET, address->host, &(struct in_addr){0}) == 1);
}

bool address_is_localhost(const struct address *address)
{
    return text_in(address->host, (const char *const[]){"localhost", "127.0.0.1", "::1", NULL});
}

char *address_text(const struct address *address)
{
    bool brackets = strchr(address->host, ':') != NULL;
    AUTO_FREE char *host = xformat(brackets ? "[%s]" : "%s", address->host);
    return address->port ? xformat("%s:%d", host, address->port) : take_text(&host);
}

void address_release(struct address *address)
{
    free_pointer(&address->host);
    address->port = 0;
}
