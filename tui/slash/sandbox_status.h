/* The forms of /sandbox that report: the short answer and the full guarantees. */
#ifndef TUI_SLASH_SANDBOX_STATUS_H
#define TUI_SLASH_SANDBOX_STATUS_H

#include "tui/shell/shell.h"

/* Appends about ten rows of 80 columns. A script gets the whole report of dgc doctor instead. */
void sandbox_status_write(const struct shell *shell, struct buffer *out);
/* Appends the state, with every guarantee and everything that is not covered. */
void sandbox_status_write_guarantees(const struct shell *shell, struct buffer *out);

#endif
