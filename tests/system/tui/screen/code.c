/* Code, diffs and the pager, in a real terminal. */
#include "tests/support/pane.h"

#define BAR "sandbox on (bwrap) · *\n"
#define PAGER_KEYS " · q closes · ↑ ↓ Space scroll · n p next and previous file\n"

enum {
    GREEN = 2,
    KEYWORD = 133,
};

static void change_files(void)
{
    put("app.py", "def greet(name):\n    return 'Hello, ' + name\n");
    put("old.txt", "moved\n");
    model_runs("sed -i s/Hello/Welcome/ app.py; seq 100 > long.txt; mv old.txt new.txt; "
               "chmod +x file.txt; printf '\\0\\1\\377' > z.bin");
    model_says("```go\nfunc main() {}\n```\nfinished");
    pane_start("--mode auto");
    pane_enter("go");
    pane_shows("finished");
}

TEST(a_long_diff_opens_with_its_files_and_is_walked)
{
    change_files();
    assert_int_equal(pane_pen("func").foreground, KEYWORD);
    pane_enter("/diff");
    pane_is("─ Changes ─*\n"
            "6 files  +101 -1\n"
            "  changed app.py  +1 -1\n"
            "  changed file.txt (mode * to *)\n"
            "  added long.txt  +100\n"
            "  added new.txt, moved from old.txt\n"
            "  deleted old.txt, moved to new.txt\n"
            "  added z.bin\n"
            "changed app.py  +1 -1\n"
            "1   def greet(name):\n"
            "2 -     return 'Hello, ' + name\n"
            "2 +     return 'Welcome, ' + name\n"
            "changed file.txt (mode * to *)\n"
            "added long.txt  +100\n"
            "  1 + 1\n  2 + 2\n  3 + 3\n  4 + 4\n  5 + 5\n"
            "*%" PAGER_KEYS BAR);
    assert_int_equal(pane_pen("def").foreground, KEYWORD);
    assert_int_equal(pane_pen("Welcome").foreground, GREEN);

    KEYS("n", "n", "n");
    pane_shows("─ file 3 of 6: added long.txt  +100 ─");
    pane_resize(200, 50);
    pane_shows("\n 45 + 45\n");
    KEYS("End");
    pane_shows("\nadded z.bin\n  \\ Not text: 0 bytes before, 3 after\nEnd · ");
    KEYS("q");
    pane_shows("\n6 files  +101 -1\n\nThat is what \"go\" changed.");
    pane_finish();
}

TEST(changed_words_stand_out_without_colour_and_typing_leaves_the_pager)
{
    set_variable("NO_COLOR", "1");
    change_files();
    pane_enter("/diff");
    pane_shows(PAGER_KEYS);
    assert_int_equal(pane_pen("def").foreground, PEN_DEFAULT);
    assert_true(pane_pen("Hello").effects & PEN_REVERSE);
    assert_true(pane_pen("Welcome").effects & PEN_REVERSE);
    assert_false(pane_pen("return").effects & PEN_REVERSE);
    pane_finish();
}

TEST(a_question_waits_behind_the_pager_and_takes_none_of_its_keys)
{
    model_thinks_during(fmt("while ! test -e %s; do sleep 0.02; done", at("paging")));
    model_runs("touch made");
    model_says("finished");
    pane_start("");
    pane_enter("go");
    pane_enter("/sandbox explain");
    pane_shows("q closes");
    put("paging", "");
    pane_shows("A question waits");
    KEYS("Enter", "Space");
    pane_shows("A question waits");
    KEYS("y");
    pane_shows("y yes");
    assert_false(exists("made"));
    KEYS("y");
    pane_shows("finished");
    assert_true(exists("made"));
    pane_shows("\n› y\n");
    KEYS("BSpace");
    pane_finish();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(a_long_diff_opens_with_its_files_and_is_walked),
        CONFINED(changed_words_stand_out_without_colour_and_typing_leaves_the_pager),
        CONFINED(a_question_waits_behind_the_pager_and_takes_none_of_its_keys),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
