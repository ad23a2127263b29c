#include "tui/screen/input.h"

#include <fcntl.h>
#include <histedit.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

#include "base/os.h"
#include "base/unicode.h"
#include "tui/safe_text.h"
#include "tui/screen/styled.h"

enum {
    PROMPT_WIDTH = 2,
    TAB_WIDTH = 4,
    MAX_CHARACTERS = 8000000,
    /* The characters that stand for pastes lie beyond Unicode, where no text can have one. */
    FIRST_PASTE = 0x110000,
};

struct input {
    EditLine *line;
    /* libedit edits only on a terminal, and must not touch the user's. */
    int terminal[2];
    FILE *nowhere;
    /* What is left of the key that libedit is reading. */
    const char *feed;
    size_t first_row;
    struct pastes pastes;
};

static int next_character(EditLine *line, wchar_t *character)
{
    struct input *input = NULL;
    el_get(line, EL_CLIENTDATA, &input);
    if (!*input->feed)
        return 0;
    *character = (unsigned char)*input->feed++;
    return 1;
}

static void bind_keys(EditLine *line)
{
    el_set(line, EL_EDITOR, "emacs");
    el_set(line, EL_BIND, "^D", "ed-delete-next-char", NULL);
    el_set(line, EL_BIND, "^W", "ed-delete-prev-word", NULL);
    el_set(line, EL_BIND, "^Y", "em-yank", NULL);
    el_set(line, EL_BIND, "^T", "ed-transpose-chars", NULL);
    el_set(line, EL_BIND, "^G", "em-set-mark", NULL);
    el_set(line, EL_BIND, "^K", "em-kill-region", NULL);
}

struct input *input_new(void)
{
    struct input *input = xcalloc(1, sizeof(*input));
    *input = (struct input){.terminal = {-1, -1}, .nowhere = fopen("/dev/null", "r+e"), .feed = ""};
    AUTO_CLOSE int root = os_open_handle(AT_FDCWD, "/", O_DIRECTORY);
    if (input->nowhere && os_open_terminal(root, input->terminal)) {
        int slave = input->terminal[1];
        input->line =
            el_init_fd("dgc", input->nowhere, input->nowhere, input->nowhere, slave, slave, slave);
    }
    if (!input->line) {
        input_free(input);
        return NULL;
    }
    el_set(input->line, EL_CLIENTDATA, input);
    el_wset(input->line, EL_GETCFN, next_character);
    /* Keys arrive decoded and whole, so each call can do one command and return to the loop. */
    el_set(input->line, EL_UNBUFFERED, 1);
    bind_keys(input->line);
    return input;
}

static void command(struct input *input, const char *keys)
{
    int count = 0;
    input->feed = keys;
    el_wgets(input->line, &count);
    input->feed = "";
}

static const wchar_t *line_start(const LineInfoW *info, const wchar_t *at)
{
    while (at > info->buffer && at[-1] != L'\n')
        at--;
    return at;
}

static const wchar_t *line_end(const LineInfoW *info, const wchar_t *at)
{
    while (at < info->lastchar && *at != L'\n')
        at++;
    return at;
}

static void move_to(struct input *input, const wchar_t *place)
{
    el_cursor(input->line, (int)(place - el_wline(input->line)->cursor));
}

/* libedit's own kills take no notice of newlines, so this goes by mark and region. */
static void kill_to(struct input *input, const wchar_t *place)
{
    if (place == el_wline(input->line)->cursor)
        return;
    command(input, "\007");
    move_to(input, place);
    command(input, "\013");
}

/* To libedit a paste is punctuation, which would go together with the word before it. */
static void kill_word(struct input *input)
{
    const LineInfoW *info = el_wline(input->line);
    const wchar_t *at = info->cursor;
    while (at > info->buffer && at[-1] == L' ')
        at--;
    if (at > info->buffer && at[-1] >= FIRST_PASTE)
        kill_to(input, at - 1);
    else
        command(input, "\027");
}

static void edit_with_control(struct input *input, char character)
{
    const LineInfoW *info = el_wline(input->line);
    const wchar_t *end = line_end(info, info->cursor);
    if (character == CONTROL('A'))
        move_to(input, line_start(info, info->cursor));
    else if (character == CONTROL('E'))
        move_to(input, end);
    else if (character == CONTROL('U'))
        kill_to(input, line_start(info, info->cursor));
    else if (character == CONTROL('K'))
        kill_to(input, end + (end == info->cursor && end < info->lastchar));
    else if (character == CONTROL('W'))
        kill_word(input);
    else if (character == CONTROL('D') && info->cursor == info->lastchar)
        return;
    else if (character && strchr("\002\004\006\024\031", character))
        command(input, (const char[]){character, '\0'});
}

