/* The prompt of -p, with what is piped in. */
#ifndef TUI_LINES_PIPED_PROMPT_H
#define TUI_LINES_PIPED_PROMPT_H

#include "base/error.h"

/* `given` may be "-", for the input alone. The caller frees the result. */
char *piped_prompt_read(const char *given, struct error *error);

#endif
