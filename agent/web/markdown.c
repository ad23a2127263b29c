#include "agent/web/markdown.h"

#include <string.h>

#include "base/file.h"

#define MAX_TEXT (32 * MIB)
#define WHITE_SPACE " \t\r\n\f"

bool markdown_is_full(const struct markdown *out)
{
    return out->text.length > MAX_TEXT;
}

void markdown_gap(struct markdown *out, enum gap gap)
{
    if (out->one_line && gap > GAP_SPACE)
        gap = GAP_SPACE;
    if (gap > out->gap)
        out->gap = gap;
}

static void start_line(struct markdown *out)
{
    if (out->text.length)
        buffer_add_text(&out->text, out->gap == GAP_PARAGRAPH ? "\n\n" : "\n");
    buffer_add_text(&out->text, buffer_text(&out->next_margin));
    buffer_resize(&out->next_margin, 0);
    buffer_add_text(&out->next_margin, buffer_text(&out->margin));
}

static void add(struct markdown *out, const char *text, size_t length)
{
    if (markdown_is_full(out))
        return;
    if (out->gap >= GAP_LINE || !out->text.length)
        start_line(out);
    else if (out->gap == GAP_SPACE)
        buffer_add_char(&out->text, ' ');
    out->gap = GAP_NONE;
    buffer_add_text(&out->text, buffer_text(&out->marks));
    buffer_resize(&out->marks, 0);
    buffer_add(&out->text, text, length);
}

void markdown_add_prose(struct markdown *out, const char *text)
{
    while (*text) {
        size_t length = strcspn(text, WHITE_SPACE);
        if (length)
            add(out, text, length);
        else
            markdown_gap(out, GAP_SPACE);
        text += length ? length : 1;
    }
}

void markdown_add_verbatim(struct markdown *out, const char *text)
{
    while (*text) {
        size_t length = strcspn(text, "\n");
        add(out, text, length);
        text += length;
        if (*text == '\n') {
            markdown_gap(out, GAP_LINE);
            text++;
        }
    }
}

size_t markdown_open(struct markdown *out, const char *mark)
{
    size_t opened = out->marks.length;
    buffer_add_text(&out->marks, mark);
    return opened;
}

void markdown_close(struct markdown *out, size_t opened, const char *mark)
{
    if (out->marks.length > opened)
        buffer_resize(&out->marks, opened);
    else if (!markdown_is_full(out))
        buffer_add_text(&out->text, mark);
}

void markdown_indent(struct markdown *out, const char *first, const char *rest)
{
    buffer_add_text(&out->next_margin, first);
    buffer_add_text(&out->margin, rest);
}

void markdown_outdent(struct markdown *out, const char *rest)
{
    buffer_resize(&out->margin, out->margin.length - strlen(rest));
    buffer_resize(&out->next_margin, out->margin.length);
}

void markdown_release(struct markdown *out)
{
    buffer_release(&out->text);
    buffer_release(&out->margin);
    buffer_release(&out->next_margin);
    buffer_release(&out->marks);
}
