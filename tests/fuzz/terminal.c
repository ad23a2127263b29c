/* Text for the terminal: however it is split and laid out, no control but a colour survives. */
#include "base/text.h"
#include "base/unicode.h"
#include "tests/fuzz/support/fuzz.h"
#include "tui/safe_text.h"
#include "tui/screen/diff_listing.h"
#include "tui/screen/keys.h"
#include "tui/screen/markdown.h"
#include "tui/screen/pen.h"
#include "tui/screen/styled.h"
#include "tui/screen/table.h"

#include <locale.h>

static bool is_control(uint32_t code)
{
    return code < ' ' || (code >= 0x7F && code <= 0x9F) || (code >= 0x202A && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

/* An escape among the `allowed` controls may only start a colour. */
static void check_safe(const char *text, const char *allowed)
{
    while (*text) {
        uint32_t code = 0;
        size_t length = utf8_decode(text, strnlen(text, 4), &code);
        REQUIRE(length && (!is_control(code) || strchr(allowed, *text)));
        if (code == '\033')
            REQUIRE(text[1] == '[' && text[2 + strspn(text + 2, "0123456789;:")] == 'm');
        text += length;
    }
}

static char *filtered(enum text_source source, struct input input, size_t step)
{
    struct text_filter filter = {source, {0}};
    struct buffer out = {0};
    while (input.length) {
        struct input piece = input_piece(&input, step);
        text_filter_add(&filter, piece.bytes, piece.length, &out);
    }
    text_filter_end(&filter, &out);
    REQUIRE(strlen(buffer_text(&out)) == out.length);
    return buffer_take(&out);
}

static void check_rows(const struct strings *rows, int width)
{
    for (size_t i = 0; i < rows->count; i++) {
        AUTO_FREE char *fitted = styled_fit(rows->items[i], width);
        check_safe(rows->items[i], "\033\t");
        check_safe(fitted, "\033\t");
        REQUIRE(styled_width(fitted) <= width);
    }
}

static void check_markdown(const char *safe, int width)
{
    AUTO(strings) lines = {0};
    AUTO(strings) table = {0};
    AUTO(strings) rows = {0};
    struct markdown state = {0};
    strings_split(&lines, safe, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        AUTO(markdown_line) line = markdown_read(&state, lines.items[i]);
        if (line.kind == MARKDOWN_TABLE_ROW)
            strings_add(&table, line.text);
        else if (line.text)
            styled_wrap(&rows, line.text, (struct wrapping){width, line.first, line.rest, true});
    }
    if (table.count)
        table_render(&table, width, &rows);
    check_rows(&rows, width);
}

/* The text is read as a diff, and as a hunk of a file in one of the languages. */
static void check_diff(const char *text, int width)
{
    static const char *const paths[] = {"a.c", "a.sh", "a.py", "a.ts", "a.go", "a.rs", "a.yml"};
    AUTO(strings) rows = {0};
    AUTO_FREE char *hunk = xformat("@@ -1 +1 @@\n+%s", text);
    diff_render(hunk, paths[(size_t)width % COUNT_OF(paths)], (size_t)width, width, "", &rows);
    AUTO(diff_listing) listing = diff_listing_read(text);
    const struct pages pages = diff_listing_pages(&listing);
    for (size_t i = 0; i < pages.line_count; i++)
        pages.render(pages.data, i, width, &rows);
    check_rows(&rows, width);
}

static void check_output(const char *coloured, int width)
{
    AUTO(strings) lines = {0};
    AUTO(strings) rows = {0};
    strings_split(&lines, coloured, "\r");
    for (size_t i = 0; i < lines.count; i++)
        styled_wrap(&rows, lines.items[i], (struct wrapping){.width = width});
    check_rows(&rows, width);
    struct pen pen = PEN_PLAIN;
    for (const char *at = coloured; (at = strchr(at, '\033')); at++) {
        pen_apply(&pen, at);
        REQUIRE(pen.foreground >= PEN_DEFAULT && pen.foreground < 256);
        REQUIRE(pen.background >= PEN_DEFAULT && pen.background < 256);
    }
}

/* What comes from the terminal: no control is ever typed as text, and nothing is left waiting. */
static void check_keys(struct input input, size_t step)
{
    AUTO(keys) keys = {0};
    struct press press;
    while (input.length) {
        struct input piece = input_piece(&input, step);
        keys_feed(&keys, piece.bytes, piece.length);
        while (keys_next(&keys, !input.length, &press))
            REQUIRE(press.kind != PRESS_TEXT || (unsigned char)*press.text >= ' ');
    }
    REQUIRE(keys.pasting || !keys_are_waiting(&keys));
}

void fuzz(struct input input)
{
    static const char *const allowed[] = {"\n\t", "\n\t\r", "\n\t\r\033"};
    enum text_source source = input_byte(&input) % COUNT_OF(allowed);
    int size = 1 + (int)(input_byte(&input) % 64);
    REQUIRE(setlocale(LC_CTYPE, "C.UTF-8"));
    AUTO_FREE char *whole = filtered(source, input, input.length);
    AUTO_FREE char *split = filtered(source, input, (size_t)size);
    check_safe(whole, allowed[source]);
    check_keys(input, (size_t)size);
    REQUIRE(text_equal(whole, split));
    if (source == TEXT_PLAIN)
        check_markdown(whole, size);
    else
        check_output(whole, size);
    AUTO_FREE char *text = input_text(&input, '\0');
    AUTO_FREE char *one_line = styled_one_line(text);
    check_safe(one_line, "");
    check_diff(text, size);
}
