/* Finding text that differs only in its white space, in files that are not UTF-8. */
#include "agent/tools/lookalikes.h"
#include "tests/support/scene.h"

/* In Latin-1 these bytes are characters, and in UTF-8 they would continue the blank before them. */
TEST(a_stray_byte_after_a_blank_is_no_part_of_it)
{
    static const char *const texts[] = {"a\n\xA9\nb\nc\n", "a\n \xB0\xB1\nb\nc\n"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        AUTO(lookalike) found = {0};
        assert_true(lookalike_find(&found, texts[i], "\n\nb\nc\n"));
        assert_int_equal(found.first_line, 2);
        assert_int_equal(found.line_count, 2);
        assert_string_equal(buffer_text(&found.differences),
                            "\n- line 3 has nothing where you wrote 1 line end");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stray_byte_after_a_blank_is_no_part_of_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
