/* The key that goes through the permission modes. */
#ifndef TUI_SCREEN_MODE_KEY_H
#define TUI_SCREEN_MODE_KEY_H

#include "tui/shell/shell.h"

/* Changes to the next mode for this launch, and never to `auto`. Returns a line that says what the
 * mode means, or why `confined` was `skipped`. The caller frees it. */
char *mode_key_press(struct shell *shell, bool *skipped);

#endif
