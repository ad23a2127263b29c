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

TEST(readers_are_known_inside_other_syntax)
{
    assert_all(READS_FILES,
               ARGS("[ -f a ] && printf x", "LC_ALL=C /usr/bin/sort a", "command -v make",
                    "find . -print0 | xargs -0 -n 5 grep a", "find . -exec wc {} + -print",
                    "timeout 5 rg \"a$\"", "git -c color.ui=never log -1", "git worktree list",
                    "git branch --contains HEAD", "git config --get user.name", "git reflog -5",
                    "sed -n '/def /,/^$/p' a", "sed -E -e 's/a\\/b/c/g' -e 's|a|b|;10q' a",
                    "awk -F: -v n=1 'NR>=n || /a|b/ {print $1}' a"));
    assert_all(READS_HISTORY,
               ARGS("for f in *.py; do echo \"== $f\"; head -5 \"$f\"; done", "(cd src && ls)",
                    "if [ -f a ]; then cat a; fi", "[[ -d a ]] && ls a", "wc -l $(git ls-files)",
                    "BASE=`git rev-parse HEAD`; echo $BASE",
                    "git ls-files | while read -r f; do wc \"$f\"; done",
                    "git diff $(git merge-base HEAD main)", "diff <(git show HEAD:a) a",
                    "git log $X", "git stash show -p", "echo -p | xargs git log", "find . $X",
                    "find . -exec git blame {} \\;", "sed -n 1p \"$f\""));
}

TEST(other_syntax_hides_no_writer)
{
    assert_all(MAY_DO_MORE,
               ARGS("for f in a; do rm $f; done", "for f in a; do ls; done > b", "(ls) > a",
                    "ls() { make; }; ls", "x=$(make)", "PATH=.; ls", "GIT_PAGER=sh git log",
                    "cat <<EOF\n$(make)\nEOF", "echo ${x:-$(make)}", "timeout 5 make", "xargs",
                    "command make", "/bin/../tmp/ls", "find . -exec ls {} + -delete", "find -exec",
                    "nice nice nice nice nice nice ls", "git $verb", "git stash", "git stash pop",
                    "git branch -D --merged a", "git config a.b c", "git reflog expire --all",
                    "git symbolic-ref HEAD a", "git worktree add list", "sed 's/a/b/w c' a",
                    "sed 's/a/b/e' a", "sed -e 1p -e 1e a", "sed -f a", "sed -ni 1p a",
                    "sed \"$script\" a", "awk 'BEGIN {system(\"make\")}'", "awk '{print > \"a\"}'",
                    "awk '{print | \"sh\"}'", "awk -f a", "awk \"$script\"", "date -s now",
                    "test -v 'a[$(make)]'", "read PATH"));
}

TEST(whatever_could_write_or_start_a_program_is_no_reader)
{
    assert_all(MAY_DO_MORE,
               ARGS("", "touch a", "ls; rm a", "ls > a", "cat a >> b", "ls $(make)", "ls `make`",
                    "cat <(make)", "./ls", "$ls", "PATH=. ls", "env ls", "find . -delete",
                    "find . -exec rm {} +", "rg --pre=sh a", "sort -ro b a", "uniq a b",
                    "sed -i 1d a", "sed -n '1w b' a", "sed -n 1p -i a", "fd -Hx rm", "git",
                    "git -C", "git commit", "git -c core.pager=sh log", "git diff --output=a",
                    "git grep -Osh a", "git branch new", "git tag v1", "git remote add a b",
                    "ls | xargs rm", "ls 'open"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(readers_are_known_with_their_usual_arguments),
        cmocka_unit_test(readers_are_known_inside_other_syntax),
        cmocka_unit_test(other_syntax_hides_no_writer),
        cmocka_unit_test(whatever_could_write_or_start_a_program_is_no_reader),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
