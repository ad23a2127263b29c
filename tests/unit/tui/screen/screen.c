/* The parts of the full screen that need no terminal: keys, Markdown, wrapping and scrolling. */
#include <locale.h>
#include <string.h>

#include "tests/support/scene.h"
#include "tui/screen/keys.h"
#include "tui/screen/pen.h"
#include "tui/screen/picker.h"
#include "tui/screen/styled.h"
#include "tui/screen/viewport.h"

/* Text as it is, a paste in brackets, and any other key as its number. */
static const char *decode(const char *bytes, size_t piece)
{
    AUTO(keys) keys = {0};
    struct buffer seen = {0};
    struct press press;
    for (size_t at = 0, length = strlen(bytes); at < length; at += piece) {
        keys_feed(&keys, bytes + at, length - at < piece ? length - at : piece);
        while (keys_next(&keys, at + piece >= length, &press)) {
            if (press.kind == PRESS_TEXT || press.kind == PRESS_PASTE)
                buffer_format(&seen, press.kind == PRESS_TEXT ? "%s" : "[%s]", press.text);
            else if (press.kind != PRESS_IGNORED)
                buffer_format(&seen, "<%d>", press.kind);
        }
    }
    return keep(buffer_take(&seen));
}

TEST(keys_mean_the_same_however_they_are_split)
{
    const char *bytes =
        "é\033[A語\033[99;7~\033[200~a\r\nb\r\033[Ac\033[201~\033[<65;1;1M\033[<0;1;1M\xff\r\033";
    const char *meant = fmt("é<%d>語[a\nb\n\033[Ac]<%d><%d><%d>", PRESS_UP, PRESS_WHEEL_DOWN,
                            PRESS_ENTER, PRESS_ESCAPE);
    for (size_t piece = 1; piece <= strlen(bytes); piece++)
        assert_string_equal(decode(bytes, piece), meant);
}

TEST(a_paste_that_is_too_long_is_dropped_whole)
{
    const char *bytes = fmt("\033[200~%05000000d\r\033[201~x", 0);
    assert_string_equal(decode(bytes, 60000), fmt("<%d>x", PRESS_PASTE_TOO_LONG));
}

static void add_text(struct transcript *transcript, const char *text, size_t piece)
{
    for (size_t at = 0, length = strlen(text); at < length; at += piece)
        transcript_take(transcript,
                        &(struct event){EVENT_TEXT, text + at,
                                        .length = length - at < piece ? length - at : piece});
    transcript_take(transcript, &(struct event){EVENT_MESSAGE_END, .text = ""});
}

static const char *view(struct viewport *viewport, const struct transcript *transcript, int width,
                        int height)
{
    AUTO(strings) rows = {0};
    struct buffer plain = {0};
    viewport_render(viewport, transcript, width, height, &rows);
    for (size_t i = 0; i < rows.count; i++) {
        assert_true(styled_width(rows.items[i]) <= width);
        for (const char *at = rows.items[i]; *at; at += styled_token(at).length)
            buffer_add(&plain, at, styled_token(at).is_sequence ? 0 : styled_token(at).length);
        buffer_add_char(&plain, '\n');
    }
    return keep(buffer_take(&plain));
}

static const char *drawn(const char *markdown, int width, size_t piece)
{
    AUTO(transcript) transcript = {0};
    setlocale(LC_CTYPE, "C.UTF-8");
    add_text(&transcript, markdown, piece);
    return view(&(struct viewport){0}, &transcript, width, 1000);
}

