/* Which paths count as files that another program obeys. */
#include "sandbox/obeyed.h"

#include "tests/support/scene.h"

TEST(a_listed_name_counts_at_any_depth_and_in_any_case)
{
    assert_string_equal(obeyed_by(".envrc"), "direnv");
    assert_string_equal(obeyed_by(".vscode"), "VS Code");
    assert_string_equal(obeyed_by("packages/web/.VSCode/tasks.json"), "VS Code");
    assert_string_equal(obeyed_by("All.Code-Workspace"), "VS Code");
    assert_string_equal(obeyed_by(".claude/hooks/.envrc"), "Claude Code");
}

TEST(only_a_whole_name_counts)
{
    const char *const paths[] = {"", "src/main.c", ".envrc.example", "a.idea/x", "vscode/x"};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        assert_null(obeyed_by(paths[i]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_listed_name_counts_at_any_depth_and_in_any_case),
        cmocka_unit_test(only_a_whole_name_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
