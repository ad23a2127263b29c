/* Code on the full screen: the lexer, diffs, and the pager that shows them. */
#include <locale.h>
#include <string.h>

#include "base/buffer.h"
#include "tests/support/scene.h"
#include "tui/screen/diff_listing.h"
#include "tui/screen/pen.h"
#include "tui/screen/styled.h"

enum {
    KEYWORD = 133,
    STRING = 130,
    VALUE = 32,
    COMMENT = 243,
};

static const char *tag_of(const struct pen *pen, bool with_colours)
{
    if (pen->effects & PEN_REVERSE)
        return "<";
    if (!with_colours)
        return "";
    if (pen->foreground == KEYWORD || pen->foreground == STRING)
        return pen->foreground == KEYWORD ? "k<" : "s<";
    if (pen->foreground == VALUE || pen->foreground == COMMENT)
        return pen->foreground == VALUE ? "v<" : "c<";
    return "";
}

/* Gives the rows as plain text, with <marked words>, and with k<keywords> and the like if asked. */
static const char *tagged(const struct strings *rows, bool with_colours)
{
    struct buffer out = {0};
    for (size_t i = 0; i < rows->count; i++) {
        struct pen pen = PEN_PLAIN;
        const char *open = "";
        for (const char *at = rows->items[i]; *at; at += styled_token(at).length) {
            if (styled_token(at).is_sequence) {
                pen_apply(&pen, at);
                continue;
            }
            const char *tag = tag_of(&pen, with_colours);
            if (strcmp(tag, open) != 0)
                buffer_format(&out, "%s%s", *open ? ">" : "", tag);
            open = tag;
            buffer_add(&out, at, styled_token(at).length);
        }
        buffer_add_text(&out, *open ? ">\n" : "\n");
    }
    return keep(buffer_take(&out));
}

static const char *block(const char *language, const char *code)
{
    AUTO(strings) lines = {0};
    AUTO(strings) rows = {0};
    struct markdown state = {0};
    strings_split(&lines, fmt("```%s\n%s\n```", language, code), "\n");
    for (size_t i = 0; i < lines.count; i++) {
        AUTO(markdown_line) line = markdown_read(&state, lines.items[i]);
        if (line.text)
            strings_add(&rows, line.text);
    }
    return tagged(&rows, true);
}

