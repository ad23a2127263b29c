/* One tool call on the screen: what it is, where it ran, its output or diff, and how it ended. */
#ifndef TUI_SCREEN_CARD_H
#define TUI_SCREEN_CARD_H

#include <stdint.h>

#include "agent/events.h"
#include "base/buffer.h"
#include "base/strings.h"

/* A card owns everything in it. Its text is not safe for a terminal yet, since most output is never
 * drawn. */
struct card {
    /* While the call runs, this says whose events the card takes, and is only ever compared.
     * `next_open` is the next such card. */
    const struct call_summary *call;
    struct card *next_open;
    /* The next card of a run of reads and searches. The item owns them all. */
    struct card *next_in_run;
    char *tool;
    char *subject;
    char *where;
    char *diff;
    bool by_user;
    /* The end of the output, and how many lines came before it. */
    struct buffer output;
    uint64_t lines_dropped;
    bool waiting;
    /* How the call ended, or NULL while it runs. */
    char *ending;
    bool failed;
    /* The start is 0 for a call of a resumed conversation, whose time is not known. */
    int64_t started_ms;
    /* When the call ended, or began to wait. */
    int64_t ended_ms;
};

/* Takes any event of its call, the start included. */
void card_update(struct card *card, const struct event *event);
/* Says that the call waits for another question than its own, or no longer does. */
void card_wait(struct card *card, bool waits);
void card_render(const struct card *card, int width, bool expanded, struct strings *rows);
void card_release(struct card *card);

#endif
