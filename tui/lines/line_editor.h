/* libedit on the user's terminal, with history and completion, while the loop keeps turning. */
#ifndef TUI_LINES_LINE_EDITOR_H
#define TUI_LINES_LINE_EDITOR_H

#include "tui/shell/shell.h"

struct line_editor;

/* Borrows `shell`. Returns NULL when libedit cannot start. */
struct line_editor *line_editor_new(struct shell *shell);
/* Returns a line, which the caller frees and which is empty after Ctrl-C. Returns NULL at the end
 * of input, or on exit. */
char *line_editor_read(struct line_editor *editor);
/* Has the next line start out as `text`, which it copies. */
void line_editor_suggest(struct line_editor *editor, const char *text);
/* Handles Ctrl-C, Ctrl-Z or a new size. */
void line_editor_signal(struct line_editor *editor, int signal_number);
/* Call these around anything that is printed while a line is being typed. */
void line_editor_hide(struct line_editor *editor);
void line_editor_redraw(struct line_editor *editor);
void line_editor_free(struct line_editor *editor);

#endif