TEST(each_language_has_its_colours)
{
    static const char *const cases[][3] = {
        {"c", "#include <a.h>\nint if2 = 1.5; /* a\nif */ '\"' \"\\\"\" // b",
         "k<#include> <a.h>\nk<int> if2 = v<1.5>; c</* a>\nc<if */> s<'\"'> s<\"\\\"\"> c<// b>"},
        {"bash", "if [ $# = ${n} ]; then ls a/done --in a#b '\\' it\\'s # c\ndon't\nfi",
         "k<if> [ v<$#> = v<${n}> ]; k<then> ls a/done --in a#b s<'\\'> it\\'s c<# c>\n"
         "dons<'t>\nk<fi>"},
        {"Python title=a.py", "def f(): \"\"\"a \" # b\nif\"\"\" or None # c",
         "k<def> f(): s<\"\"\"a \" # b>\ns<if\"\"\"> k<or> v<None> c<# c>"},
        {"js", "const $if = p.catch(`a\nb`, ...this)",
         "k<const> $if = p.catch(s<`a>\ns<b`>, ...k<this>)"},
        {"tsx", "interface A { b: string }", "k<interface> A { b: k<string> }"},
        {"go", "func f() { return `\\`, nil }", "k<func> f() { k<return> s<`\\`>, v<nil> }"},
        {"rust,ignore", "fn f(a: &'a str) { '語'; '\\''; r#\"\"\"#; 0..9 }",
         "k<fn> f(a: &'a str) { s<'語'>; s<'\\''>; s<r#\"\"\"#>; v<0>..v<9> }"},
        {"java", "final A a = \"\"\"\nnew\"\"\";", "k<final> A a = s<\"\"\">\ns<new\"\"\">;"},
        {"json", "{\"a\": [\"b\", 1, null]}", "{v<\"a\">: [s<\"b\">, v<1>, v<null>]}"},
        {"yaml", "runs-on: it's http://a#b # c\n- on: 'x'",
         "v<runs-on>: it's http://a#b c<# c>\n- v<on>: s<'x'>"},
        {"unknown", "if \"a\" # 1", "if \"a\" # 1"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(block(cases[i][0], cases[i][1]), fmt("%s\n", cases[i][2]));
}

TEST(with_eight_colours_none_is_yellow_blue_black_or_white)
{
    assert_int_equal(pen_colour_among(KEYWORD, 8), 5);
    assert_int_equal(pen_colour_among(STRING, 8), 1);
    assert_int_equal(pen_colour_among(VALUE, 8), 6);
    assert_int_equal(pen_colour_among(COMMENT, 8), PEN_DEFAULT);
}

static const char *drawn(const char *diff, const char *path, int width)
{
    AUTO(strings) rows = {0};
    assert_int_equal(diff_render(diff, path, SIZE_MAX, width, "", &rows), 0);
    for (size_t i = 0; i < rows.count; i++)
        assert_true(styled_width(rows.items[i]) <= width);
    return tagged(&rows, path != NULL);
}

TEST(a_diff_has_line_numbers_and_marks_the_changed_words)
{
    static const char *const cases[][2] = {
        {"@@ -8,2 +8,3 @@ f\n a\n-call(one, 2, x)\n+other\n+call(two, 2, y)\n@@ -99 +100 @@\n z\n",
         "  8   a\n  9 - call(<one>, 2, <x>)\n  9 + other\n 10 + call(<two>, 2, <y>)\n    ⋮\n100  "
         " z\n"},
        {"@@ -1 +1 @@\n-  nothing alike\n+  at all\n", "1 -   nothing alike\n1 +   at all\n"},
        {"@@ -1 +1 @@\n-\ta\n+  a\n", "1 - <        >a\n1 + <  >a\n"},
        {"@@ -1 +1 @@\n-日本語です\n+日本人です\n", "1 - 日本<語>です\n1 + 日本<人>です\n"},
        {"@@ -1 +1 @@\n-a b\r\n+a c\r\n", "1 - a <b>\n1 + a <c>\n"},
        {"@@ -1 +1 @@\n-a\r\n+a\n", "1 - a<^M>\n1 + a\n"},
        {"@@ -1 +1 @@\n-a b\n\\ No newline at end of file\n+a c\n",
         "1 - a <b>\n  \\ No newline at end of file\n1 + a <c>\n"},
        {"@@ -1,2 +0,0 @@\n-=== added x\n-@@ -5 +5 @@\033[8m\n",
         "1 - === added x\n2 - @@ -5 +5 @@^[[8m\n"},
        {"@@ -1 +1 @@\n-f(a, b, c) + d\n+f(x, y, c) + e\n",
         "1 - f(<a, b>, c) + <d>\n1 + f(<x, y>, c) + <e>\n"},
        {"- the text was not found", "- the text was not found\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(drawn(cases[i][0], NULL, 40), cases[i][1]);
}

TEST(a_diff_takes_its_language_from_the_name_of_each_file)
{
    assert_string_equal(drawn("@@ -1 +1,2 @@\n-if /*\n+if /*\n+if\n@@ -7 +8 @@\n if\n"
                              "=== added b.py (executable)\n@@ -0,0 +1 @@\n+def\n"
                              "=== added c.py/d\n@@ -0,0 +1 @@\n+def\n",
                              "a.c", 40),
                        "1 - if /*\n1 + k<if> c</*>\n2 + c<if>\n  ⋮\n8   k<if>\n"
                        "added b.py (executable)\n1 + k<def>\nadded c.py/d\n1 + def\n");
}

TEST(far_into_a_huge_diff_each_line_is_coloured_on_its_own)
{
    AUTO(buffer) text = {0};
    buffer_add_text(&text, "@@ -0,0 +1 @@\n+/*\n");
    for (int i = 0; i < 300; i++)
        buffer_format(&text, "+if %4000s\n", "");
    AUTO(diff) diff = diff_read(text.data, "a.c", SIZE_MAX);
    assert_non_null(diff.lines[200].syntax.open);
    assert_null(diff.lines[300].syntax.open);
    assert_non_null(diff.lines[300].syntax.language);
}

TEST(a_long_line_is_wrapped_whole_at_any_width)
{
    const char *diff = fmt("@@ -0,0 +1 @@\n+%09000d語Z\n+next\n", 0);
    for (int width = 3; width < 30; width += 2) {
        size_t zeros = 0;
        const char *screen = drawn(diff, NULL, width);
        for (const char *at = screen; *at; at++)
            zeros += *at == '0';
        assert_int_equal(zeros, 9000);
        assert_has(screen, "Z\n");
    }
    AUTO(strings) rows = {0};
    assert_int_equal(diff_render(diff, NULL, 1, 80, "", &rows), 2);
    assert_true(rows.count < 60);
}

/* Types the keys, and returns the pager's screen of five rows. */
static const char *paged(struct pager *pager, const char *keys, int width)
{
    AUTO(strings) rows = {0};
    for (; *keys; keys++)
        assert_true(pager_press(pager, &(struct press){PRESS_TEXT, .text = fmt("%c", *keys)}));
    pager_render(pager, NULL, width, 5, &rows);
    assert_int_equal(rows.count, 5);
    return tagged(&rows, false);
}

TEST(a_listing_opens_with_its_files_and_is_walked_by_them)
{
    AUTO(diff_listing)
    listing = diff_listing_read("=== changed a\n=== Shown first\n@@ -1 +1,2 @@\n-x\n+y\n+z\n"
                                "=== changed b (mode 644 to 755)\n"
                                "=== added c, moved from d\n=== deleted d, moved to c\n"
                                "=== added e\n\\ Not text: 0 bytes before, 4 after\n");
    const struct pages pages = diff_listing_pages(&listing);
    struct pager pager = {.pages = &pages};
    assert_has(paged(&pager, "", 60),
               "\n5 files  +2 -1\n  changed a  +2 -1\n  changed b (mode 644 to 755)\n");
    assert_has(paged(&pager, "n", 60), "\n\nchanged a  +2 -1\nShown first\n");
    assert_has(paged(&pager, "nn", 60), "─ file 3 of 5: added c, moved from d ─");
    assert_has(paged(&pager, "nnnnj", 60),
               "\nadded e\n  \\ Not text: 0 bytes before, 4 after\nEnd");
    assert_has(paged(&pager, "p", 60), "file 4 of 5");
    assert_has(paged(&pager, "pppp", 60), "\n5 files");
}

TEST(a_pager_scrolls_by_rows_and_stops_at_both_ends)
{
    AUTO(strings) lines = {0};
    strings_add_each(&lines, "a", "bbbbbbbb cccccccc dddddddd", "e", "f", NULL);
    const struct pages pages = pages_of_lines("T", &lines);
    struct pager pager = {.pages = &pages};
    assert_true(pages_fit(&pages, 30, 4));
    assert_false(pages_fit(&pages, 10, 5));
    assert_has(paged(&pager, "k", 10), "\na\nbbbbbbbb \ncccccccc \n25%");
    assert_has(paged(&pager, " ", 10), "\ncccccccc \ndddddddd\ne\n75%");
    assert_has(paged(&pager, "   j", 10), "\ndddddddd\ne\nf\nEnd");
    assert_has(paged(&pager, "", 30), "\nbbbbbbbb cccccccc dddddddd\ne\nf\nEnd");
    assert_has(paged(&pager, "bb", 30), "\na\n");
    assert_false(pager.closed);
    assert_false(pager_press(&pager, &(struct press){PRESS_TEXT, .text = "/"}));
    assert_true(pager.closed);
}

static size_t lines_laid_out;

static void count_line(const void *data, size_t line, int width, struct strings *rows)
{
    (void)data;
    (void)width;
    lines_laid_out++;
    strings_format(rows, "%zu", line);
}

TEST(a_pager_lays_out_only_what_is_near_the_view)
{
    const struct pages pages = {"T", 10000000, .render = count_line};
    struct pager pager = {.pages = &pages};
    assert_false(pages_fit(&pages, 20, 5));
    assert_has(paged(&pager, "", 20), "\n0\n1\n2\n");
    assert_has(paged(&pager, " Gk", 20), "\n9999996\n");
    assert_true(lines_laid_out < 40);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(each_language_has_its_colours),
        CASE(with_eight_colours_none_is_yellow_blue_black_or_white),
        CASE(a_diff_has_line_numbers_and_marks_the_changed_words),
        CASE(a_diff_takes_its_language_from_the_name_of_each_file),
        CASE(far_into_a_huge_diff_each_line_is_coloured_on_its_own),
        CASE(a_long_line_is_wrapped_whole_at_any_width),
        CASE(a_listing_opens_with_its_files_and_is_walked_by_them),
        CASE(a_pager_scrolls_by_rows_and_stops_at_both_ends),
        CASE(a_pager_lays_out_only_what_is_near_the_view),
    };
    setlocale(LC_CTYPE, "C.UTF-8");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
