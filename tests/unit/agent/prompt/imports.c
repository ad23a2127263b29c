/* Which words of a Markdown text are imports. */
#include "agent/prompt/imports.h"
#include "tests/support/scene.h"

static const char *scanned(const char *text)
{
    AUTO(strings) words = {0};
    assert_true(imports_scan(text, &words));
    return keep(strings_join(&words, "|"));
}

TEST(prose_of_any_kind_holds_imports)
{
    assert_string_equal(scanned("@a\n# See @b\n- x\n    - @c\n>@d\n\n|@x| @e |"), "a|b|c|d|e");
    assert_string_equal(scanned("(@a.md), **@b.md** @docs/__init__.md"),
                        "a.md),|b.md**|docs/__init__.md");
    assert_string_equal(scanned("<rules>\n@a\n</rules>\n<b>@my\\ notes</b> @a"), "a|my notes");
    assert_string_equal(scanned("One ` is no span, @a"), "a");
    assert_string_equal(scanned("me@example.org, \\@a, @ alone, @"), "");
}

TEST(code_and_comments_hold_none)
{
    assert_string_equal(scanned("`x @a` `` ` @b `` @c `over\n   @d lines` @e"), "c|e");
    assert_string_equal(scanned("```sh @a\n@b\n```\n@c\n~~~~\n~~~\n@d\n~~~~\n\n    @e\n"), "c");
    assert_string_equal(scanned("- item\n  ```\n  @a\n  ```\n@b\n```\n@unclosed"), "b");
    assert_string_equal(scanned("<example>\n```\n@a\n```\n</example>\n"), "");
    assert_string_equal(scanned("<!--\n@a\n-->\n@b <!-- @c -->"), "b");
    assert_string_equal(scanned("` @a` x@\0010\001"), "");
}

TEST(too_many_words_are_reported)
{
    AUTO(buffer) text = {0};
    AUTO(strings) words = {0};
    for (int i = 0; i < 1025; i++)
        buffer_format(&text, "@%d ", i);
    assert_false(imports_scan(text.data, &words));
    assert_int_equal(words.count, 1024);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(prose_of_any_kind_holds_imports),
        CASE(code_and_comments_hold_none),
        CASE(too_many_words_are_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
