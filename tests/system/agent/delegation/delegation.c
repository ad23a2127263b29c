/* Vendors' CLIs, of which only stand-ins are ever started. */
#include "tests/support/model.h"
#include "tests/support/pane.h"

/* A stand-in on a PATH of the scene's own. It records its arguments, and prints `events`. */
static void stand_in(const char *name, const char *events)
{
    put(fmt("~/%s.events", name), js("%s", events));
    put_program(fmt("~/bin/%s", name),
                fmt("#!/bin/sh\nprintf '[%%s]' \"$@\" > ~/arguments; cat > ~/input; env > "
                    "~/environment\n. ~/act; /bin/cat ~/%s.events\n",
                    name));
    put("~/act", "");
    on_host("ln -sf /bin/cat /usr/bin/env /bin/sleep ~/bin");
}

/* No program of the machine's can be found from here on. */
static void hide_other_programs(void)
{
    set_variable("PATH", at("~/bin"));
}

static void install_all(void)
{
    stand_in(
        "claude",
        "{'type': 'system', 'session_id': 'c-1'}\nnoise\n"
        "{'type': 'assistant', 'message': {'content': [{'type': 'thinking', 'thinking': 'hm'}, "
        "{'type': 'tool_use', 'id': 't', 'name': 'Bash', 'input': {'command': 'make'}}]}}\n"
        "{'type': 'user', 'message': {'content': [{'type': 'tool_result', 'tool_use_id': 't', "
        "'content': [{'type': 'text', 'text': 'built'}]}]}}\n"
        "{'type': 'assistant', 'message': {'content': [{'type': 'text', 'text': 'all done'}]}}\n"
        "{'type': 'result', 'result': 'all done', 'is_error': false}");
    stand_in("codex", "{'type': 'thread.started', 'thread_id': 'x-1'}\n"
                      "{'type': 'item.started', 'item': {'id': '1', 'type': 'command_execution', "
                      "'command': 'make'}}\n"
                      "{'type': 'item.completed', 'item': {'id': '1', 'type': 'command_execution', "
                      "'command': 'make', 'aggregated_output': 'built', 'exit_code': 0}}\n"
                      "{'type': 'item.completed', 'item': {'id': '2', 'type': 'agent_message', "
                      "'text': 'all done'}}\n"
                      "{'type': 'turn.completed'}\n");
    stand_in("gemini",
             "{'type': 'init', 'session_id': 'g-1'}\n{'type': 'message', 'role': 'user', "
             "'content': 'echoed'}\n"
             "{'type': 'tool_use', 'tool_id': 't', 'tool_name': 'shell', 'parameters': {'command': "
             "'make'}}\n"
             "{'type': 'tool_result', 'tool_id': 't', 'status': 'success', 'output': 'built'}\n"
             "{'type': 'message', 'role': 'assistant', 'content': 'all ', 'delta': true}\n"
             "{'type': 'message', 'role': 'assistant', 'content': 'done', 'delta': true}\n"
             "{'type': 'result', 'status': 'success'}\n");
}

TEST(each_engine_gets_the_prompt_as_text_and_its_events_are_shown)
{
    static const char *const engines[][3] = {
        {"claude",
         "[-p][--output-format][stream-json][--verbose][--permission-mode][plan][--][--yolo $(x)]",
         "[--resume=c-1][--][more]"},
        {"codex", "[exec][--json][--skip-git-repo-check][--sandbox][read-only][--][--yolo $(x)]",
         "[read-only][resume][x-1][--][more]"},
        {"gemini", "[--output-format][stream-json][--approval-mode][yolo][--prompt=--yolo $(x)]",
         "[--resume=g-1][--prompt=more]"}};
    install_all();
    hide_other_programs();
    set_variable("DGC_API_KEY", CANARY);
    for (size_t i = 0; i < COUNT_OF(engines); i++) {
        configure(fmt("'mode': 'auto', 'sandbox_read_only': %s", i < 2 ? "true" : "false"));
        const char *output = dgc("--yolo $(x)\n", ARGS("--engine", engines[i][0])).all;
        assert_has(output, "(NOT WRAPPED): make\nbuilt\n  [done]\nall done\n");
        assert_lacks(output, "echoed");
        assert_string_equal(get("~/arguments"), engines[i][1]);
        assert_lacks(get("~/environment"), CANARY);
        assert_string_equal(dgc("", ARGS("--engine", engines[i][0], "-c", "-p", "more")).out,
                            "all done\n");
        assert_has(get("~/arguments"), engines[i][2]);
    }
    assert_int_equal(model_request_count(), 0);
}

