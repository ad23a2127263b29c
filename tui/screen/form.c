#include "tui/screen/form.h"

#include <string.h>

#include "base/text.h"
#include "base/unicode.h"
#include "tui/screen/list.h"
#include "tui/screen/styled.h"

enum {
    LIST_ROWS = 12,
    /* The end of a longer text fills any row. */
    SHOWN_BYTES = 1000
};

static bool matches(const struct form *form, size_t index)
{
    return strcasestr(form->choices->items[index], buffer_text(&form->typed)) != NULL;
}

static void list_matching(const struct form *form, struct strings *items)
{
    for (size_t i = 0; form->choices && i < form->choices->count; i++) {
        if (matches(form, i))
            strings_push(items, styled_one_line(form->choices->items[i]));
    }
}

long form_choice(const struct form *form)
{
    for (size_t i = 0, found = 0; form->choices && i < form->choices->count; i++) {
        if (matches(form, i) && found++ == form->selected)
            return (long)i;
    }
    return -1;
}

/* Replaces what lies between `start` and the cursor. */
static void replace(struct form *form, size_t start, const char *text)
{
    struct buffer *typed = &form->typed;
    AUTO_FREE char *rest = xstrdup(buffer_text(typed) + typed->length - form->after_cursor);
    buffer_resize(typed, start);
    buffer_add(typed, text, strcspn(text, form->keeps_newlines ? "" : "\n"));
    buffer_add_text(typed, rest);
    form->selected = 0;
}

static void edit(struct form *form, const struct press *press)
{
    const char *text = buffer_text(&form->typed);
    size_t cursor = form->typed.length - form->after_cursor;
    size_t previous = cursor ? utf8_prefix(text, cursor - 1) : 0;
    if (press->kind == PRESS_TEXT || press->kind == PRESS_PASTE)
        replace(form, cursor, press->text);
    else if (press->kind == PRESS_BACKSPACE)
        replace(form, previous, "");
    else if (press_is_control(press, 'U') || press_is_control(press, 'W'))
        replace(form, 0, "");
    else if (press->kind == PRESS_LEFT)
        form->after_cursor += cursor - previous;
    else if (press->kind == PRESS_RIGHT)
        form->after_cursor -= utf8_decode(text + cursor, form->after_cursor, &(uint32_t){0});
    else if (press->kind == PRESS_HOME || press_is_control(press, 'A'))
        form->after_cursor = form->typed.length;
    else if (press->kind == PRESS_END || press_is_control(press, 'E'))
        form->after_cursor = 0;
}

void form_press(struct form *form, const struct press *press)
{
    AUTO(strings) items = {0};
    list_matching(form, &items);
    /* An Enter with more keys behind it is part of a paste that is not bracketed. */
    bool breaks_line = press->kind == PRESS_NEWLINE || (press->kind == PRESS_ENTER && !press->last);
    if (form->keeps_newlines && breaks_line)
        replace(form, form->typed.length - form->after_cursor, "\n");
    else if (press->kind == PRESS_ESCAPE || press_is_control(press, 'C') ||
             press_is_control(press, 'D'))
        form->state = FORM_CANCELLED;
    else if (press->kind == PRESS_ENTER && (!form->choices || items.count))
        form->state = FORM_ACCEPTED;
    else if (press->kind == PRESS_UP || press->kind == PRESS_DOWN || press->kind == PRESS_TAB)
        form->selected = list_move(form->selected, items.count, press->kind == PRESS_UP ? -1 : 1);
    else
        edit(form, press);
}

void form_render_line(const struct form *form, int width, struct frame *frame)
{
    const char *typed = buffer_text(&form->typed);
    if (form->typed.length > SHOWN_BYTES)
        typed += utf8_prefix(typed, form->typed.length - SHOWN_BYTES);
    AUTO_FREE char *text =
        form->secret ? styled_repeat("•", form->typed.length ? 8 : 0) : styled_one_line(typed);
    const char *end = text;
    while (*end && styled_width(end) > width - 3)
        end += styled_token(end).length;
    frame->cursor_row = (int)frame->rows.count;
    AUTO_FREE char *rest =
        styled_one_line(buffer_text(&form->typed) + form->typed.length - form->after_cursor);
    int column = styled_width(end) - (form->secret ? 0 : styled_width(rest));
    frame->cursor_column = 2 + (column > 0 ? column : 0);
    const char *hint = form->choices ? SGR_DIM "type to narrow the list" : "";
    strings_format(&frame->rows, SGR_BOLD SGR_MAGENTA "› " SGR_RESET "%s", *end ? end : hint);
}

void form_render(const struct form *form, int width, int height, struct frame *frame)
{
    size_t before = frame->rows.count;
    AUTO_FREE char *safe = styled_one_line(form->title);
    AUTO_FREE char *title = xformat(SGR_BOLD "%s" SGR_RESET SGR_DIM "  Esc cancels", safe);
    styled_wrap(&frame->rows, title, (struct wrapping){width, NULL, NULL, true});
    form_render_line(form, width, frame);
    AUTO(strings) items = {0};
    list_matching(form, &items);
    int left = height - (int)(frame->rows.count - before);
    if (left > 0 && form->choices && !items.count)
        strings_add(&frame->rows, SGR_DIM "  Nothing matches");
    else if (left > 0)
        list_render(&items, form->selected, width, left < LIST_ROWS ? left : LIST_ROWS,
                    &frame->rows);
}

void form_release(struct form *form)
{
    buffer_release(&form->typed);
}
