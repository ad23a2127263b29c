#include "tui/screen/picker.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "tui/screen/list.h"
#include "tui/screen/styled.h"

void picker_open(struct picker *picker, const struct choice_list *choice)
{
    AUTO_FREE char *question = styled_one_line(choice->question);
    picker_release(picker);
    *picker = (struct picker){
        .question = xformat(SGR_BOLD "%s", question),
        .label_count = choice->labels.count,
        .allows_several = choice->allows_several,
        .needs_enter = choice->needs_enter,
        .chosen = xcalloc(choice->labels.count + 1, sizeof(bool)),
        .selected = choice->suggested,
    };
    for (size_t i = 0; i < choice->labels.count; i++) {
        AUTO_FREE char *label = styled_one_line(choice->labels.items[i]);
        AUTO_FREE char *description = styled_one_line(choice->descriptions.items[i]);
        strings_format(&picker->items, "%s" SGR_RESET SGR_DIM "%s%s", label,
                       *description ? "  " : "", description);
    }
    if (choice->own_label)
        strings_push(&picker->items, styled_one_line(choice->own_label));
}

static bool is_typing(const struct picker *picker)
{
    return picker->selected == picker->label_count;
}

bool picker_scroll(struct picker *picker, const struct press *press)
{
    bool by_wheel = press->kind == PRESS_WHEEL_UP || press->kind == PRESS_WHEEL_DOWN;
    size_t rows = by_wheel && picker->page > WHEEL_ROWS ? WHEEL_ROWS : picker->page;
    if ((press->kind == PRESS_PAGE_UP || press->kind == PRESS_WHEEL_UP) && picker->first)
        picker->first -= picker->first < rows ? picker->first : rows;
    else if ((press->kind == PRESS_PAGE_DOWN || press->kind == PRESS_WHEEL_DOWN) &&
             picker->first < picker->last_first)
        picker->first += rows;
    else
        return false;
    picker->follows = false;
    return true;
}

/* Where several may be marked and none is, Enter takes the selected one. */
static void conclude(struct picker *picker)
{
    AUTO_FREE char *words = text_trimmed(buffer_text(&picker->words.typed));
    bool has_answer = *words && (picker->allows_several || is_typing(picker));
    for (size_t i = 0; i < picker->label_count; i++)
        has_answer = has_answer || picker->chosen[i];
    if (!has_answer && is_typing(picker))
        return;
    if (!has_answer)
        picker->chosen[picker->selected] = true;
    form_release(&picker->words);
    picker->words = (struct form){0};
    if (picker->allows_several || is_typing(picker))
        buffer_add_text(&picker->words.typed, words);
    picker->state = FORM_ACCEPTED;
}

/* Returns false when the digit spells no item's number. `before` is what earlier digits spelt. */
static bool press_digit(struct picker *picker, const struct press *press, size_t before)
{
    size_t number = (size_t)(press->text[0] - '0');
    bool continues = before && before * 10 + number <= picker->items.count;
    if (continues)
        number += before * 10;
    else if (before && !picker->allows_several)
        return false;
    if (!number || number > picker->items.count)
        return false;
    picker->number = number;
    picker->selected = number - 1;
    /* A digit that another may follow only selects. */
    if (is_typing(picker) || number * 10 <= picker->items.count)
        return true;
    if (picker->allows_several)
        picker->chosen[picker->selected] = !picker->chosen[picker->selected];
    else if (!picker->needs_enter && press->alone)
        conclude(picker);
    return true;
}

/* Typing goes to the last row, along with the `digits` that were taken for a number. */
static void type_words(struct picker *picker, const struct press *press, size_t digits)
{
    if (picker->items.count == picker->label_count)
        return;
    if (digits && !is_typing(picker) && !picker->allows_several && !picker->words.typed.length)
        buffer_format(&picker->words.typed, "%zu", digits);
    picker->selected = picker->label_count;
    /* The form would drop all but the first line of a paste. */
    AUTO_FREE char *text = xstrdup(press->text);
    for (char *at = text; (at = strchr(at, '\n'));)
        *at = ' ';
    form_press(&picker->words, &(struct press){press->kind, .text = text});
}

static void press_text(struct picker *picker, const struct press *press, size_t digits)
{
    bool is_key = press->kind == PRESS_TEXT && !is_typing(picker);
    if (is_key && strchr("0123456789", press->text[0]) && press_digit(picker, press, digits))
        return;
    if (is_key && picker->allows_several && press->text[0] == ' ')
        picker->chosen[picker->selected] = !picker->chosen[picker->selected];
    else
        type_words(picker, press, digits);
}

