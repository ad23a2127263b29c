/* Makes any bytes safe to write to a terminal: they can neither control it nor disguise
 * themselves. */
#ifndef TUI_SAFE_TEXT_H
#define TUI_SAFE_TEXT_H

#include <stdbool.h>

#include "base/buffer.h"

enum text_source {
    /* Every control character is shown, as ^[ or <U+202E>. */
    TEXT_PLAIN,
    /* The text is a command's output, whose escape sequences are dropped. */
    TEXT_COMMAND,
    /* The text is a command's output, whose escape sequences are dropped unless they set
     * colours. */
    TEXT_COMMAND_COLOURED,
};

/* A filter for text that comes in pieces, which may split a character or a sequence. */
struct text_filter {
    enum text_source source;
    struct buffer pending;
};

void text_filter_add(struct text_filter *filter, const char *bytes, size_t length,
                     struct buffer *out);
/* Adds what was still held back. */
void text_filter_end(struct text_filter *filter, struct buffer *out);

/* Makes a whole text safe, as TEXT_PLAIN. The caller frees the result. */
char *safe_text(const char *text);
/* Writes "dgc: ", the text made safe, and a newline to standard error. */
void complain(const char *format, ...) PRINTF_LIKE(1);

#endif
