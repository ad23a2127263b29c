/* Lines from standard input, read while the loop keeps turning. */
#ifndef TUI_LINES_LINE_READER_H
#define TUI_LINES_LINE_READER_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/loop.h"

/* The owner zeroes it, and sets `loop`. */
struct line_reader {
    struct loop *loop;
    struct watch readable;
    struct buffer pending;
    /* How much of `pending` is known to hold no newline. */
    size_t searched;
    bool ended;
    struct error error;
};

/* Returns the next whole line without its end, or NULL when none has arrived yet. The caller frees
 * it. */
char *line_reader_take(struct line_reader *reader);
/* Turns the loop once, reading if there is input. */
void line_reader_step(struct line_reader *reader);
/* Forgets what has arrived. */
void line_reader_discard(struct line_reader *reader);
void line_reader_release(struct line_reader *reader);

#endif
