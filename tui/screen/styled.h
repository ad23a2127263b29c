/*
 * Styled text is text that is safe for a terminal, plus SGR sequences such as ESC [ 1 m. A
 * command's own colours arrive in that form, so everything on the screen is laid out and painted
 * one way.
 */
#ifndef TUI_SCREEN_STYLED_H
#define TUI_SCREEN_STYLED_H

#include <stdint.h>

#include "base/strings.h"

/* There is no yellow, blue, cyan or white: each is unreadable on either a dark or a light
 * background. */
#define SGR_RESET "\033[0m"
#define SGR_BOLD "\033[1m"
#define SGR_DIM "\033[2m"
#define SGR_ITALIC "\033[3m"
#define SGR_UNDERLINE "\033[4m"
#define SGR_REVERSE "\033[7m"
#define SGR_RED "\033[31m"
#define SGR_GREEN "\033[32m"
#define SGR_MAGENTA "\033[35m"
/* The accent lies between blue and cyan, and is cyan where there are only eight colours. */
#define SGR_ACCENT "\033[38;5;31m"

/* A key and what it does, for the last row of a dialog. Both are string literals. */
#define KEY_HINT(key, meaning) SGR_BOLD SGR_ACCENT key SGR_RESET " " meaning

/* One character or one sequence. */
struct token {
    size_t length;
    bool is_sequence;
    /* The code is U+FFFD for what the locale cannot print. */
    uint32_t code;
    int width;
};

struct token styled_token(const char *text);
int styled_width(const char *text);
/* Cuts the text to `width`, ending in an ellipsis if it was longer. The caller frees the result. */
char *styled_fit(const char *text, int width);
/* Makes any text safe, and puts it on one line. The caller frees the result. */
char *styled_one_line(const char *text);
/* Repeats `piece` `count` times. The caller frees the result. */
char *styled_repeat(const char *piece, int count);
/* Returns a line across `width` that holds the `label`, which may be empty. The caller frees it. */
char *styled_rule(const char *label, int width);

struct wrapping {
    int width;
    /* These styled texts start the first row and every other row. Either may be NULL. */
    const char *first;
    const char *rest;
    /* Rows break at spaces where they can. Otherwise every character is kept where it falls. */
    bool at_words;
};

/* Adds at least one row. Each row starts unstyled and sets what it needs. */
void styled_wrap(struct strings *rows, const char *text, struct wrapping wrapping);

#endif
