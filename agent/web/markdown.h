/* Writes Markdown. Spaces, line ends and marks wait for the next text, so that an element without
 * any leaves no trace. */
#ifndef AGENT_WEB_MARKDOWN_H
#define AGENT_WEB_MARKDOWN_H

#include <stdbool.h>

#include "base/buffer.h"

/* Of several gaps in a row, the widest is written. */
enum gap {
    GAP_NONE,
    GAP_SPACE,
    GAP_LINE,
    GAP_PARAGRAPH,
};

/* It starts zeroed, and owns its buffers. */
struct markdown {
    struct buffer text;
    /* What starts each line, within lists and quotes. */
    struct buffer margin;
    /* The same for the next line, which still has the markers of new list items. */
    struct buffer next_margin;
    /* The marks that were opened since the last text. */
    struct buffer marks;
    enum gap gap;
    /* While this is not 0, as in a heading or a table's cell, no gap is more than a space. */
    int one_line;
};

void markdown_gap(struct markdown *out, enum gap gap);
/* Adds prose, in which a run of white space is one space. */
void markdown_add_prose(struct markdown *out, const char *text);
/* Adds `text` as it is, with the margin before each of its lines. */
void markdown_add_verbatim(struct markdown *out, const char *text);
/* Opens a span with `mark`. Returns what `markdown_close` needs to take back an empty one. */
size_t markdown_open(struct markdown *out, const char *mark);
void markdown_close(struct markdown *out, size_t opened, const char *mark);
/* Indents the next line by `first`, and later ones by `rest`, which is as long. */
void markdown_indent(struct markdown *out, const char *first, const char *rest);
void markdown_outdent(struct markdown *out, const char *rest);
/* Returns true once the text has passed its limit, after which nothing more is added. */
bool markdown_is_full(const struct markdown *out);
void markdown_release(struct markdown *out);

#endif
