/* The user's own editor, on the user's terminal, for a long prompt. */
#ifndef TUI_SCREEN_EXTERNAL_EDITOR_H
#define TUI_SCREEN_EXTERNAL_EDITOR_H

#include "tui/shell/shell.h"

/* Turns the loop until the editor has exited. Returns the new text, which the caller frees, or NULL
 * on failure. */
char *external_editor_run(const struct shell *shell, const char *text, struct error *error);

#endif
