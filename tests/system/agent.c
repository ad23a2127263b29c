/* Whole turns against the scripted model. */
#include <unistd.h>

#include "tests/support/model.h"

#define AUTO_MODE ARGS("--mode", "auto")
#define KEY "sk-test-0123456789abcdef"

TEST(a_turn_edits_builds_and_tests_a_c_project)
{
    put("add.c", "int add(int a, int b) { return a - b; }\n");
    put("Makefile", "test: add.c check.c\n\tcc -o check add.c check.c\n\t./check && echo PASSED\n");
    put("AGENTS.md", "Always run make test.");
    model_calls("write_file", "{'path': 'check.c', 'content': 'int add(int, int);\\nint main(void)
{
        const struct CMUnitTest tests[] = {
            CONFINED(a_turn_edits_builds_and_tests_a_c_project),
        };
        return cmocka_run_group_tests(tests, NULL, NULL);
}
