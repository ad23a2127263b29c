/* The one grant that is a switch and not a list: /sandbox allow signing. */
#ifndef TUI_SLASH_SIGNING_GRANT_H
#define TUI_SLASH_SIGNING_GRANT_H

#include "tui/slash/command.h"

/* `words` are what follows "allow signing". */
bool signing_grant_give(struct shell *shell, const char *words, struct buffer *out,
                        struct error *error);
/* Revokes it if it is given and `words` name it. With no words it only lists it. */
bool signing_grant_revoke(struct shell *shell, const char *words, struct buffer *out,
                          struct error *error);

#endif
