#include "tui/screen/markdown.h"

#include <ctype.h>
#include <string.h>

#include "base/buffer.h"
#include "base/text.h"
#include "tui/screen/styled.h"

enum {
    MAX_NESTING = 4,
    /* Deeper lists would leave a narrow screen no room for their text. */
    MAX_INDENT = 16,
};

struct span {
    const char *start;
    const char *end;
    /* The SGR sequences in force around the span. */
    const char *style;
    int depth;
};

static void add_inline(struct buffer *out, struct span span);

static size_t run_length(const char *at, const char *end)
{
    size_t length = 0;
    while (at + length < end && at[length] == *at)
        length++;
    return length;
}

static bool is_word_character(char character)
{
    return isalnum((unsigned char)character) || (unsigned char)character >= 0x80;
}

/* Returns the next run of exactly the marks at `open`, or NULL. */
static const char *find_closer(const char *open, size_t length, const char *end)
{
    for (const char *at = open + length; at < end; at += run_length(at, end)) {
        if (*at != *open || run_length(at, end) != length)
            continue;
        bool inside_word = at + length < end && is_word_character(at[length]);
        if (*open == '`' || (at[-1] != ' ' && !inside_word))
            return at;
    }
    return NULL;
}

/* The three functions below return what follows the element, or NULL when there is none. */

static const char *add_code(struct buffer *out, const char *at, struct span span)
{
    size_t length = run_length(at, span.end);
    const char *closer = find_closer(at, length, span.end);
    if (closer)
        buffer_format(out, SGR_ACCENT "%.*s" SGR_RESET "%s", (int)(closer - at - (ptrdiff_t)length),
                      at + length, span.style);
    return closer ? closer + length : NULL;
}

/* Marks in code that is not quoted, as in snake_case, __init__.py or a*b, are no emphasis. */
static bool opens_emphasis(const char *at, size_t length, struct span span)
{
    if (at[length] == ' ')
        return false;
    if (*at == '_')
        return length == 1 && (at == span.start || at[-1] == ' ');
    return at == span.start || !is_word_character(at[-1]);
}

static const char *add_emphasis(struct buffer *out, const char *at, struct span span)
{
    static const char *const styles[] = {SGR_ITALIC, SGR_BOLD, SGR_BOLD SGR_ITALIC};
    size_t length = run_length(at, span.end);
    bool opens = length && length <= COUNT_OF(styles) && opens_emphasis(at, length, span);
    const char *closer =
        opens && span.depth < MAX_NESTING ? find_closer(at, length, span.end) : NULL;
    if (!closer)
        return NULL;
    AUTO_FREE char *style = xformat("%s%s", span.style, styles[length - 1]);
    buffer_add_text(out, style);
    add_inline(out, (struct span){at + length, closer, style, span.depth + 1});
    buffer_format(out, SGR_RESET "%s", span.style);
    return closer + length;
}

/* The address is always shown, so that a link cannot pass for another. */
static const char *add_link(struct buffer *out, const char *at, struct span span)
{
    const char *middle = memchr(at, ']', (size_t)(span.end - at));
    const char *close =
        middle && middle[1] == '(' ? memchr(middle, ')', (size_t)(span.end - middle)) : NULL;
    if (!close || span.depth >= MAX_NESTING || (at > span.start && is_word_character(at[-1])))
        return NULL;
    AUTO_FREE char *style = xformat("%s" SGR_UNDERLINE, span.style);
    buffer_add_text(out, style);
    add_inline(out, (struct span){at + 1, middle, style, span.depth + 1});
    buffer_format(out, SGR_RESET SGR_DIM " %.*s" SGR_RESET "%s", (int)(close - middle), middle + 1,
                  span.style);
    return close + 1;
}

static void add_inline(struct buffer *out, struct span span)
{
    for (const char *at = span.start; at < span.end;) {
        const char *after = NULL;
        if (*at == '`')
            after = add_code(out, at, span);
        else if (*at == '*' || *at == '_')
            after = add_emphasis(out, at, span);
        else if (*at == '[')
            after = add_link(out, at, span);
        if (after) {
            at = after;
            continue;
        }
        bool escaped = *at == '\\' && at + 1 < span.end && strchr("`*_[]|#", at[1]);
        size_t length = !escaped && strchr("`*_", *at) ? run_length(at, span.end) : 1;
        buffer_add(out, at + escaped, length);
        at += escaped + length;
    }
}

static char *styled_inline(const char *text, const char *style)
{
    struct buffer out = {0};
    buffer_add_text(&out, style);
    add_inline(&out, (struct span){text, text + strlen(text), style, 0});
    return buffer_take(&out);
}

