/* Decides which hosts and addresses the proxy serves. It does no I/O. */
#ifndef SANDBOX_NETWORK_RULES_H
#define SANDBOX_NETWORK_RULES_H

#include "base/address.h"
#include "base/strings.h"

bool rules_list_host(const struct strings *patterns, const struct address *address);
/* Returns true when `address` is one of the granted `ports` of the host's localhost. */
bool rules_list_port(const struct strings *ports, const struct address *address);
/* Returns why `address` is refused, with the grant that would allow it. The caller frees it. */
char *rules_explain_unlisted(const struct address *address);
bool rules_is_ip(const char *host);
/* Returns false for an address of this machine, of its link or of a private network. */
bool rules_is_public(const char *ip);
/* Returns false for an address of this machine or its link, unless that very address is listed. */
bool rules_allow_ip(const struct strings *patterns, const char *ip, int port);
/* Returns false for an address of the link or of a metadata service, which libraries try unbidden.
 */
bool rules_may_ask(const struct address *address);

#endif