TEST(a_session_is_not_resumed_with_more_rights_than_the_mode_gives)
{
    install_all();
    hide_other_programs();
    configure("'mode': 'auto', 'subscription_model': 'm'");
    assert_has(in_shell("/engine codex\n/model\ngo\n"), "codex goes by subscription_model");
    assert_has(get("~/arguments"), "[--sandbox][workspace-write][--model=m]");
    assert_has(in_shell("go\n/sandbox read-only\nmore\n"), "starts a new session");
    assert_lacks(get("~/arguments"), "resume");
    model_says("mine");
    assert_has(in_shell("go\n/engine dgc\ngo\n"), "mine");
    assert_has(model_request(0), "all done");
}

TEST(a_long_prompt_goes_by_standard_input)
{
    install_all();
    put("~/long", on_host("seq 100000"));
    hide_other_programs();
    assert_int_equal(unconfined(fmt("%s --engine codex -p - < ~/long", dgc_path())).status, 0);
    assert_string_equal(get("~/input"), get("~/long"));
    assert_has(get("~/arguments"), "[read-only][-]");
}

TEST(a_failure_or_a_missing_program_is_reported)
{
    stand_in("codex", "{'type': 'turn.failed', 'error': {'message': 'over the quota'}}\n");
    put_program("bin/claude", "#!/bin/sh\n: > planted\n");
    hide_other_programs();
    add_to_path("bin");
    assert_has(dgc("", ARGS("--engine", "codex", "-p", "go")).err, "codex failed: over the quota");
    put("~/act", "echo log in first >&2; exit 3");
    struct outcome outcome = dgc("", ARGS("--engine", "codex", "-p", "go"));
    assert_int_equal(outcome.status, 1);
    assert_has(outcome.err, "exit code 3\nlog in first");
    assert_has(dgc("", ARGS("--engine", "claude", "-p", "go")).err, "claude is not on PATH");
    assert_false(exists("planted"));
    put("~/act", "printf '%034000000d' 0");
    assert_has(dgc("", ARGS("--engine", "codex", "-p", "go")).err, "limit of 32 MiB");
    assert_has(in_shell("/engine other\n/engine gemini\n/engine\n"), "Engine: dgc itself");
    assert_int_equal(dgc("", ARGS("--engine", "other")).status, 2);
}

TEST(the_status_bar_says_so_and_the_turn_can_be_stopped)
{
    install_all();
    put("~/act", fmt("echo two > file.txt; %s", sleeper()));
    pane_open(80, 24);
    pane_enter("PATH=~/bin");
    pane_launch("--engine claude");
    pane_shows("!! claude: NOT WRAPPED !!");
    pane_enter("go");
    await(sleeper_runs());
    KEYS("Escape");
    pane_shows("interrupted");
    on_host(sleeper_is_gone());
    pane_enter("/diff");
    pane_shows("+ two");
    pane_finish();
}

TEST(each_mode_is_the_vendors_own_as_the_manual_lists_it)
{
    static const char *const rows[][5] = {
        {"default", "on", "[--permission-mode][default]", "[--sandbox][read-only]",
         "[--approval-mode][default]"},
        {"acceptEdits", "on", "[--permission-mode][acceptEdits]", "[--sandbox][workspace-write]",
         "[--approval-mode][auto_edit]"},
        {"confined", "on", "[--permission-mode][acceptEdits]", "[--sandbox][workspace-write]",
         "[--approval-mode][auto_edit]"},
        {"auto", "off", "[--permission-mode][bypassPermissions][--effort=high]",
         "[--sandbox][danger-full-access][--config=model_reasoning_effort=high]",
         "[--approval-mode][yolo]"}};
    static const char *const engines[] = {"claude", "codex", "gemini"};
    install_all();
    hide_other_programs();
    configure("'subscription_effort': 'high'");
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        for (size_t j = 0; j < COUNT_OF(engines); j++) {
            dgc("", ARGS("--engine", engines[j], "--mode", rows[i][0], "--sandbox", rows[i][1],
                         "-p", "go"));
            assert_has(get("~/arguments"), rows[i][2 + j]);
        }
    }
}

static struct outcome turn_of(const char *engine, const char *events)
{
    put(fmt("~/%s.events", engine), js("%s", events));
    return dgc("", ARGS("--engine", engine, "-p", "go"));
}

