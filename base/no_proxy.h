/* The list of hosts in the variable NO_PROXY. */
#ifndef BASE_NO_PROXY_H
#define BASE_NO_PROXY_H

#include "base/address.h"

/* Returns whether `list`, which may be NULL, names `target`, its domain or its range. */
bool no_proxy_exempts(const char *list, const struct address *target);

#endif
