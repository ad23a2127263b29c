/* The real program in tmux, started from a real shell, on a socket of the scene's own. */
#ifndef TESTS_SUPPORT_PANE_H
#define TESTS_SUPPORT_PANE_H

#include "tests/support/model.h"
#include "tui/screen/pen.h"

#define KEYS(...) pane_keys(ARGS(__VA_ARGS__))

/* Starts tmux, with bash at its prompt. */
void pane_open(int width, int height);
/* Types `dgc OPTIONS` into that bash. When dgc ends, bash prints "dgc ended: STATUS". */
void pane_launch(const char *options);
/* Both at 80x24, and waits until the status bar knows the sandbox. */
void pane_start(const char *options);
/* Leaves by /exit, and asserts a clean end. */
void pane_finish(void);
pid_t pane_pid(void);

const char *tmux(const char *const *arguments);
/* By tmux's names; any other word is typed. */
void pane_keys(const char *const *keys);
/* Types the line and Enter. */
void pane_enter(const char *line);
void pane_paste(const char *text);
void pane_resize(int width, int height);

/* What is on the screen now, and how the first `text` on it is drawn. */
const char *pane_text(void);
struct pen pane_pen(const char *text);
/* These wait for the screen to be so, and return it. */
const char *pane_shows(const char *text);
const char *pane_lacks(const char *text);
/* The whole screen but its empty rows. In a row, `*` is any text. */
const char *pane_is(const char *rows);

#endif
