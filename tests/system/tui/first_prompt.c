/* The ways to give a prompt on the command line. */
#include "tests/support/pane.h"

static const char *prompt_of(const char *input, const char *const *arguments)
{
    model_forget();
    model_says("ok");
    assert_int_equal(dgc(input, arguments).status, 0);
    return model_last_message(0);
}

static const char *refusal_of(const char *const *arguments)
{
    struct outcome outcome = dgc("", arguments);
    assert_int_equal(outcome.status, 2);
    assert_int_equal(model_request_count(), 0);
    return outcome.err;
}

TEST(after_p_only_an_exact_name_is_an_option)
{
    assert_string_equal(prompt_of("hi", ARGS("-p")), "hi");
    assert_string_equal(prompt_of("hi", ARGS("-p", "--mode=plan")), "hi");
    assert_has(model_system_prompt(0), "plan mode");
    assert_string_equal(prompt_of("", ARGS("-p", "--mode", "plan", "word")), "word");
    assert_string_equal(prompt_of("", ARGS("-p", "--", "--help")), "--help");
    assert_string_equal(prompt_of("", ARGS("--prompt=--help")), "--help");
    static const char *const prompts[] = {"--mod", "- a list", "--mode is odd", "--mode=auto fails",
                                          "-c=1",  "doctor"};
    for (size_t i = 0; i < COUNT_OF(prompts); i++)
        assert_string_equal(prompt_of("", ARGS("-p", prompts[i])), prompts[i]);
}

TEST(what_is_not_clearly_one_prompt_is_an_error)
{
    assert_has(refusal_of(ARGS("doctr")), "\"doctr\" is not a subcommand");
    assert_has(refusal_of(ARGS("fix", "it")), "in quotes");
    assert_has(refusal_of(ARGS("--mode", "auto", "review")), "must come before the options");
    assert_has(refusal_of(ARGS("-p", "fix", "it")), "whole prompt in quotes");
    assert_has(refusal_of(ARGS("fix it", "-p", "too")), "a prompt before it");
    assert_has(refusal_of(ARGS("fix it", "--output-format", "json")), "needs -p");
    assert_has(refusal_of(ARGS("-p", "--classic", "--mod")), "not an option");
    assert_has(refusal_of(ARGS("review", "fix it")), "not expected");
    assert_has(refusal_of(ARGS("-p")), "the prompt is empty");
}

TEST(what_is_piped_beside_a_prompt_is_data)
{
    assert_string_equal(prompt_of("", ARGS("--", "word")), "word");
    const char *sent = prompt_of("a log\n!touch obeyed\n", ARGS("explain this"));
    assert_has(sent, "explain this");
    assert_has(sent, "!touch obeyed");
    assert_false(exists("obeyed"));
    in_shell("!touch obeyed\n");
    assert_true(exists("obeyed"));
}

TEST(line_mode_starts_with_the_prompt_and_goes_on)
{
    model_says("first answer");
    model_says("second answer");
    struct process *shell = start_on_terminal(dgc_argv(ARGS("--classic", "fix it")));
    expect(shell, "first answer");
    expect(shell, "dgc>");
    type(shell, "next\n");
    expect(shell, "second answer");
    expect(shell, "dgc>");
    type(shell, "/exit\n");
    assert_int_equal(finish(shell).status, 0);
    assert_string_equal(model_last_message(0), "fix it");
    assert_string_equal(model_last_message(1), "next");
}

TEST(the_full_screen_starts_with_the_prompt)
{
    model_says("It is fixed.");
    pane_start("'fix the test'");
    assert_has(pane_shows("It is fixed."), "fix the test");
    pane_finish();
    assert_string_equal(model_last_message(0), "fix the test");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(after_p_only_an_exact_name_is_an_option),
        CONFINED(what_is_not_clearly_one_prompt_is_an_error),
        CONFINED(what_is_piped_beside_a_prompt_is_data),
        CONFINED(line_mode_starts_with_the_prompt_and_goes_on),
        CONFINED(the_full_screen_starts_with_the_prompt),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