void picker_press(struct picker *picker, const struct press *press)
{
    size_t digits = picker->number;
    /* Enter first brings a selection that is out of view into it. */
    bool is_blind = !picker->follows && !picker->selection_is_shown;
    bool moves_back = press->kind == PRESS_UP || press->kind == PRESS_BACK_TAB;
    picker->number = 0;
    picker->follows = true;
    if (press->kind == PRESS_ESCAPE)
        picker->state = FORM_CANCELLED;
    else if (press->kind == PRESS_ENTER && !is_blind)
        conclude(picker);
    else if (moves_back || press->kind == PRESS_DOWN || press->kind == PRESS_TAB)
        picker->selected = list_move(picker->selected, picker->items.count, moves_back ? -1 : 1);
    else if (press->kind == PRESS_TEXT || press->kind == PRESS_PASTE)
        press_text(picker, press, digits);
    else if (is_typing(picker) && press->kind != PRESS_ENTER && !press_is_control(press, 'D'))
        form_press(&picker->words, press);
}

static void lay_out_item(const struct picker *picker, size_t index, int width, struct frame *body)
{
    bool is_selected = index == picker->selected;
    bool is_own = index == picker->label_count;
    const char *box =
        picker->chosen[index] || (is_own && picker->words.typed.length) ? "[x] " : "[ ] ";
    AUTO_FREE char *first = xformat("%s%zu. %s", is_selected ? SGR_BOLD SGR_ACCENT "▸ " : "  ",
                                    index + 1, picker->allows_several ? box : "");
    AUTO_FREE char *rest = styled_repeat(" ", styled_width(first));
    AUTO_FREE char *text =
        xformat("%s%s", is_selected ? SGR_BOLD SGR_ACCENT : "", picker->items.items[index]);
    styled_wrap(&body->rows, text, (struct wrapping){width, first, rest, true});
    if (is_own && (is_selected || picker->words.typed.length))
        form_render_line(&picker->words, width, body);
}

/* Moves the view so that it shows the rows from `start` to `end`, or as many of them as fit. */
static void reveal(struct picker *picker, size_t start, size_t end)
{
    if (end > picker->first + picker->page)
        picker->first = end - picker->page;
    if (start < picker->first)
        picker->first =
            is_typing(picker) && end - start > picker->page ? end - picker->page : start;
}

static void add_keys(const struct picker *picker, struct buffer *footer)
{
    if (picker->last_first)
        buffer_format(footer, SGR_REVERSE " %s " SGR_RESET "  ",
                      picker->first < picker->last_first ? "↓ PgDn" : "↑ PgUp");
    if (!is_typing(picker))
        buffer_format(footer, KEY_HINT("↑↓ 1-%zu", "select") "  %s", picker->items.count,
                      picker->allows_several ? KEY_HINT("Space", "mark") "  " : "");
    buffer_add_text(footer, KEY_HINT("Enter", "answer") "  " KEY_HINT("Esc", "decline") "  ");
}

void picker_render(struct picker *picker, const char *footer, int width, int height,
                   struct frame *frame)
{
    AUTO(frame) body = {.cursor_row = -1};
    size_t start = 0;
    size_t end = 0;
    styled_wrap(&body.rows, picker->question, (struct wrapping){width, NULL, NULL, true});
    for (size_t i = 0; i < picker->items.count; i++) {
        start = i == picker->selected ? body.rows.count : start;
        lay_out_item(picker, i, width, &body);
        end = i == picker->selected ? body.rows.count : end;
    }
    size_t room = height > 2 ? (size_t)height - 1 : 1;
    picker->page = body.rows.count < room ? body.rows.count : room;
    picker->last_first = body.rows.count - picker->page;
    if (picker->follows)
        reveal(picker, start, end);
    if (picker->first > picker->last_first)
        picker->first = picker->last_first;
    size_t last = picker->first + picker->page;
    picker->selection_is_shown = start >= picker->first && start < last;
    if (!footer && is_typing(picker) && end > picker->first && end <= last) {
        frame->cursor_row = (int)(frame->rows.count + end - 1 - picker->first);
        frame->cursor_column = body.cursor_column;
    }
    for (size_t row = picker->first; row < last; row++)
        strings_add(&frame->rows, body.rows.items[row]);
    AUTO(buffer) keys = {0};
    add_keys(picker, &keys);
    strings_push(&frame->rows, styled_fit(footer ? footer : keys.data, width));
}

void picker_release(struct picker *picker)
{
    free(picker->question);
    strings_release(&picker->items);
    free(picker->chosen);
    form_release(&picker->words);
    *picker = (struct picker){0};
}
