/* present_plan and propose_options, with nobody to ask, in line mode and on the screen. */
#include <signal.h>

#include "tests/support/pane.h"

#define PLAN "{'plan': '# Steps\\n\\n1. touch \\u001b[2Jit'}"
#define PLAN_MODE ARGS("--mode", "plan")
#define QUESTIONS                                                                                  \
    "{'questions': [{'question': 'Which store?', 'header': 'Data', 'options': [{'label': "         \
    "'files'}, {'label': 'sqlite', 'description': 'one file', 'recommended': true}]}, "            \
    "{'question': 'Which checks?', 'multi_select': true, 'options': ['lint', 'unit', 'fuzz']}]}"

TEST(a_plan_is_always_listed_and_refused_outside_plan_mode)
{
    assert_has(tool_gives(NO_ARGS, "present_plan", PLAN), "only in plan mode");
    assert_has(model_request(0), "\"present_plan\"");
    assert_has(tool_gives(PLAN_MODE, "present_plan", "{'plan': ' '}"), "must have some text");
}

TEST(with_nobody_to_ask_the_plan_is_printed_and_nothing_loosens)
{
    model_calls("present_plan", PLAN);
    model_runs("touch ran");
    model_says("done");
    assert_string_equal(dgc("", ARGS("--mode", "plan", "-p", "go")).out,
                        "# Steps\n\n1. touch ^[[2Jit\ndone\n");
    assert_has(model_last_message(1), "plan mode stays on");
    assert_false(exists("ran"));
    model_calls("present_plan", PLAN);
    model_says("done");
    assert_has(dgc("", ARGS("--mode", "plan", "--output-format", "json", "-p", "go")).out,
               js("{'type':'plan','text':'# Steps"));
    model_calls("present_plan", PLAN);
    model_calls("propose_options", QUESTIONS);
    model_says("done");
    model_says("done");
    const char *said = dgc("go\n2\n/mode\n", PLAN_MODE).out;
    assert_has(said, "# Steps");
    assert_has(said, "Mode: plan");
    assert_has(model_last_message(-2), "nobody to ask");
    assert_string_equal(model_last_message(-1), "2");
}

TEST(a_sub_agent_asks_nobody)
{
    model_starts_tasks(ARGS("a"));
    model_says("finished");
    model_select("a");
    model_calls("present_plan", PLAN);
    model_calls("propose_options", QUESTIONS);
    model_says("done");
    struct process *shell =
        start_on_terminal(dgc_argv(ARGS("--classic", "--mode", "plan", "go on")));
    assert_has(expect(shell, "finished"), "# Steps");
    assert_has(model_last_message(1), "plan mode stays on");
    assert_has(model_last_message(2), "nobody to ask");
    type(shell, "/exit\n");
    finish(shell);
}

TEST(malformed_options_are_explained)
{
#define ONE "{'question': 'q', 'options': ['a']}"
    static const char *const cases[][2] = {
        {"{}", "\"question\" must have some text"},
        {"{'question': 'q', 'options': []}", "1 to 50 options"},
        {"{'question': 'q', 'options': ['a', {}]}", "option 2 needs a label"},
        {"{'options': ['a'], 'questions': [" ONE "]}", "give either"},
        {"{'questions': [" ONE "," ONE "," ONE "," ONE "," ONE "]}", "at most 4"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_has(tool_gives(NO_ARGS, "propose_options", cases[i][0]), cases[i][1]);
    assert_lacks(tool_gives(NO_ARGS, "propose_options",
                            "{'question': 'q', 'options': ['a'], 'multi_select': true}"),
                 "Ignored");
}

static void answer(struct process *shell, const char *line)
{
    expect(shell, "Enter declines: ");
    type(shell, line);
}

TEST(line_mode_takes_numbers_words_or_nothing)
{
    model_calls("propose_options", QUESTIONS);
    model_calls("propose_options", "{'question': 'Port?', 'options': [80, 443]}");
    model_calls("present_plan", PLAN);
    model_calls("present_plan", PLAN);
    model_runs("touch ran");
    model_says("finished");
    struct process *shell =
        start_on_terminal(dgc_argv(ARGS("--classic", "--mode", "plan", "go on")));
    expect(shell, "2  sqlite - (recommended) one file");
    answer(shell, "1 2\n");
    expect(shell, "not one of the listed numbers. To send it as your own words, type 3 first.");
    answer(shell, "9\n");
    answer(shell, "2\n");
    answer(shell, "1, 3, 4\n");
    expect(shell, "Your words: ");
    type(shell, "42\n");
    answer(shell, "\n");
    answer(shell, "shorter please\n");
    answer(shell, "Yes\n");
    expect(shell, "To accept the plan, pick the mode");
    answer(shell, "3\n");
    expect(shell, "finished");
    assert_string_equal(model_last_message(1),
                        "(1 of 2) Data: Which store?\nThe user chose: sqlite\n"
                        "(2 of 2) Which checks?\nThe user chose: lint\nThe user chose: fuzz\n"
                        "The user wrote: 42\n");
    assert_has(model_last_message(2), "declined");
    assert_has(model_last_message(3), "Their remark:\nshorter please");
    assert_has(model_request(4), "the permission mode is now confined");
    assert_true(exists("ran"));
    type(shell, "/exit\n");
    finish(shell);
}

TEST(a_long_plan_is_read_from_its_top_and_accepted_with_enter)
{
    AUTO(buffer) plan = {0};
    for (int i = 1; i <= 20; i++)
        buffer_format(&plan, "- **step** %d.\\n", i);
    model_calls("present_plan", fmt("{'plan': '%s'}", plan.data));
    model_calls("propose_options", QUESTIONS);
    model_says("finished");
    pane_start("--mode plan");
    pane_enter("go");
    const char *top = pane_shows("Esc decline");
    assert_has(top, "step 1.");
    assert_has(top, "more below: PgDn");
    KEYS("PageDown");
    pane_shows("step 20.");
    KEYS("2");
    pane_shows("▸ 2. acceptEdits");
    assert_int_equal(model_request_count(), 1);
    KEYS("Enter");
    assert_int_equal(count_in(pane_shows("▸ 2. sqlite"), "accepted"), 1);
    pane_shows("Esc decline");
    KEYS("1");
    pane_shows("Space mark");
    KEYS("Escape");
    pane_shows("finished");
    assert_has(model_request(1), "the permission mode is now acceptEdits");
    assert_has(model_last_message(2),
               "The user chose: files\n(2 of 2) Which checks?\nThe user declined");
    pane_finish();
    pane_launch("--continue");
    pane_shows("step 20.");
    pane_finish();
}

TEST(a_plan_that_waited_when_dgc_ended_is_shown_on_resume)
{
    model_calls("present_plan", PLAN);
    struct process *shell =
        start_on_terminal(dgc_argv(ARGS("--classic", "--mode", "plan", "go on")));
    expect(shell, "Enter declines: ");
    kill(shell->pid, SIGHUP);
    finish(shell);
    pane_start("--continue");
    assert_has(pane_shows("Resumed"), "1. touch");
    pane_finish();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(a_plan_is_always_listed_and_refused_outside_plan_mode),
        CONFINED(with_nobody_to_ask_the_plan_is_printed_and_nothing_loosens),
        CONFINED(a_sub_agent_asks_nobody),
        CONFINED(malformed_options_are_explained),
        CONFINED(line_mode_takes_numbers_words_or_nothing),
        CONFINED(a_long_plan_is_read_from_its_top_and_accepted_with_enter),
        CONFINED(a_plan_that_waited_when_dgc_ended_is_shown_on_resume),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
