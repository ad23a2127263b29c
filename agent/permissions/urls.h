/* The patterns of WebFetch rules, matched against a URL. One that cannot be fetched matches none.
 */
#ifndef AGENT_PERMISSIONS_URLS_H
#define AGENT_PERMISSIONS_URLS_H

#include "base/strings.h"

/* Matches as allow rules do: only `domain:HOST` counts, since a star could span a URL's parts. */
bool urls_any_domain_matches(const struct strings *patterns, const char *text);
/* Matches as deny and ask rules do: any other pattern is a glob for the URL, or for its host. */
bool urls_may_match(const char *pattern, const char *text);
/* Adds the rule that "always" offers. */
void urls_suggest_rule(const char *text, struct strings *rules);

#endif
