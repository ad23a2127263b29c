#include "tui/screen/composer.h"

#include <string.h>

#include "base/text.h"
#include "base/unicode.h"
#include "tui/screen/list.h"
#include "tui/screen/styled.h"

enum {
    MENU_ROWS = 12,
    INPUT_ROWS = 10,
};

static bool menu_is_open(const struct composer *composer)
{
    return composer->menu.choices.count > 0;
}

bool composer_is_choosing(const struct composer *composer)
{
    return menu_is_open(composer) && composer->selecting;
}

static void close_menu(struct composer *composer)
{
    completion_release(&composer->menu);
    composer->selected = 0;
    composer->selecting = false;
}

/* The menu opens by itself for commands and attachments. Any other path waits for Tab. */
static void open_menu(struct composer *composer, bool asked)
{
    AUTO_FREE char *typed = input_before_cursor(composer->input);
    close_menu(composer);
    if (asked || completion_offers_itself(typed))
        completion_find(&composer->menu, composer->shell, typed);
}

static void accept_selected(struct composer *composer)
{
    AUTO_FREE char *whole = completion_whole(composer->menu.choices.items[composer->selected]);
    input_replace(composer->input, composer->menu.replaced, whole);
    open_menu(composer, false);
}

static void complete(struct composer *composer)
{
    bool was_open = menu_is_open(composer);
    if (!was_open)
        open_menu(composer, true);
    AUTO_FREE char *common = completion_common(&composer->menu);
    bool single = composer->menu.choices.count == 1;
    if (!single && !composer->selecting && strlen(common) > composer->menu.replaced) {
        input_replace(composer->input, composer->menu.replaced, common);
        open_menu(composer, true);
    } else if (single || was_open) {
        accept_selected(composer);
    }
}

static void show_entry(struct composer *composer, size_t back)
{
    const struct strings *entries = history_entries(composer->history);
    if (back > entries->count)
        return;
    if (!composer->recalled)
        replace_text(&composer->draft, input_text(composer->input));
    composer->recalled = back;
    input_set(composer->input, back ? entries->items[entries->count - back] : composer->draft);
}

static void move(struct composer *composer, int direction)
{
    if (menu_is_open(composer)) {
        composer->selected = list_move(composer->selected, composer->menu.choices.count, direction);
        composer->selecting = true;
    } else if (!input_move_line(composer->input, direction) &&
               (direction < 0 || composer->recalled)) {
        show_entry(composer, direction < 0 ? composer->recalled + 1 : composer->recalled - 1);
    }
}

static void search_from(struct composer *composer, size_t back)
{
    const struct strings *entries = history_entries(composer->history);
    while (back <= entries->count &&
           !strcasestr(entries->items[entries->count - back], buffer_text(&composer->query)))
        back++;
    composer->search_failed = back > entries->count;
    show_entry(composer, back);
}

/* Handles a key during a search. Returns false when the key ends the search and then has its usual
 * meaning. */
static bool search(struct composer *composer, const struct press *press)
{
    if (press->kind == PRESS_TEXT || press->kind == PRESS_PASTE) {
        buffer_add_text(&composer->query, press->text);
        search_from(composer, composer->recalled ? composer->recalled : 1);
    } else if (press->kind == PRESS_BACKSPACE) {
        size_t length = composer->query.length;
        buffer_resize(&composer->query, length ? utf8_prefix(composer->query.data, length - 1) : 0);
        search_from(composer, 1);
    } else if (press_is_control(press, 'R')) {
        search_from(composer, composer->recalled + 1);
    } else {
        composer->searching = false;
        return press->kind == PRESS_ENTER || press->kind == PRESS_TAB;
    }
    return true;
}

static char *take_input(struct composer *composer)
{
    char *text = input_text(composer->input);
    input_set(composer->input, "");
    close_menu(composer);
    composer->recalled = 0;
    composer->searching = false;
    return text;
}