TEST(gemini_gets_no_turn_that_it_could_turn_into_one_that_writes)
{
    install_all();
    hide_other_programs();
    struct outcome outcome = dgc("", ARGS("--engine", "gemini", "--mode", "plan", "-p", "go"));
    assert_int_equal(outcome.status, 1);
    assert_has(outcome.err, "gives it no turn in plan mode. Change that with /mode");
    const char *output = in_shell("/sandbox read-only\n/engine gemini\ngo\n");
    assert_has(output, "NOT WRAPPED. gemini can leave its plan mode by itself");
    assert_has(output, "no turn while the sandbox is read-only");
    assert_false(exists("~/arguments"));

    configure("'subscription_effort': 'high'");
    outcome = turn_of("gemini", "{'type': 'result', 'status': 'success'}\n");
    assert_int_equal(outcome.status, 0);
    assert_has(outcome.err, "subscription_effort is not used");
    assert_has(get("~/arguments"), fmt("[--admin-policy=%s]", at("~/.dgc/gemini-policy-1.toml")));
    assert_has(get("~/.dgc/gemini-policy-1.toml"), "\"enter_plan_mode\"\ndecision = \"deny\"");
    assert_has(get("~/.dgc/gemini-policy-1.toml"), "\"exit_plan_mode\"\ndecision = \"deny\"");

    put("~/leaves", js("{'type': 'tool_use', 'tool_id': 't', 'tool_name': 'enter_plan_mode'}\n"));
    put("~/act", "cat ~/leaves; sleep 20; : > written");
    outcome = dgc("", ARGS("--engine", "gemini", "--mode", "acceptEdits", "-p", "go"));
    assert_int_equal(outcome.status, 1);
    assert_has(outcome.err, "gemini was stopped, because it called enter_plan_mode");
    assert_false(exists("written"));
    put("~/act", "cat ~/leaves; : > written");
    assert_int_equal(dgc("", ARGS("--engine", "gemini", "--mode", "auto", "-p", "go")).status, 0);
    assert_true(exists("written"));
}

TEST(gemini_is_told_of_trust_only_where_that_loads_no_settings_of_its_own)
{
    install_all();
    hide_other_programs();
    dgc("", ARGS("--engine", "gemini", "-p", "go"));
    assert_lacks(get("~/arguments"), "--skip-trust");
    dgc("", ARGS("--engine", "gemini", "--trust", "-p", "go"));
    assert_has(get("~/arguments"), "[--skip-trust]");
    put(".dgc/config.json", js("{'mode': 'auto'}"));
    in_shell("/trust yes\n");
    dgc("", ARGS("--engine", "gemini", "-p", "go"));
    assert_has(get("~/arguments"), "[--skip-trust]");
    put(".gemini/settings.json", "{}");
    put("below/file", "");
    scene.directory = at("below");
    dgc("", ARGS("--engine", "gemini", "--trust", "-p", "go"));
    assert_lacks(get("~/arguments"), "--skip-trust");
    put("~/act", "echo not a trusted directory >&2; exit 55");
    assert_has(dgc("", ARGS("--engine", "gemini", "--trust", "-p", "go")).err,
               "not a trusted directory\nFix: run gemini here once");
}

TEST(a_failed_turn_shows_the_reason_that_the_cli_gave)
{
    static const char *const rows[][3] = {
        {"gemini",
         "{'type': 'error', 'severity': 'error', 'message': 'Invalid stream'}\n"
         "{'type': 'result', 'status': 'error'}\n",
         "gemini failed: Invalid stream\non stderr"},
        {"gemini",
         "{'type': 'error', 'severity': 'error', 'message': 'Too many turns'}\n"
         "{'type': 'result', 'status': 'success'}\n",
         "gemini failed: Too many turns"},
        {"gemini",
         "{'type': 'error', 'severity': 'warning', 'message': 'A loop'}\n"
         "{'type': 'result', 'status': 'error'}\n",
         "gemini failed: A loop"},
        {"claude",
         "{'type': 'result', 'subtype': 'error_during_execution', 'is_error': true, "
         "'errors': ['one', 'two']}\n",
         "claude failed: one\ntwo\non stderr"},
        {"claude", "{'type': 'result', 'subtype': 'error_max_turns', 'is_error': false}\n",
         "claude failed: error_max_turns"},
        {"codex", "{'type': 'error', 'message': 'no login'}\nplain\nwords\n",
         "did not finish the turn: it ended without an answer. Run it by itself to see why.\nno "
         "login\n"},
        {"codex", "plain\nwords\n", "plain\nwords"}};
    install_all();
    hide_other_programs();
    put("~/act", "echo on stderr >&2");
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct outcome outcome = turn_of(rows[i][0], rows[i][1]);
        assert_int_equal(outcome.status, 1);
        assert_has(outcome.err, rows[i][2]);
    }
}

