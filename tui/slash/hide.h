/* /sandbox hide, which adds to sandbox_hide, and /sandbox unhide. */
#ifndef TUI_SLASH_HIDE_H
#define TUI_SLASH_HIDE_H

#include "tui/slash/command.h"

slash_handler hide_run;
bool hide_undo(struct shell *shell, const char *words, struct buffer *out, struct error *error);

#endif
