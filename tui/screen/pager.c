#include "tui/screen/pager.h"

#include <string.h>

#include "base/buffer.h"
#include "tui/screen/styled.h"

enum {
    /* The title and the keys take a row each. */
    BORDER_ROWS = 2
};

static void render_line(const void *data, size_t line, int width, struct strings *rows)
{
    const struct strings *lines = data;
    const char *text = lines->items[line];
    int indent = (int)strspn(text, " -");
    AUTO_FREE char *margin = styled_repeat(" ", indent < width / 2 ? indent : 0);
    styled_wrap(rows, text, (struct wrapping){width, NULL, margin, true});
}

struct pages pages_of_lines(const char *title, const struct strings *lines)
{
    return (struct pages){title, lines->count, render_line, .data = lines};
}

static size_t height_of(const struct pages *pages, size_t line, int width)
{
    AUTO(strings) rows = {0};
    pages->render(pages->data, line, width, &rows);
    return rows.count;
}

bool pages_fit(const struct pages *pages, int width, int height)
{
    long left = height;
    for (size_t line = 0; line < pages->line_count && left >= 0; line++)
        left -= (long)height_of(pages, line, width);
    return left >= 0;
}

static void move_up(struct pager *pager, size_t rows)
{
    while (pager->row < rows && pager->line > 0)
        pager->row += height_of(pager->pages, --pager->line, pager->width);
    pager->row = pager->row > rows ? pager->row - rows : 0;
}

static void move_to(struct pager *pager, size_t line)
{
    pager->line = line;
    pager->row = 0;
}

static void move_to_end(struct pager *pager)
{
    move_to(pager, pager->pages->line_count);
    move_up(pager, (size_t)pager->height);
}

/* Stops where the last row comes into view. A section may have been put at the top beyond that. */
static void move_down(struct pager *pager, size_t rows)
{
    struct pager end = *pager;
    move_to_end(&end);
    while (rows && (pager->line < end.line || (pager->line == end.line && pager->row < end.row))) {
        size_t last =
            pager->line == end.line ? end.row : height_of(pager->pages, pager->line, pager->width);
        size_t step = last - pager->row < rows ? last - pager->row : rows;
        rows -= step;
        pager->row += step;
        if (pager->row == last && pager->line < end.line)
            move_to(pager, pager->line + 1);
    }
}

static size_t section_count(const struct pages *pages)
{
    return pages->section_names ? pages->section_names->count : 0;
}

/* Returns how many sections start before `line`. */
static size_t sections_before(const struct pages *pages, size_t line)
{
    size_t low = 0;
    for (size_t high = section_count(pages); low < high;) {
        size_t middle = low + (high - low) / 2;
        if (pages->sections[middle] < line)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void walk_sections(struct pager *pager, bool forward)
{
    const struct pages *pages = pager->pages;
    size_t passed = sections_before(pages, pager->line + (forward || pager->row));
    if (forward && passed < section_count(pages))
        move_to(pager, pages->sections[passed]);
    else if (!forward && section_count(pages))
        move_to(pager, passed ? pages->sections[passed - 1] : 0);
}

static bool is_key(const struct press *press, enum press_kind kind, const char *letters)
{
    return press->kind == kind || (press->kind == PRESS_TEXT && strchr(letters, *press->text));
}

bool pager_press(struct pager *pager, const struct press *press)
{
    size_t page = pager->height > 2 ? (size_t)pager->height - 1 : 1;
    bool has_sections = section_count(pager->pages) > 0;
    if (is_key(press, PRESS_ESCAPE, "q") || press_is_control(press, 'C') ||
        press_is_control(press, 'D'))
        pager->closed = true;
    else if (is_key(press, PRESS_DOWN, "j") || press->kind == PRESS_ENTER)
        move_down(pager, 1);
    else if (is_key(press, PRESS_UP, "k"))
        move_up(pager, 1);
    else if (is_key(press, PRESS_PAGE_DOWN, " "))
        move_down(pager, page);
    else if (is_key(press, PRESS_PAGE_UP, "b"))
        move_up(pager, page);
    else if (press->kind == PRESS_WHEEL_DOWN)
        move_down(pager, WHEEL_ROWS);
    else if (press->kind == PRESS_WHEEL_UP)
        move_up(pager, WHEEL_ROWS);
    else if (is_key(press, PRESS_HOME, "g") || press->kind == PRESS_TOP)
        move_to(pager, 0);
    else if (is_key(press, PRESS_END, "G") || press->kind == PRESS_BOTTOM)
        move_to_end(pager);
    else if (has_sections && (is_key(press, PRESS_RIGHT, "n") || press->kind == PRESS_TAB))
        walk_sections(pager, true);
    else if (has_sections && (is_key(press, PRESS_LEFT, "p") || press->kind == PRESS_BACK_TAB))
        walk_sections(pager, false);
    else if (press->kind == PRESS_TEXT || press->kind == PRESS_PASTE) {
        pager->closed = true;
        return false;
    }
    return true;
}

/* Returns how many lines have been shown to their end, counted from the first of all. */
static size_t add_text(const struct pager *pager, struct strings *rows)
{
    const struct pages *pages = pager->pages;
    size_t full = rows->count + (size_t)pager->height;
    size_t line = pager->line;
    for (size_t row = pager->row; line < pages->line_count && rows->count < full; line++, row = 0) {
        AUTO(strings) rendered = {0};
        pages->render(pages->data, line, pager->width, &rendered);
        for (; row < rendered.count && rows->count < full; row++)
            strings_add(rows, rendered.items[row]);
        if (row < rendered.count)
            break;
    }
    while (rows->count < full)
        strings_add(rows, "");
    return line;
}

static void add_title(const struct pager *pager, struct strings *rows)
{
    const struct pages *pages = pager->pages;
    size_t section = sections_before(pages, pager->line + 1);
    AUTO_FREE char *label =
        section ? xformat("%s %zu of %zu: %s", pages->section_noun, section, section_count(pages),
                          pages->section_names->items[section - 1])
                : xstrdup(pages->title);
    AUTO_FREE char *bold = xformat(SGR_BOLD "%s", label);
    strings_push(rows, styled_rule(bold, pager->width));
}

static void add_keys(const struct pager *pager, const char *alert, size_t shown,
                     struct strings *rows)
{
    const struct pages *pages = pager->pages;
    AUTO(buffer) keys = {0};
    if (alert)
        buffer_format(&keys, "%s" SGR_RESET " · ", alert);
    if (shown < pages->line_count)
        buffer_format(&keys, "%zu%%", shown * 100 / pages->line_count);
    else
        buffer_add_text(&keys, "End");
    buffer_add_text(&keys, SGR_DIM " · q closes · ↑ ↓ Space scroll");
    if (section_count(pages))
        buffer_format(&keys, " · n p next and previous %s", pages->section_noun);
    strings_push(rows, styled_fit(keys.data, pager->width));
}

void pager_render(struct pager *pager, const char *alert, int width, int height,
                  struct strings *rows)
{
    /* A row of a line means another place at another width. */
    if (width != pager->width)
        pager->row = 0;
    pager->width = width;
    pager->height = height > BORDER_ROWS ? height - BORDER_ROWS : 1;
    add_title(pager, rows);
    size_t shown = add_text(pager, rows);
    add_keys(pager, alert, shown, rows);
}
