/* Which hooks an occasion is for. */
#ifndef AGENT_HOOKS_MATCHER_H
#define AGENT_HOOKS_MATCHER_H

#include "agent/hooks/exchange.h"

/* A matcher that cannot be used matches nothing, and the user is told so once. For a hook
 * that blocks on failure it matches everything instead, and sets `fault`, as does a hook that
 * has one of its own. */
bool hook_applies(const struct context *context, const struct hook *hook,
                  const struct hook_occasion *occasion, struct error *fault);

#endif
