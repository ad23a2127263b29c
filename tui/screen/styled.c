#include "tui/screen/styled.h"

#include <string.h>
#include <wchar.h>

#include "base/text.h"
#include "base/unicode.h"
#include "tui/safe_text.h"

enum {
    TAB_WIDTH = 8,
    /* A command may set colours for ever without a reset. */
    MAX_STYLE = 256,
};

struct token styled_token(const char *text)
{
    if (*text == '\033') {
        size_t length = strcspn(text, "m");
        return (struct token){.length = length + (text[length] ? 1 : 0), .is_sequence = true};
    }
    uint32_t code = 0;
    size_t length = utf8_decode(text, strnlen(text, 4), &code);
    int width = length ? wcwidth((wchar_t)code) : -1;
    if (width < 0 && code != '\n' && code != '\t')
        code = UNICODE_REPLACEMENT;
    return (struct token){length ? length : 1, false, code, width < 0 ? 1 : width};
}

int styled_width(const char *text)
{
    int width = 0;
    while (*text) {
        struct token token = styled_token(text);
        width += token.width;
        text += token.length;
    }
    return width;
}

char *styled_fit(const char *text, int width)
{
    if (styled_width(text) <= width)
        return xstrdup(text);
    const char *end = text;
    for (int used = 0; *end && (used += styled_token(end).width) < width;)
        end += styled_token(end).length;
    return xformat("%.*s…", (int)(end - text), text);
}

char *styled_one_line(const char *text)
{
    AUTO_FREE char *start = xstrndup(text, utf8_prefix(text, 1024));
    char *safe = safe_text(start);
    for (char *at = safe; (at = strpbrk(at, "\n\t"));)
        *at = ' ';
    return safe;
}

char *styled_repeat(const char *piece, int count)
{
    struct buffer text = {0};
    for (int i = 0; i < count; i++)
        buffer_add_text(&text, piece);
    return buffer_take(&text);
}

char *styled_rule(const char *label, int width)
{
    AUTO_FREE char *start =
        *label ? xformat(SGR_DIM "─ " SGR_RESET "%s" SGR_RESET " ", label) : xstrdup("");
    AUTO_FREE char *rest = styled_repeat("─", width - styled_width(start));
    AUTO_FREE char *rule = xformat("%s" SGR_DIM "%s", start, rest);
    return styled_fit(rule, width);
}

static void track_style(struct buffer *style, const char *sequence, size_t length)
{
    if (text_after(sequence, SGR_RESET) || text_after(sequence, "\033[m") ||
        style->length > MAX_STYLE)
        buffer_resize(style, 0);
    buffer_add(style, sequence, length);
}

/* Returns how many bytes of `text` go on a row with `room` columns. That is never 0 unless the line
 * is empty. */
static size_t measure_row(const char *text, int room, bool at_words)
{
    size_t length = 0;
    size_t after_space = 0;
    for (int column = 0; text[length] && text[length] != '\n';) {
        struct token token = styled_token(text + length);
        int width = token.code == '\t' ? TAB_WIDTH - column % TAB_WIDTH : token.width;
        if (column && column + width > room)
            return at_words && after_space && token.code != ' ' ? after_space : length;
        column += width;
        length += token.length;
        /* Scripts with wide characters have no spaces, and may break anywhere. */
        if (token.code == ' ' || token.width == 2)
            after_space = length;
    }
    return length;
}

static void copy_row(struct buffer *row, struct buffer *style, const char *text, size_t length)
{
    int column = 0;
    for (const char *end = text + length; text < end;) {
        struct token token = styled_token(text);
        if (token.is_sequence)
            track_style(style, text, token.length);
        if (token.code == '\t') {
            token.width = TAB_WIDTH - column % TAB_WIDTH;
            buffer_format(row, "%*s", token.width, "");
        } else {
            buffer_add(row, text, token.length);
        }
        column += token.width;
        text += token.length;
    }
}

void styled_wrap(struct strings *rows, const char *text, struct wrapping wrapping)
{
    AUTO(buffer) style = {0};
    const char *prefix = wrapping.first;
    do {
        struct buffer row = {0};
        if (prefix)
            buffer_format(&row, "%s%s", prefix, strchr(prefix, '\033') ? SGR_RESET : "");
        buffer_add(&row, style.data, style.length);
        size_t length = measure_row(text, wrapping.width - styled_width(prefix ? prefix : ""),
                                    wrapping.at_words);
        copy_row(&row, &style, text, length);
        strings_push(rows, buffer_take(&row));
        text += length;
        if (wrapping.at_words)
            text += strspn(text, " ");
        text += *text == '\n';
        prefix = wrapping.rest;
    } while (*text);
}
