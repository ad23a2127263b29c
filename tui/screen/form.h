/* One question of a slash command: a line to type, or a list to pick from that typing narrows. */
#ifndef TUI_SCREEN_FORM_H
#define TUI_SCREEN_FORM_H

#include "tui/screen/keys.h"
#include "tui/screen/terminal.h"

enum form_state {
    FORM_OPEN,
    FORM_ACCEPTED,
    FORM_CANCELLED,
};

/* A form has its own line, so that a secret never reaches the input, its kill ring or its
 * history. */
struct form {
    /* The title and the choices are borrowed. Without `choices`, the answer is `typed`. */
    const char *title;
    const struct strings *choices;
    bool secret;
    /* The answer may have several lines, which are shown on one row. */
    bool keeps_newlines;

    struct buffer typed;
    /* How many bytes of `typed` follow the cursor. */
    size_t after_cursor;
    /* The index of the selection among the choices that match. */
    size_t selected;
    enum form_state state;
};

void form_press(struct form *form, const struct press *press);
/* Returns the index in `choices` of the one selected, or -1 when none matches. */
long form_choice(const struct form *form);
void form_render(const struct form *form, int width, int height, struct frame *frame);
/* Adds only the row that is typed in, and puts the cursor there. */
void form_render_line(const struct form *form, int width, struct frame *frame);
void form_release(struct form *form);

#endif
