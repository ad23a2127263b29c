#include "tui/safe_text.h"

#include <stdio.h>
#include <string.h>

#include "base/unicode.h"

enum {
    ESCAPE = 0x1B,
    DELETE = 0x7F,
    /* What runs on for longer is no sequence, and is shown as text. */
    MAX_SEQUENCE = 2048,
};

/* True for characters that reorder or hide the text around them. */
static bool is_deceptive(uint32_t code)
{
    return (code >= 0x80 && code <= 0x9F) || code == 0x061C || code == 0x200B || code == 0x200E ||
           code == 0x200F || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069) || code == 0xFEFF;
}

static void add_character(struct buffer *out, uint32_t code)
{
    if ((code < ' ' && code != '\n' && code != '\t') || code == DELETE)
        buffer_format(out, "^%c", (char)(code ^ 0x40));
    else if (is_deceptive(code))
        buffer_format(out, "<U+%04X>", code);
    else
        utf8_encode(out, code);
}

/* Returns the length of the escape sequence at `at`: 0 if more input must tell, and 1 if there is
 * none. */
static size_t sequence_length(const char *at, size_t length)
{
    if (length < 2)
        return 0;
    bool is_string = at[1] && strchr("]P_^", at[1]);
    for (size_t i = at[1] == '[' || is_string ? 2 : 1; i < length; i++) {
        if (i == MAX_SEQUENCE || at[i] == '\n')
            return 1;
        if (is_string) {
            if (at[i] == '\a' || (at[i] == '\\' && at[i - 1] == ESCAPE))
                return i + 1;
        } else if (at[i] < ' ' || at[i] > '~') {
            return 1;
        } else if (at[i] >= (at[1] == '[' ? '@' : '0')) {
            return i + 1;
        }
    }
    return 0;
}

static bool sets_colour(const char *sequence, size_t length)
{
    return length >= 3 && sequence[1] == '[' && sequence[length - 1] == 'm' &&
           strspn(sequence + 2, "0123456789;:") == length - 3;
}

/* Returns how many bytes it used; 0 when it needs more, which never happens at the `end`. */
static size_t add_next(enum text_source source, const char *at, size_t length, bool end,
                       struct buffer *out)
{
    if (*at == '\r') {
        if (length == 1 && !end)
            return 0;
        /* A progress bar's carriage return overwrites only the command's own line. */
        if (length == 1 || at[1] != '\n')
            buffer_add_text(out, source == TEXT_PLAIN ? "^M" : "\r");
        return 1;
    }
    size_t size = *at == ESCAPE && source != TEXT_PLAIN ? sequence_length(at, length) : 1;
    if (size > 1) {
        if (source == TEXT_COMMAND_COLOURED && sets_colour(at, size))
            buffer_add(out, at, size);
        return size;
    }
    if (!end && (size == 0 || (length < 4 && utf8_unfinished(at, length) == length)))
        return 0;
    uint32_t code = 0;
    size = utf8_decode(at, length, &code);
    add_character(out, size ? code : UNICODE_REPLACEMENT);
    return size ? size : 1;
}

static size_t printable_run(const char *at, size_t length)
{
    size_t run = 0;
    while (run < length && ((at[run] >= ' ' && at[run] <= '~') || at[run] == '\n'))
        run++;
    return run;
}

static void drain(struct text_filter *filter, bool end, struct buffer *out)
{
    const struct buffer *pending = &filter->pending;
    size_t done = 0;
    while (done < pending->length) {
        size_t used = printable_run(pending->data + done, pending->length - done);
        buffer_add(out, pending->data + done, used);
        if (!used)
            used = add_next(filter->source, pending->data + done, pending->length - done, end, out);
        if (!used)
            break;
        done += used;
    }
    buffer_drop_front(&filter->pending, done);
}

void text_filter_add(struct text_filter *filter, const char *bytes, size_t length,
                     struct buffer *out)
{
    buffer_add(&filter->pending, bytes, length);
    drain(filter, false, out);
}

void text_filter_end(struct text_filter *filter, struct buffer *out)
{
    drain(filter, true, out);
    buffer_release(&filter->pending);
}

char *safe_text(const char *text)
{
    struct text_filter filter = {TEXT_PLAIN, {0}};
    struct buffer out = {0};
    text_filter_add(&filter, text, strlen(text), &out);
    text_filter_end(&filter, &out);
    return buffer_take(&out);
}

void complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = xvformat(format, arguments);
    va_end(arguments);
    AUTO_FREE char *safe = safe_text(text);
    fprintf(stderr, "dgc: %s\n", safe);
}
