/* Calls a user who looks elsewhere, by the terminal's bell and its title. */
#ifndef TUI_SCREEN_ATTENTION_H
#define TUI_SCREEN_ATTENTION_H

#include <stdint.h>

#include "agent/events.h"
#include "config/settings.h"

struct attention {
    /* When the user last pressed a key, or started dgc. */
    int64_t present_ms;
    bool question_waits;
    /* How the last turn ended, as a static title, until the next key or turn. */
    const char *ending;
    bool bell_is_due;
};

void attention_take(struct attention *attention, const struct settings *settings,
                    const struct event *event);
void attention_note_key(struct attention *attention);
/* Rings, and sets or restores the title. A `busy` agent has gone on to a queued line. */
void attention_show(struct attention *attention, const struct settings *settings, bool busy);

#endif
