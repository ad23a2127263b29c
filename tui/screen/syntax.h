/* Colours source code a line at a time, in time that is linear in its length. */
#ifndef TUI_SCREEN_SYNTAX_H
#define TUI_SCREEN_SYNTAX_H

#include "tui/screen/languages.h"

/* The state between lines. Without a language, all text is plain. */
struct syntax {
    const struct language *language;
    /* The string or comment that an earlier line left open, or NULL. */
    const struct region *open;
};

/* Moves the state past a line. */
void syntax_pass(struct syntax *syntax, const char *line);
/*
 * Moves the state past a safe line, and returns it styled. Plain text has the style `base`. `marks`
 * is NULL, or says for each byte whether it is to stand out. The caller frees the result.
 */
char *syntax_colour(struct syntax *syntax, const char *line, const char *base, const bool *marks);

#endif
