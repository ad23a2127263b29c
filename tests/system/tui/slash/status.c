/* /status: its sums, and its size on the screen. */
#include "tests/support/pane.h"
#include "tests/support/wires.h"

#define COUNTS                                                                                     \
    "'prompt_tokens': 1000, 'completion_tokens': 50, 'prompt_tokens_details': {'cached_tokens': "  \
    "250}"

static void replies_with_usage(const char *usage)
{
    model_sends(200,
                js("{'choices': [{'message': {'content': 'ok'}, 'finish_reason': 'stop'}], "
                   "'usage': {%s}}",
                   usage),
                false);
}

TEST(sums_cover_compactions_outlast_a_resume_and_end_with_clear)
{
    for (int i = 0; i < 2; i++)
        replies_with_usage(COUNTS ", 'cost': 0.0125");
    const char *sums = "Tokens        2.0k in (25% cached), 100 out\nCost          $0.0250\n";
    assert_has(in_shell("go\n/compact\n/status\n"), sums);
    assert_has(dgc("/status\n", ARGS("-c")).out, sums);
    assert_has(dgc("/clear\n/status\n", ARGS("-c")).out,
               "Tokens        none yet\nCost          none yet\n");
    assert_int_equal(model_request_count(), 2);
}

TEST(nothing_is_made_up_for_requests_without_a_report)
{
    model_says("no report");
    const char *unknown = "Tokens        not reported by the endpoint\n"
                          "Cost          not reported by the endpoint\n";
    assert_has(in_shell("go\n/status\n"), unknown);
    assert_has(dgc("/status\n", ARGS("-c")).out, unknown);
    replies_with_usage(COUNTS ", 'cost': -1");
    replies_with_usage("'cost': 0");
    assert_has(dgc("two\nthree\n/status\n", ARGS("-c")).out,
               "50 out, for 1 of 3 requests\nCost          $0.0000, for 1 of 3 requests\n");
}

TEST(the_other_wires_report_tokens_and_cost)
{
    const char *const bodies[] = {
        [MESSAGES] = "{'type': 'message', 'content': [{'type': 'text', 'text': 'ok'}], "
                     "'stop_reason': 'end_turn', 'usage': {'input_tokens': 100, 'cost': 1.5}}",
        [RESPONSES] =
            "{'status': 'completed', 'output': [{'type': 'message', 'content': [{'type': "
            "'output_text', 'text': 'ok'}]}], 'usage': {'input_tokens': 100, 'cost': 1.5}}"};
    for (enum scripted_wire wire = MESSAGES; wire <= RESPONSES; wire++) {
        wire_configure(wire, "");
        wire_replies(wire, "ok", NULL, ENDS_WHOLE);
        model_sends(200, js("%s", bodies[wire]), false);
        assert_has(in_shell("one\ntwo\n/status\n"),
                   "200 in (30% cached), 20 out\nCost          $1.50, for 1 of 2 requests\n");
    }
}

TEST(sub_agents_are_counted)
{
    model_starts_tasks(ARGS("a"));
    replies_with_usage(COUNTS ", 'cost': 1");
    model_select("a");
    replies_with_usage(COUNTS ", 'cost': 2");
    assert_has(dgc("go\n/status\n", AUTO_MODE).out, "$3.00, for 2 of 3 requests\n");
}

TEST(it_fits_the_screen_during_a_turn_and_starts_no_server)
{
    AUTO(strings) servers = {0};
    for (int i = 0; i < 5; i++)
        strings_format(&servers, "'s%d': {'command': 'false', 'disabled': true}", i);
    configure(fmt("'mcp_servers': {%s}", keep(strings_join(&servers, ", "))));
    put("AGENTS.md", "Be brief.\n");
    for (int i = 10; i < 50; i++)
        put(fmt(".agents/skills/skill-%d/SKILL.md", i),
            fmt("---\nname: skill-%d\ndescription: A skill.\n---\nText.\n", i));
    const char *all = in_shell("/status all\n");
    assert_has(all, "skill-49");
    assert_int_equal(count_in(all, ": stopped, "), 5);
    assert_string_equal(model_probes(), "");
    assert_int_equal(model_connection_count(), 0);

    model_sends(200, "", true);
    pane_start("");
    pane_enter("go");
    pane_shows("Thinking");
    pane_enter("/status");
    pane_shows("Instructions  AGENTS.md\n"
               "Skills        skill-10, skill-11, skill-12, skill-13, skill-14, skill-15\n"
               "              skill-16, skill-17, skill-18, skill-19, skill-20, skill-21\n"
               "              and 28 more; /status all lists them\n");
    const char *screen = pane_shows("and 3 more; /status all lists them");
    assert_has(screen, "› /status\n");
    assert_has(screen, "Context       ");
    assert_has(screen, "Thinking");
    pane_finish();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(sums_cover_compactions_outlast_a_resume_and_end_with_clear),
        CASE(nothing_is_made_up_for_requests_without_a_report),
        CASE(the_other_wires_report_tokens_and_cost),
        CONFINED(sub_agents_are_counted),
        CONFINED(it_fits_the_screen_during_a_turn_and_starts_no_server),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
