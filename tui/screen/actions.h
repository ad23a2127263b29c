/* What the keys do, and the queue of lines that wait for the agent. */
#ifndef TUI_SCREEN_ACTIONS_H
#define TUI_SCREEN_ACTIONS_H

#include "tui/screen/state.h"

/* Acts on a key. Call it between steps of the loop, never from inside one. */
void screen_press(struct screen *screen, const struct press *press);
/* Starts the next queued line if the agent is idle, and offers a turn the prompts that follow. */
void screen_run_queued(struct screen *screen);
/* Makes the lines that the turn has not taken the first of the queue. */
void screen_stop_steering(struct screen *screen);
/* Puts the queued lines back into the input, since they assumed that the turn would finish. */
void screen_return_queued(struct screen *screen);
/* Gives the terminal back, and stops dgc as Ctrl-Z would. */
void screen_suspend(struct screen *screen, bool whole_group);

#endif