char *markdown_inline(const char *text)
{
    return styled_inline(text, "");
}

static struct markdown_line prose(const char *text, const char *style, char *first, char *rest)
{
    return (struct markdown_line){MARKDOWN_PROSE, styled_inline(text, style), first, rest};
}

static char *styled_code(struct markdown *state, const char *code)
{
    const char *base = state->syntax.language || state->is_diff ? "" : SGR_ACCENT;
    if (state->is_diff && (*code == '+' || *code == '-'))
        base = *code == '+' ? SGR_GREEN : SGR_RED;
    return syntax_colour(&state->syntax, code, base, NULL);
}

static struct markdown_line read_in_fence(struct markdown *state, const char *line, size_t indent)
{
    const char *text = line + indent;
    size_t marks = *text == state->fence ? run_length(text, text + strlen(text)) : 0;
    if (marks >= state->fence_length && !text[marks + strspn(text + marks, " ")]) {
        *state = (struct markdown){0};
        return (struct markdown_line){.kind = MARKDOWN_NOTHING};
    }
    size_t dropped = indent < state->fence_indent ? indent : state->fence_indent;
    char *margin = xformat(
        "%*s", (int)(state->fence_indent < MAX_INDENT ? state->fence_indent : MAX_INDENT) + 2, "");
    return (struct markdown_line){MARKDOWN_CODE, styled_code(state, line + dropped), margin,
                                  xstrdup(margin)};
}

static bool is_rule(const char *text)
{
    const char marks[] = {*text, ' ', '\0'};
    return *text && strchr("-*_", *text) && strlen(text) >= 3 && !text[strspn(text, marks)] &&
           strchr(text + 2, *text);
}

static bool open_fence(struct markdown *state, const char *text, size_t indent)
{
    size_t marks = run_length(text, text + strlen(text));
    if (marks < 3 || !(*text == '~' || (*text == '`' && !strchr(text + marks, '`'))))
        return false;
    const char *name = text + marks + strspn(text + marks, " ");
    *state = (struct markdown){*text,
                               marks,
                               indent,
                               {language_named(name), NULL},
                               language_lists("diff patch", name, strcspn(name, " "))};
    return true;
}

static struct markdown_line read_item(struct markdown *state, const char *text, int indent,
                                      size_t marker_length)
{
    if (open_fence(state, text + marker_length + 1, (size_t)indent + marker_length + 1))
        return (struct markdown_line){.kind = MARKDOWN_NOTHING};
    AUTO_FREE char *marker = marker_length == 1 ? xstrdup("•") : xstrndup(text, marker_length);
    char *first = xformat("%*s%s ", indent, "", marker);
    return prose(text + marker_length + 1, "", first, xformat("%*s", styled_width(first), ""));
}

struct markdown_line markdown_read(struct markdown *state, const char *line)
{
    size_t indent = strspn(line, " ");
    if (state->fence)
        return read_in_fence(state, line, indent);
    const char *text = line + indent;
    int margin = indent < MAX_INDENT ? (int)indent : MAX_INDENT;
    size_t marks = run_length(text, text + strlen(text));
    size_t digits = strspn(text, "0123456789");
    if (open_fence(state, text, indent))
        return (struct markdown_line){.kind = MARKDOWN_NOTHING};
    if (*text == '#' && marks <= 6 && text[marks] == ' ')
        return prose(text + marks + 1, marks <= 2 ? SGR_BOLD SGR_UNDERLINE : SGR_BOLD, NULL, NULL);
    if (is_rule(text))
        return (struct markdown_line){.kind = MARKDOWN_RULE};
    if (*text == '|')
        return (struct markdown_line){.kind = MARKDOWN_TABLE_ROW, .text = xstrdup(text)};
    if (*text == '>')
        return prose(text + 1 + (text[1] == ' '), SGR_ITALIC, xstrdup(SGR_DIM "│ "),
                     xstrdup(SGR_DIM "│ "));
    if (*text && strchr("-*+", *text) && text[1] == ' ')
        return read_item(state, text, margin, 1);
    if (digits && digits <= 9 &&
        (text_after(text + digits, ". ") || text_after(text + digits, ") ")))
        return read_item(state, text, margin, digits + 1);
    return prose(text, "", xformat("%*s", margin, ""), xformat("%*s", margin, ""));
}

void markdown_line_release(struct markdown_line *line)
{
    free_pointer(&line->text);
    free_pointer(&line->first);
    free_pointer(&line->rest);
}