void input_edit(struct input *input, const struct press *press)
{
    static const struct {
        enum press_kind kind;
        char letter;
    } aliases[] = {{PRESS_LEFT, 'B'},
                   {PRESS_RIGHT, 'F'},
                   {PRESS_HOME, 'A'},
                   {PRESS_END, 'E'},
                   {PRESS_DELETE, 'D'}};
    for (size_t i = 0; i < COUNT_OF(aliases); i++) {
        if (press->kind == aliases[i].kind)
            edit_with_control(input, CONTROL(aliases[i].letter));
    }
    if (press->kind == PRESS_PASTE)
        pastes_add(&input->pastes, press->text);
    if (press->kind == PRESS_TEXT || press->kind == PRESS_PASTE || press->kind == PRESS_NEWLINE)
        input_replace(input, 0, press->text ? press->text : "\n");
    else if (press->kind == PRESS_CONTROL)
        edit_with_control(input, press->character);
    else if (press->kind == PRESS_BACKSPACE)
        command(input, "\b");
    else if (press->kind == PRESS_WORD_LEFT || press->kind == PRESS_WORD_RIGHT)
        command(input, press->kind == PRESS_WORD_LEFT ? "\033b" : "\033f");
    else if (press->kind == PRESS_ALT && press->character == '\177')
        kill_word(input);
    else if (press->kind == PRESS_ALT)
        command(input, (const char[]){'\033', press->character, '\0'});
}

bool input_move_line(struct input *input, int direction)
{
    const LineInfoW *info = el_wline(input->line);
    const wchar_t *start = line_start(info, info->cursor);
    const wchar_t *end = line_end(info, info->cursor);
    if (direction < 0 ? start == info->buffer : end == info->lastchar)
        return false;
    const wchar_t *other = direction < 0 ? line_start(info, start - 1) : end + 1;
    ptrdiff_t column = info->cursor - start;
    ptrdiff_t length = line_end(info, other) - other;
    move_to(input, other + (column < length ? column : length));
    return true;
}

/* Without `pastes`, each paste becomes one character. */
static char *narrow(const struct pastes *pastes, const wchar_t *start, const wchar_t *end)
{
    struct buffer text = {0};
    for (; start < end; start++) {
        if (*start >= FIRST_PASTE && pastes)
            buffer_add_text(&text, pastes->texts.items[*start - FIRST_PASTE]);
        else
            utf8_encode(&text, *start >= FIRST_PASTE ? UNICODE_REPLACEMENT : (uint32_t)*start);
    }
    return buffer_take(&text);
}

static void insert(struct input *input, const char *text)
{
    size_t length = strlen(text);
    AUTO_FREE wchar_t *wide = xcalloc(length + 1, sizeof(wchar_t));
    size_t index = 0;
    const char *paste = pastes_find(&input->pastes, text, &index);
    for (size_t at = 0, count = 0; at < length; count++) {
        if (text + at == paste) {
            wide[count] = (wchar_t)(FIRST_PASTE + index);
            at += strlen(input->pastes.texts.items[index]);
            paste = pastes_find(&input->pastes, text + at, &index);
            continue;
        }
        uint32_t code = UNICODE_REPLACEMENT;
        size_t size = utf8_decode(text + at, length - at, &code);
        wide[count] = (wchar_t)code;
        at += size ? size : 1;
    }
    el_winsertstr(input->line, wide);
}

void input_replace(struct input *input, size_t length, const char *text)
{
    AUTO_FREE char *before = length ? input_before_cursor(input) : xstrdup("");
    el_wdeletestr(input->line, (int)utf8_count(before + strlen(before) - length));
    insert(input, text);
}

void input_set(struct input *input, const char *text)
{
    const LineInfoW *info = el_wline(input->line);
    move_to(input, info->lastchar);
    el_wdeletestr(input->line, (int)(info->lastchar - info->buffer));
    insert(input, text);
}

bool input_has_room(const struct input *input, const char *text)
{
    const LineInfoW *info = el_wline(input->line);
    const struct strings *pastes = &input->pastes.texts;
    size_t count = (size_t)(info->lastchar - info->buffer) + utf8_count(text);
    for (const wchar_t *at = info->buffer; pastes->count && at < info->lastchar; at++) {
        if (*at >= FIRST_PASTE)
            count += utf8_count(pastes->items[*at - FIRST_PASTE]) - 1;
    }
    return count <= MAX_CHARACTERS;
}

bool input_is_empty(const struct input *input)
{
    return el_wline(input->line)->buffer == el_wline(input->line)->lastchar;
}

char *input_text(const struct input *input)
{
    return narrow(&input->pastes, el_wline(input->line)->buffer, el_wline(input->line)->lastchar);
}

