/* One key approves only what has been on the screen. */
#include "tests/support/pane.h"

/* The command is one line, which wraps to some fifty rows. */
static void ask_about_a_long_command(void)
{
    model_runs(fmt(": %03800d; touch ran", 0));
    model_says("finished");
    pane_start("");
    pane_enter("go");
    assert_has(pane_shows("y yes"), " unseen");
}

static void assert_runs_on(const char *key)
{
    assert_false(exists("ran"));
    KEYS(key);
    pane_shows("finished");
    assert_true(exists("ran"));
    pane_finish();
}

TEST(unseen_rows_need_a_second_key)
{
    ask_about_a_long_command();
    KEYS("y");
    pane_shows("rows unseen");
    assert_runs_on("Enter");
}

TEST(a_jump_to_the_end_leaves_the_middle_unseen)
{
    ask_about_a_long_command();
    KEYS("End");
    pane_shows("touch ran");
    KEYS("y");
    pane_shows("rows unseen");
    assert_runs_on("Enter");
}

TEST(scrolling_through_makes_one_key_enough)
{
    ask_about_a_long_command();
    while (strstr(pane_text(), " unseen")) {
        const char *position = strstr(pane_text(), "MORE BELOW");
        assert_non_null(position);
        KEYS("PageDown");
        pane_lacks(keep(xstrndup(position, strcspn(position, "\n"))));
    }
    assert_runs_on("y");
}

TEST(what_was_seen_whole_stays_seen_after_a_resize)
{
    ask_about_a_long_command();
    pane_resize(200, 50);
    pane_shows("touch ran");
    pane_resize(40, 12);
    assert_lacks(pane_shows("MORE BELOW"), "unseen");
    assert_runs_on("y");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(unseen_rows_need_a_second_key),
        CONFINED(a_jump_to_the_end_leaves_the_middle_unseen),
        CONFINED(scrolling_through_makes_one_key_enough),
        CONFINED(what_was_seen_whole_stays_seen_after_a_resize),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