TEST(markdown_keeps_what_is_no_markup)
{
    static const char *const cases[][2] = {
        {"snake_case_name, 2*3*4 and a[i](x)", "snake_case_name, 2*3*4 and a[i](x)\n"},
        {"`**raw**` \\*x\\* **open", "**raw** *x* **open\n"},
        {"[safe](http://other.example)", "safe (http://other.example)\n"},
        {"````\n```\n# kept\n````\n#tag", "  ```\n  # kept\n#tag\n"},
        {"src/__init__.py, __main__ and _this_", "src/__init__.py, __main__ and this\n"},
        {"- ```sh\n  # kept\n  ```\n# title", "    # kept\ntitle\n"},
        {"| not | a table |", "| not | a table |\n"},
        {"|a|b|\n|-|-|\n|x\\|y|語|", "a    b\n───  ──\nx|y  語\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(drawn(cases[i][0], 60, 1000), cases[i][1]);
        assert_string_equal(drawn(cases[i][0], 60, 1), cases[i][1]);
    }
}

TEST(a_command_typed_during_a_reply_leaves_its_code_alone)
{
    AUTO(transcript) transcript = {0};
    transcript_take(&transcript, &(struct event){EVENT_TEXT, "```\n# ha", .length = 8});
    transcript_take(&transcript, &(struct event){EVENT_PROMPT, "/jobs", .length = 5});
    add_text(&transcript, "lf\n```", 100);
    assert_has(view(&(struct viewport){0}, &transcript, 20, 9), "\n  # half\n");
}

TEST(no_row_is_wider_than_the_screen_and_nothing_is_cut)
{
    const char *text =
        "        10. an item with averyveryverylongwordthatfitsnowhere 語語語語語語語語 Z\n"
        "|first column|second column|\n|-|-|\n|some words here|and 語語語 there Y|\n"
        "```\n\tcode\twith tabs and more X\n```\n> quoted words go on W";
    for (int width = 24; width < 90; width++) {
        const char *screen = drawn(text, width, 7);
        for (const char *last = "ZYXW"; *last; last++)
            assert_non_null(strchr(screen, *last));
    }
}

TEST(a_scrolled_view_stays_while_text_arrives)
{
    AUTO(transcript) transcript = {0};
    struct viewport viewport = {0};
    add_text(&transcript, "a\nb\nc\nd\ne", 100);
    assert_string_equal(view(&viewport, &transcript, 20, 2), "d\ne\n");
    viewport_scroll(&viewport, &transcript, -2);
    add_text(&transcript, "f\ng", 100);
    assert_string_equal(view(&viewport, &transcript, 20, 2), "b\nc\n");
    viewport_scroll(&viewport, &transcript, -99);
    assert_string_equal(view(&viewport, &transcript, 20, 2), "a\nb\n");
    viewport_scroll(&viewport, &transcript, 99);
    assert_string_equal(view(&viewport, &transcript, 20, 2), "f\ng\n");
    assert_false(viewport.scrolled);
}

TEST(colours_are_read_in_every_form_and_text_cannot_be_concealed)
{
    struct pen pen = PEN_PLAIN;
    pen_apply(&pen, "\033[1;38;5;200;48;2;255;0;0;8;5m");
    assert_int_equal(pen.effects, PEN_BOLD);
    assert_int_equal(pen.foreground, 200);
    assert_int_equal(pen.background, 196);
    assert_int_equal(pen_colour_among(pen.background, 8), 1);
    pen_apply(&pen, "\033[m");
    assert_int_equal(pen.effects, 0);
    assert_int_equal(pen.foreground, PEN_DEFAULT);
}

/* Returns the marks and the words that the keys give, or the state if they give no answer. */
static const char *pick_with(struct choice_list choice, size_t count, const char *bytes)
{
    AUTO(picker) picker = {0};
    AUTO(keys) keys = {0};
    AUTO(buffer) answer = {0};
    struct press press;
    choice.question = "Which\n\033[2Jone?";
    choice.own_label = "Other";
    for (size_t i = 0; i < count; i++) {
        strings_format(&choice.labels, "a label that is wider than the screen, %zu", i);
        strings_add(&choice.descriptions, "");
    }
    picker_open(&picker, &choice);
    strings_release(&choice.labels);
    strings_release(&choice.descriptions);
    for (const char *at = bytes; picker.state == FORM_OPEN; at++) {
        AUTO(frame) frame = {.cursor_row = -1};
        picker_render(&picker, NULL, 30, 6, &frame);
        assert_true(frame.rows.count <= 6 && frame.cursor_row < 5);
        assert_true(picker.selection_is_shown || !picker.follows);
        for (size_t i = 0; i < frame.rows.count; i++) {
            assert_true(styled_width(frame.rows.items[i]) <= 30);
            assert_lacks(frame.rows.items[i], "\033[2J");
        }
        if (!*at)
            return "open";
        keys_feed(&keys, at, 1);
        if (keys_next(&keys, !at[1], &press))
            picker_press(&picker, &press);
    }
    for (size_t i = 0; i < count; i++) {
        if (picker.chosen[i])
            buffer_format(&answer, "%zu ", i + 1);
    }
    buffer_add_text(&answer, buffer_text(&picker.words.typed));
    return picker.state == FORM_ACCEPTED ? keep(buffer_take(&answer)) : "declined";
}

TEST(a_picker_takes_arrows_numbers_and_words)
{
    const struct choice_list one = {0};
    const struct choice_list careful = {.needs_enter = true};
    const struct choice_list several = {.allows_several = true};
    assert_string_equal(pick_with(one, 3, "2"), "2 ");
    assert_string_equal(pick_with(one, 3, "\033[B\033[B\r"), "3 ");
    assert_string_equal(pick_with(one, 3, "\033"), "declined");
    assert_string_equal(pick_with(one, 3, "8080\r"), "8080");
    assert_string_equal(pick_with(one, 3, "4\r"), "open");
    assert_string_equal(pick_with(one, 3, "no\033[A\r"), "3 ");
    assert_string_equal(pick_with(one, 3, "\033[200~a\nb\033[201~\r"), "a b");
    assert_string_equal(pick_with(one, 12, "1"), "open");
    assert_string_equal(pick_with(one, 12, "12"), "12 ");
    assert_string_equal(pick_with(careful, 4, "4"), "open");
    assert_string_equal(pick_with(careful, 4, "4 steps\r"), "4 steps");
    assert_string_equal(pick_with(careful, 4, "42\r"), "42");
    assert_string_equal(pick_with(several, 3, " 322more\r"), "1 3 more");
    assert_string_equal(pick_with(several, 3, "\r"), "1 ");
    /* The suggestion is out of view, so the first Enter only shows it. */
    assert_string_equal(pick_with((struct choice_list){.suggested = 8}, 9, "\r"), "open");
    assert_string_equal(pick_with((struct choice_list){.suggested = 8}, 9, "\r\r"), "9 ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(keys_mean_the_same_however_they_are_split),
        CASE(a_paste_that_is_too_long_is_dropped_whole),
        CASE(markdown_keeps_what_is_no_markup),
        CASE(a_command_typed_during_a_reply_leaves_its_code_alone),
        CASE(no_row_is_wider_than_the_screen_and_nothing_is_cut),
        CASE(a_scrolled_view_stays_while_text_arrives),
        CASE(colours_are_read_in_every_form_and_text_cannot_be_concealed),
        CASE(a_picker_takes_arrows_numbers_and_words),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