/* Enter runs what was typed, unless the user picked something or left a name unfinished. */
static char *enter(struct composer *composer)
{
    AUTO_FREE char *before = input_before_cursor(composer->input);
    AUTO_FREE char *whole = input_text(composer->input);
    bool is_command = before[0] == '/' && text_equal(before, whole);
    bool only_name = is_command && !strpbrk(before, " \t\n");
    if (only_name && !composer->selecting)
        open_menu(composer, false);
    bool offered = only_name || (!is_command && completion_offers_itself(before) &&
                                 composer->menu.replaced && !composer->menu.searched);
    bool unfinished = offered && menu_is_open(composer) &&
                      !strings_contain(&composer->menu.choices,
                                       before + strlen(before) - composer->menu.replaced);
    if (text_ends_with(before, "\\")) {
        input_replace(composer->input, 1, "\n");
        close_menu(composer);
        return NULL;
    }
    if (composer->selecting || unfinished) {
        accept_selected(composer);
        if (!is_command)
            return NULL;
    }
    char *text = take_input(composer);
    history_add(composer->history, text, true);
    return text;
}

char *composer_press(struct composer *composer, const struct press *press)
{
    if (composer->searching && search(composer, press))
        return NULL;
    if (press->kind == PRESS_ENTER)
        return enter(composer);
    if (press->kind == PRESS_TAB) {
        complete(composer);
    } else if (press->kind == PRESS_UP || press->kind == PRESS_BACK_TAB ||
               press_is_control(press, 'P')) {
        move(composer, -1);
    } else if (press->kind == PRESS_DOWN || press_is_control(press, 'N')) {
        move(composer, 1);
    } else if (press_is_control(press, 'R')) {
        close_menu(composer);
        buffer_release(&composer->query);
        composer->searching = true;
        composer->search_failed = false;
    } else {
        input_edit(composer->input, press);
        close_menu(composer);
        /* In a burst of keys only the last can be seen, and the text may be long. */
        if ((press->kind == PRESS_TEXT || press->kind == PRESS_BACKSPACE) && press->last)
            open_menu(composer, false);
    }
    return NULL;
}

bool composer_dismiss(struct composer *composer)
{
    bool was_open = composer->searching || menu_is_open(composer);
    if (composer->searching)
        show_entry(composer, 0);
    composer->searching = false;
    close_menu(composer);
    return was_open;
}

void composer_clear(struct composer *composer)
{
    AUTO_FREE char *text = take_input(composer);
    history_add(composer->history, text, false);
}

static void render_menu(const struct composer *composer, int width, int height,
                        struct strings *rows)
{
    AUTO(strings) items = {0};
    for (size_t i = 0; i < composer->menu.choices.count; i++) {
        const char *choice = composer->menu.choices.items[i];
        const char *help = i < composer->menu.helps.count ? composer->menu.helps.items[i] : "";
        if (*help)
            strings_format(&items, "%-13s" SGR_RESET SGR_DIM " %s", choice, help);
        else
            strings_add(&items, choice);
    }
    list_render(&items, composer->selected, width, height < MENU_ROWS ? height : MENU_ROWS, rows);
}

void composer_render(const struct composer *composer, int width, int height, struct frame *frame)
{
    size_t before = frame->rows.count;
    int for_input = height > 2 ? height / 2 : 1;
    input_render(composer->input, width, for_input < INPUT_ROWS ? for_input : INPUT_ROWS, frame);
    int left = height - (int)(frame->rows.count - before);
    if (left > 0 && composer->searching) {
        AUTO_FREE char *query = styled_one_line(buffer_text(&composer->query));
        strings_format(&frame->rows, "  %s" SGR_RESET " %s",
                       composer->search_failed ? SGR_RED "not in the history:"
                                               : SGR_DIM "search history:",
                       query);
    } else if (left > 0) {
        render_menu(composer, width, left, &frame->rows);
    }
}

void composer_release(struct composer *composer)
{
    close_menu(composer);
    free_pointer(&composer->draft);
    buffer_release(&composer->query);
}
