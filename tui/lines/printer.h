/* Shows the agent's events as plain lines, for line mode and -p. */
#ifndef TUI_LINES_PRINTER_H
#define TUI_LINES_PRINTER_H

#include "agent/events.h"
#include "tui/safe_text.h"

enum style {
    STYLE_PLAIN,
    STYLE_DIM,
    STYLE_BOLD,
    STYLE_GOOD,
    STYLE_BAD,
    STYLE_WARNING,
};

struct printer {
    int fd;
    bool colour;
    /* The printer leaves out reasoning, commands' output and diffs. */
    bool brief;
    /* A person reads along, and no script depends on the words for how a call ended. */
    bool for_person;
    /* A write failed, because the reader went away. */
    bool broken;

    bool mid_line;
    /* The kind of event that is being streamed, and its filter. */
    bool streaming;
    enum event_kind stream;
    struct text_filter filter;
    /* The call whose title is the last thing shown. The pointer is only ever compared. */
    const struct call_summary *last_call;
    /* The diff of the last question, so that the end of its call does not repeat it. */
    char *shown_diff;
};

/* Borrows `fd`. */
void printer_open(struct printer *printer, int fd);
/* Notices and failures go to standard error. */
void printer_show(struct printer *printer, const struct event *event);
/* Prints any text, made safe, on lines of its own. */
void printer_lines(struct printer *printer, enum style style, const char *text);
/* Prints any text, made safe, and leaves the cursor after it. */
void printer_prompt(struct printer *printer, const char *text);
/* Finishes the stream and the line that are open. */
void printer_end_line(struct printer *printer);
void printer_diff(struct printer *printer, const char *diff);
void printer_release(struct printer *printer);

#endif