char *input_before_cursor(const struct input *input)
{
    return narrow(NULL, el_wline(input->line)->buffer, el_wline(input->line)->cursor);
}

const struct pastes *input_pastes(const struct input *input)
{
    return &input->pastes;
}

static char *shown_form(const struct pastes *pastes, const wchar_t *character)
{
    if (*character >= FIRST_PASTE)
        return xformat(SGR_REVERSE "%s" SGR_RESET, pastes->labels.items[*character - FIRST_PASTE]);
    if (*character == L'\t' || *character == L'\n')
        return styled_repeat(" ", *character == L'\t' ? TAB_WIDTH : 0);
    AUTO_FREE char *text = narrow(NULL, character, character + 1);
    return safe_text(text);
}

static int shown_width(const struct pastes *pastes, const wchar_t *character)
{
    if (*character >= L' ' && *character <= L'~')
        return 1;
    if (*character > 0x2FFF && *character < FIRST_PASTE && wcwidth(*character) > 0)
        return wcwidth(*character);
    AUTO_FREE char *form = shown_form(pastes, character);
    return styled_width(form);
}

struct layout {
    /* Where each row starts, and after the last one the end of the text. */
    const wchar_t **starts;
    size_t count;
    size_t cursor_row;
    int cursor_column;
};

static void add_start(struct layout *layout, const wchar_t *start)
{
    layout->starts = array_grow(layout->starts, layout->count, sizeof(*layout->starts));
    layout->starts[layout->count++] = start;
}

/* Returns the width of the word, or of its first character only if no row could hold the word. */
static int word_width(const struct pastes *pastes, const wchar_t *start, const wchar_t *end,
                      int room)
{
    int width = 0;
    for (const wchar_t *at = start; at < end && *at != L' ' && *at != L'\n' && width <= room; at++)
        width += shown_width(pastes, at);
    return width && width <= room ? width : shown_width(pastes, start);
}

static void lay_out(struct layout *layout, const struct input *input, int room)
{
    const LineInfoW *info = el_wline(input->line);
    const struct pastes *pastes = &input->pastes;
    int column = 0;
    add_start(layout, info->buffer);
    for (const wchar_t *at = info->buffer; at <= info->lastchar; at++) {
        bool ends_line = at == info->lastchar || *at == L'\n';
        int width = ends_line ? 0 : shown_width(pastes, at);
        bool starts_word = at > info->buffer && at[-1] == L' ' && !ends_line;
        if (column &&
            column + (starts_word ? word_width(pastes, at, info->lastchar, room) : width) > room) {
            add_start(layout, at);
            column = 0;
        }
        if (at == info->cursor) {
            layout->cursor_row = layout->count - 1;
            layout->cursor_column = column;
        }
        column = ends_line ? 0 : column + width;
        if (ends_line)
            add_start(layout, at + (at < info->lastchar));
    }
}

static const char *margin_for(size_t row, size_t first, size_t end, size_t count)
{
    if (row == first && first)
        return SGR_DIM "↑ ";
    if (row + 1 == end && end < count)
        return SGR_DIM "↓ ";
    return row ? "  " : SGR_BOLD SGR_MAGENTA "› ";
}

void input_render(struct input *input, int width, int height, struct frame *frame)
{
    struct layout layout = {0};
    /* The last column is left for the cursor. */
    lay_out(&layout, input, width - PROMPT_WIDTH - 1);
    size_t count = layout.count - 1;
    size_t shown = count < (size_t)height ? count : (size_t)height;
    size_t first = input->first_row + shown > count ? count - shown : input->first_row;
    if (layout.cursor_row < first)
        first = layout.cursor_row;
    else if (layout.cursor_row >= first + shown)
        first = layout.cursor_row + 1 - shown;
    input->first_row = first;
    frame->cursor_row = (int)(frame->rows.count + layout.cursor_row - first);
    frame->cursor_column = PROMPT_WIDTH + layout.cursor_column;
    for (size_t row = first; row < first + shown; row++) {
        struct buffer text = {0};
        buffer_format(&text, "%s" SGR_RESET, margin_for(row, first, first + shown, count));
        for (const wchar_t *at = layout.starts[row]; at < layout.starts[row + 1]; at++) {
            AUTO_FREE char *form = shown_form(&input->pastes, at);
            buffer_add_text(&text, form);
        }
        strings_push(&frame->rows, buffer_take(&text));
    }
    free(layout.starts);
}

void input_free(struct input *input)
{
    if (!input)
        return;
    if (input->line)
        el_end(input->line);
    if (input->nowhere)
        fclose(input->nowhere);
    fd_close(&input->terminal[0]);
    fd_close(&input->terminal[1]);
    pastes_release(&input->pastes);
    free(input);
}
