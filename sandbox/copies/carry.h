/* Decides which of a command's changes to a config file may reach the host by themselves. */
#ifndef SANDBOX_COPIES_CARRY_H
#define SANDBOX_COPIES_CARRY_H

#include "sandbox/copies/remotes.h"
#include "sandbox/plan/plan.h"

/* Everything is borrowed. The tables are those of values.h. */
struct carry {
    const struct plan *plan;
    const struct policy *policy;
    const char *git_dir;
    /* It is NULL for config.worktree, where git keeps no remote. */
    const struct remotes *remotes;
    json_t *host;
    json_t *inside;
};

/* Returns those of the `changes` that are harmless on the host. The caller owns the result. */
json_t *carry_choose(const struct carry *carry, json_t *changes);
/* Returns true for a URL that takes the user's git to no program that a command could choose. */
bool carry_is_ordinary_url(const struct plan *plan, const char *url);

#endif
