/* Which command lines count as only reading. */
#include "agent/permissions/reading_commands.h"

#include "tests/support/process.h"

static void assert_all(enum command_reach reach, const char *const *scripts)
{
    for (; *scripts; scripts++) {
        if (reading_commands_classify(*scripts) != reach)
            fail_msg("%s is of kind %d", *scripts, reading_commands_classify(*scripts));
    }
}

TEST(readers_are_known_with_their_usual_arguments)
{
    assert_all(READS_FILES,
               ARGS("ls -la src/*.c", "cd src && rg -n 'a|b' | sort -rn | uniq -c | head -5",
                    "cat < a 2>/dev/null; wc -l a 2>&1", "find . -name '*.c' -o -type d",
                    "sed -n '10,$p' a", "git -C sub --no-pager log --oneline -5 -- a", "git status",
                    "git branch -a", "git ls-files", "echo \"$PWD\""));
    assert_all(READS_HISTORY, ARGS("git show HEAD@{1}", "git log -p", "git status -v",
                                   "ls; git blame -L1,2 a", "git diff main...HEAD | head"));
}

TEST(whatever_could_write_or_start_a_program_is_no_reader)
{
    assert_all(MAY_DO_MORE,
               ARGS("", "touch a", "ls; rm a", "ls > a", "cat a >> b", "ls $(make)", "ls `make`",
                    "cat <(make)", "./ls", "$ls", "PATH=. ls", "env ls", "find . -delete",
                    "find . -exec rm {} +", "find . -{delete,print}", "find . $X", "rg --pre=sh a",
                    "sort -ro b a", "uniq a b", "sed -i 1d a", "sed -n '1w b' a", "sed -n 1p -i a",
                    "fd -Hx rm", "git", "git -C", "git commit", "git -c core.pager=sh log",
                    "git diff --output=a", "git grep -Osh a", "git branch new", "git tag v1",
                    "git remote add a b", "ls | xargs rm", "ls 'open"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(readers_are_known_with_their_usual_arguments),
        cmocka_unit_test(whatever_could_write_or_start_a_program_is_no_reader),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
