/*
 * The user's own ~/.claude/settings.json. Its deny and ask rules hold in dgc too. What it allows
 * and runs was granted to another program, and is not used.
 */
#ifndef CONFIG_CLAUDE_PERSONAL_H
#define CONFIG_CLAUDE_PERSONAL_H

#include "config/settings.h"
#include "sandbox/host.h"

/* Names the unused members in `notices`, unless that is NULL or an earlier launch named them. */
bool claude_personal_apply(const struct host *host, struct settings *settings,
                           struct strings *notices, struct error *error);

#endif
