/* The patterns that "always" offers for a command line. */
#ifndef AGENT_PERMISSIONS_PREFIX_H
#define AGENT_PERMISSIONS_PREFIX_H

#include "base/shell_lexer.h"
#include "base/strings.h"

/*
 * Adds to `offered` the patterns that, along with those already `allowed`, cover the line. Each is
 * a prefix such as `git diff *` where the program is known to suit one, and otherwise exact.
 */
void prefix_suggest(const char *text, const struct shell_line *line, const struct strings *allowed,
                    struct strings *offered);
/* Adds the pattern for the whole line, letter for letter. */
void prefix_suggest_exact(const char *text, struct strings *offered);

#endif
