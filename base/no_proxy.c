#include "base/no_proxy.h"

#include <stdlib.h>
#include <string.h>

#include "base/ip.h"
#include "base/strings.h"
#include "base/text.h"

static bool is_exempt_by(const char *entry, const struct address *target)
{
    const char *slash = strchr(entry, '/');
    AUTO_FREE char *name =
        xstrndup(entry + strspn(entry, "*."), strcspn(entry + strspn(entry, "*."), "/"));
    AUTO_FREE char *below = xformat("*.%s", name);
    struct in6_addr ip;
    if (!slash)
        return text_equal(entry, "*") || address_matches(target, name) ||
               address_matches(target, below);
    unsigned long bits = strtoul(slash + 1, NULL, 10) + (strchr(name, ':') ? 0 : 8 * IP_V4_OFFSET);
    return bits <= 8 * sizeof(ip) && ip_parse(target->host, &ip) &&
           ip_is_in_range(&ip, name, (unsigned)bits);
}

bool no_proxy_exempts(const char *list, const struct address *target)
{
    AUTO(strings) entries = {0};
    strings_split(&entries, list ? list : "", ", ");
    for (size_t i = 0; i < entries.count; i++) {
        if (is_exempt_by(entries.items[i], target))
            return true;
    }
    return false;
}
