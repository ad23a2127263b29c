#include "agent/permissions/urls.h"

#include <string.h>

#include "agent/http/url.h"
#include "base/glob.h"
#include "config/rules.h"

static bool domain_matches(const char *domain, const struct address *address)
{
    AUTO_FREE char *place = address_text(address);
    return address_matches(address, domain) ||
           (strchr(domain, '*') &&
            (glob_match_text(domain, address->host) || glob_match_text(domain, place)));
}

bool urls_any_domain_matches(const struct strings *patterns, const char *text)
{
    AUTO(url) url = {0};
    if (!url_parse(&url, NULL, text, NULL))
        return false;
    for (size_t i = 0; i < patterns->count; i++) {
        AUTO_FREE char *domain = rules_domain(patterns->items[i]);
        if (domain && domain_matches(domain, &url.address))
            return true;
    }
    return false;
}

bool urls_may_match(const char *pattern, const char *text)
{
    AUTO(url) url = {0};
    if (!url_parse(&url, NULL, text, NULL))
        return false;
    AUTO_FREE char *domain = rules_domain(pattern);
    if (domain)
        return domain_matches(domain, &url.address);
    return glob_match_text(pattern, url.text) || glob_match_text(pattern, url.plain) ||
           glob_match_text(pattern, text) || domain_matches(pattern, &url.address);
}

void urls_suggest_rule(const char *text, struct strings *rules)
{
    AUTO(url) url = {0};
    if (url_parse(&url, NULL, text, NULL))
        strings_format(rules, "WebFetch(domain:%s)", url.address.host);
}
