/* A command may act between a sweep and the next survey, which must not cost a path its watch. */
#include "sandbox/protect/controls.h"
#include "sandbox/protect/sweep.h"
#include "tests/support/planned.h"

static void survey(struct planned *planned, bool commands_running)
{
    assert_true(controls_survey(&planned->plan, commands_running, NULL));
}

static const char *sweep(struct planned *planned)
{
    AUTO(strings) notices = {0};
    assert_true(sweep_watched(&planned->plan, false, &notices, NULL));
    return notices.count ? fmt("%s", notices.items[0]) : "";
}

/* Git includes the absent conf/deep/local, and `script` makes that path lead to a file. */
static void is_set_aside_after_surveys(const char *script, const char *culprit)
{
    AUTO(planned) planned = {0};
    on_host("git config include.path ../conf/deep/local");
    assert_true(make_plan(&planned));
    on_host(script);
    assert_true(exists("conf/deep/local"));
    survey(&planned, true);
    survey(&planned, true);
    assert_has(sweep(&planned), fmt("%s appeared", at(culprit)));
    assert_false(exists("conf/deep/local"));
    assert_string_equal(sweep(&planned), "");
    assert_false(exists(culprit));
}

TEST(a_link_on_the_way_is_not_adopted)
{
    is_set_aside_after_surveys("mkdir -p new/deep; touch new/deep/local; ln -s new conf", "conf");
}

TEST(nor_is_one_in_the_place_of_a_folder)
{
    on_host("mkdir -p conf/deep");
    is_set_aside_after_surveys("mv conf/deep new; touch new/local; ln -s ../new conf/deep",
                               "conf/deep");
}

TEST(a_watch_outlasts_a_new_folder_of_hooks_above_it)
{
    is_set_aside_after_surveys(
        "mkdir -p conf/deep; touch conf/deep/local; git config core.hooksPath conf",
        "conf/deep/local");
}

TEST(a_watch_outlasts_a_new_mask_above_it)
{
    configure("'sandbox_hide': ['conf']");
    is_set_aside_after_surveys("mkdir -p conf/deep; touch conf/deep/local", "conf/deep/local");
}

TEST(what_the_user_makes_while_no_command_runs_stays)
{
    AUTO(planned) planned = {0};
    on_host("git config include.path ../conf/local; git config --add include.path ../linked/local");
    assert_true(make_plan(&planned));
    on_host("mkdir conf; git config core.hooksPath conf");
    survey(&planned, true);
    on_host("mkdir real; touch conf/local real/local; ln -s real linked");
    survey(&planned, false);
    survey(&planned, true);
    assert_string_equal(sweep(&planned), "");
    assert_true(exists("conf/local"));
    assert_true(exists("linked/local"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_link_on_the_way_is_not_adopted),
        CASE(nor_is_one_in_the_place_of_a_folder),
        CASE(a_watch_outlasts_a_new_folder_of_hooks_above_it),
        CASE(a_watch_outlasts_a_new_mask_above_it),
        CASE(what_the_user_makes_while_no_command_runs_stays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