TEST(waits_denials_warnings_and_each_kind_of_call_are_shown_in_words)
{
    install_all();
    hide_other_programs();
    struct outcome outcome = turn_of(
        "claude", "{'type': 'system', 'subtype': 'api_retry', 'attempt': 2, 'max_retries': 10, "
                  "'retry_delay_ms': 1500, 'error_status': 529, 'error': 'overloaded'}\n"
                  "{'type': 'result', 'subtype': 'success', 'permission_denials': [{'tool_name': "
                  "'Bash', 'tool_input': {'command': 'make'}}]}\n");
    assert_int_equal(outcome.status, 0);
    assert_has(outcome.err, "claude: overloaded (status 529); retry 2 of 10 in 1.5 s.");
    assert_has(outcome.err, "claude was denied Bash in its mode default: make");

    put("~/codex.events",
        js("{'type': 'item.completed', 'item': {'id': '1', 'type': 'error', 'message': 'old'}}\n"
           "{'type': 'item.completed', 'item': {'id': '2', 'type': 'command_execution', "
           "'command': 'rm x', 'status': 'declined', 'exit_code': null}}\n"
           "{'type': 'item.completed', 'item': {'id': '3', 'type': 'mcp_tool_call', 'server': "
           "'web', 'tool': 'get', 'arguments': {'url': 'there'}, 'error': null, 'result': "
           "{'content': [{'type': 'text', 'text': 'a page'}]}}}\n"
           "{'type': 'item.completed', 'item': {'id': '4', 'type': 'mcp_tool_call', 'server': "
           "'web', 'tool': 'put', 'arguments': null, 'error': {'message': 'refused'}}}\n"
           "{'type': 'item.completed', 'item': {'id': '5', 'type': 'mcp_tool_call', 'server': "
           "'web', 'tool': 'count', 'result': {'structured_content': {'pages': 7}}}}\n"
           "{'type': 'item.completed', 'item': {'id': '6', 'type': 'file_change', 'changes': "
           "[{'path': 'left.c'}, {'path': 'right.c'}]}}\n"
           "{'type': 'turn.completed'}\n"));
    const char *output = dgc("go\n", ARGS("--engine", "codex")).all;
    assert_has(output, "codex: old");
    assert_has(output, "rm x\n  [declined]");
    assert_has(output, "codex:mcp__web__get (NOT WRAPPED): there\na page\n  [done]");
    assert_has(output, "refused\n  [failed]");
    assert_has(output, "\"pages\"");
    assert_has(output, "right.c");
    assert_lacks(output, "\"type\"");
    assert_lacks(output, "codex:error");
}

TEST(a_review_starts_no_vendor_and_no_server)
{
    install_all();
    put_program("~/bin/server", "#!/bin/sh\n: > ~/served\n");
    on_host("ln -s \"$(command -v git)\" ~/bin; echo more >> file.txt");
    hide_other_programs();
    configure("'subscription_engine': 'claude', 'mcp_servers': {'one': {'command': 'server'}}");
    model_says(js("{'findings': []}"));
    model_says(js("{'findings': []}"));
    assert_int_equal(dgc("", ARGS("review")).status, 0);
    in_shell("/review\n");
    assert_int_equal(model_request_count(), 2);
    assert_false(exists("~/arguments") || exists("~/served"));
    in_shell("/mcp\ngo\n");
    assert_true(exists("~/arguments") && exists("~/served"));
}

TEST(a_running_cli_is_stopped_by_a_stricter_mode_and_by_no_other)
{
    install_all();
    put("~/act", sleeper());
    pane_open(100, 40);
    pane_enter("PATH=~/bin");
    pane_launch("--engine gemini --mode acceptEdits");
    pane_shows("!! gemini: NOT WRAPPED !!");
    pane_enter("go");
    await(sleeper_runs());
    pane_enter("/mode auto");
    pane_shows("Mode: auto");
    on_host(sleeper_runs());
    pane_enter("/mode default");
    pane_shows("stopped, because it runs in its mode auto_edit");
    on_host(sleeper_is_gone());
    pane_enter("go");
    await(sleeper_runs());
    pane_enter("/sandbox read-only");
    pane_shows("stopped, because it runs in its mode default");
    on_host(sleeper_is_gone());
    pane_finish();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(each_engine_gets_the_prompt_as_text_and_its_events_are_shown),
        CONFINED(a_session_is_not_resumed_with_more_rights_than_the_mode_gives),
        CONFINED(a_long_prompt_goes_by_standard_input),
        CONFINED(a_failure_or_a_missing_program_is_reported),
        CONFINED(the_status_bar_says_so_and_the_turn_can_be_stopped),
        CONFINED(each_mode_is_the_vendors_own_as_the_manual_lists_it),
        CONFINED(gemini_gets_no_turn_that_it_could_turn_into_one_that_writes),
        CONFINED(gemini_is_told_of_trust_only_where_that_loads_no_settings_of_its_own),
        CONFINED(a_failed_turn_shows_the_reason_that_the_cli_gave),
        CONFINED(waits_denials_warnings_and_each_kind_of_call_are_shown_in_words),
        CONFINED(a_review_starts_no_vendor_and_no_server),
        CONFINED(a_running_cli_is_stopped_by_a_stricter_mode_and_by_no_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
