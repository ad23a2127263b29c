#include "tui/screen/form.h"

#include <string.h>

#include "base/text.h"
#include "base/unicode.h"
#include "tui/screen/list.h"
#include "tui/screen/styled.h"

enum {
    LIST_ROWS = 12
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

static void edit(struct form *form, const struct press *press)
{
    struct buffer *typed = &form->typed;
    if (press->kind == PRESS_TEXT || press->kind == PRESS_PASTE)
        buffer_add(typed, press->text, strcspn(press->text, "\n"));
    else if (press->kind == PRESS_BACKSPACE && typed->length)
        buffer_resize(typed, utf8_prefix(typed->data, typed->length - 1));
    else if (press_is_control(press, 'U') || press_is_control(press, 'W'))
        buffer_resize(typed, 0);
    else
        return;
    form->selected = 0;
}

void form_press(struct form *form, const struct press *press)
{
    AUTO(strings) items = {0};
    list_matching(form, &items);
    if (press->kind == PRESS_ESCAPE || press_is_control(press, 'C') || press_is_control(press, 'D'))
        form->state = FORM_CANCELLED;
    else if (press->kind == PRESS_ENTER && (!form->choices || items.count))
        form->state = FORM_ACCEPTED;
    else if (press->kind == PRESS_UP || press->kind == PRESS_DOWN || press->kind == PRESS_TAB)
        form->selected = list_move(form->selected, items.count, press->kind == PRESS_UP ? -1 : 1);
    else
        edit(form, press);
}

static void render_line(const struct form *form, int width, struct frame *frame)
{
    AUTO_FREE char *text = form->secret ? styled_repeat("•", form->typed.length ? 8 : 0)
                                        : styled_one_line(buffer_text(&form->typed));
    const char *end = text;
    while (*end && styled_width(end) > width - 3)
        end += styled_token(end).length;
    frame->cursor_row = (int)frame->rows.count;
    frame->cursor_column = 2 + styled_width(end);
    const char *hint = form->choices ? SGR_DIM "type to narrow the list" : "";
    strings_format(&frame->rows, SGR_BOLD SGR_MAGENTA "› " SGR_RESET "%s", *end ? end : hint);
}

void form_render(const struct form *form, int width, int height, struct frame *frame)
{
    size_t before = frame->rows.count;
    AUTO_FREE char *safe = styled_one_line(form->title);
    AUTO_FREE char *title = xformat(SGR_BOLD "%s" SGR_RESET SGR_DIM "  Esc cancels", safe);
    styled_wrap(&frame->rows, title, (struct wrapping){width, NULL, NULL, true});
    render_line(form, width, frame);
    AUTO(strings) items = {0};
    list_matching(form, &items);
    int left = height - (int)(frame->rows.count - before);
    if (left > 0)
        list_render(&items, form->selected, width, left < LIST_ROWS ? left : LIST_ROWS,
                    &frame->rows);
}

void form_release(struct form *form)
{
    buffer_release(&form->typed);
}
