/* The grants that are switches and not lists: /sandbox allow signing, commits and localhost. */
#ifndef TUI_SLASH_SWITCH_GRANTS_H
#define TUI_SLASH_SWITCH_GRANTS_H

#include "tui/slash/command.h"

struct switch_grant;

/* Returns the grant that the first of `words` names, or NULL. */
const struct switch_grant *switch_grant_find(const char *words);
/* `words` start with the grant's name. */
bool switch_grant_give(struct shell *shell, const struct switch_grant *grant, const char *words,
                       struct buffer *out, struct error *error);
/* Revokes those that `words` name, or with no words lists them. Returns false if that could not be
 * saved. */
bool switch_grants_revoke(struct shell *shell, const char *words, struct buffer *out,
                          struct error *error);

#endif
