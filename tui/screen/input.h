/* The text being typed. libedit holds and edits it, one whole key at a time, and draws nothing.
 * A long paste is one character to it, and is shown as a placeholder. */
#ifndef TUI_SCREEN_INPUT_H
#define TUI_SCREEN_INPUT_H

#include "tui/editing/pastes.h"
#include "tui/screen/keys.h"
#include "tui/screen/terminal.h"

struct input;

/* Returns NULL when libedit cannot start. */
struct input *input_new(void);
/* Handles typing, deleting and moving within a line. Any other key does nothing. */
void input_edit(struct input *input, const struct press *press);
/* Moves the cursor to the line above (-1) or below (1). Returns false when there is none. */
bool input_move_line(struct input *input, int direction);
/* Replaces the last `length` bytes before the cursor. */
void input_replace(struct input *input, size_t length, const char *text);
void input_set(struct input *input, const char *text);

bool input_has_room(const struct input *input, const char *text);
bool input_is_empty(const struct input *input);
/* The caller frees the results of these two. The first has each paste whole, and the second has one
 * character in its place. */
char *input_text(const struct input *input);
char *input_before_cursor(const struct input *input);
/* Returns the long pastes so far, borrowed. */
const struct pastes *input_pastes(const struct input *input);

/* Adds the rows around the cursor, at most `height`, and puts the frame's cursor in them. */
void input_render(struct input *input, int width, int height, struct frame *frame);
void input_free(struct input *input);

#endif
