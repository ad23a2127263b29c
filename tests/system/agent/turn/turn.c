/* Whole turns against the scripted model. */
#include <unistd.h>

#include "tests/support/model.h"

#define KEY "sk-test-0123456789abcdef"

TEST(a_turn_edits_builds_and_tests_a_c_project)
{
    put("add.c", "int add(int a, int b) { return a - b; }\n");
    put("Makefile", "test: add.c check.c\n\tcc -o check add.c check.c\n\t./check && echo PASSED\n");
    put("AGENTS.md", "Always run make test.");
    model_calls("write_file", "{'path': 'check.c', 'content': 'int add(int, int);\\nint main(void) "
                              "{ return add(2, 2) != 4; }\\n'}");
    model_runs("make test");
    model_calls("read_file", "{'path': 'add.c'}");
    model_calls("edit_file", "{'path': 'add.c', 'old_string': 'a - b', 'new_string': 'a + b'}");
    model_runs("make test; cat ~/private/notes; grep NoNewPrivs /proc/self/status");
    model_says("Fixed add.");
    struct outcome outcome = dgc("", ARGS("--sandbox", "on", "--mode", "auto", "-p", "fix add"));
    assert_int_equal(outcome.status, 0);
    assert_string_equal(outcome.out, "Fixed add.\n");
    assert_has(model_last_message(2), "[exit code 2]");
    assert_has(model_last_message(3), "1\tint add");
    assert_has(model_last_message(5), "\nPASSED\n");
    assert_has(model_last_message(5), "NoNewPrivs:\t1");
    assert_lacks(model_last_message(5), CANARY);
    assert_has(model_system_prompt(0), "Always run make test.");
    assert_has(model_system_prompt(0), "Hidden is not missing");
    assert_has(model_headers(0), "POST /v1/chat/completions ");
}

TEST(long_instructions_are_cut_with_one_notice)
{
    on_host("head -c 65536 /dev/zero | tr '\\0' a > DGC.md; seq 20000 > AGENTS.md");
    configure("'context_size': 1000000");
    model_says("ok");
    model_says("ok");
    const char *shown = in_shell("one\ntwo\n");
    assert_has(model_system_prompt(1), "bytes left out");
    assert_has(shown, "AGENTS.md is long");
    assert_lacks(strstr(shown, "AGENTS.md is long") + 1, "AGENTS.md is long");
    assert_lacks(shown, "DGC.md is long");
}

TEST(the_model_is_told_the_sandbox_of_each_request)
{
    put("DGC.md", "From DGC.md");
    on_host("ln -s ~/private/notes AGENTS.md");
    for (int i = 0; i < 3; i++)
        model_says("ok");
    in_shell("one\n/sandbox ro\ntwo\n/sandbox off\n/clear\nthree\n");
    assert_has(model_system_prompt(0), "The sandbox is on, and the network is off");
    assert_has(model_system_prompt(0), "From DGC.md");
    assert_lacks(model_system_prompt(0), CANARY);
    assert_has(model_system_prompt(0), "The rest of the home and temporary files are discarded");
    assert_lacks(model_system_prompt(0), "The home and temporary files are discarded");
    assert_has(model_last_message(1), "The sandbox is read-only");
    assert_has(model_last_message(1), "The home and temporary files are discarded");
    assert_has(model_system_prompt(2), "The sandbox is off");
    assert_has(model_request(1), js("'content':'one'"));
    assert_lacks(model_request(2), js("'content':'one'"));
}

TEST(read_only_denies_edits_however_it_was_set)
{
    const char *edit = "{'path': 'file.txt', 'old_string': 'one', 'new_string': 'two'}";
    assert_has(tool_gives(ARGS("--mode", "auto", "--sandbox", "read-only"), "edit_file", edit),
               "Denied: the sandbox is read-only");
    model_calls("write_file", "{'path': 'file.txt', 'content': ''}");
    model_says("ok");
    in_shell("/mode auto\n/sandbox read-only\ngo\n");
    assert_has(model_last_message(-1), "read-only");
    assert_has(tool_gives(AUTO_MODE, "edit_file", edit), "read-only");
    assert_has(tool_gives(AUTO_MODE, "apply_patch", "{'path': 'a', 'patch': ''}"), "read-only");
    assert_string_equal(get("file.txt"), "one\n");
    tool_gives(ARGS("--mode", "auto", "--sandbox", "on"), "edit_file", edit);
    assert_string_equal(get("file.txt"), "two\n");
}

TEST(python_is_denied_while_the_sandbox_is_on)
{
    assert_has(tool_gives(AUTO_MODE, "python", "{'code': '1'}"),
               "Denied: python would run outside the sandbox");
    assert_lacks(tool_gives(ARGS("--sandbox", "off"), "python", "{'code': '1'}"), "Denied");
}

TEST(with_nobody_to_ask_a_question_is_a_denial_that_names_the_remedy)
{
    assert_has(tool_gives(NO_ARGS, "bash", "{'command': 'touch a'}"),
               "pass --mode confined or --mode auto, or add the allow rule Bash(touch *)");
    assert_has(tool_gives(NO_ARGS, "write_file", "{'path': 'a', 'content': ''}"),
               "--mode acceptEdits");
    model_runs("touch a");
    model_says("ok");
    model_says("y is a prompt");
    assert_has(in_shell("go\ny\n"), "y is a prompt");
    assert_false(exists("a"));
    tool_gives(ARGS("--allow-tool", "Bash(touch *)"), "bash", "{'command': 'touch a'}");
    assert_true(exists("a"));
}

TEST(a_timeout_ends_the_whole_tree_and_no_other_job)
{
    configure("'mode': 'auto'");
    model_calls("bash", "{'command': 'echo early; until test -e go; do sleep 0.02; done; echo "
                        "late; sleep 600', 'background': true}");
    model_calls("bash", fmt("{'command': '(setsid %s &); echo begun; sleep 600', 'timeout': '0.3'}",
                            sleeper()));
    model_runs(fmt("%s && echo gone; touch go; sleep 0.3", sleeper_is_gone()));
    model_calls("bash_output", "{'id': 1}");
    model_calls("bash_output", "{'id': '1'}");
    model_calls("bash_output", "{'id': '1', 'query': 'ear'}");
    model_calls("bash_kill", "{'id': '1'}");
    model_runs("ls /proc | grep -c '^[0-9]'; grep -las 'sleep.60[0]' /proc/*/cmdline");
    model_calls("bash_kill", "{'id': '9'}");
    model_says("ok");
    in_shell("go\n");
    assert_has(model_last_message(1), "id 1");
    assert_has(model_last_message(2), "begun\n[timed out");
    assert_has(model_last_message(3), "gone");
    assert_string_equal(model_last_message(4), "early\nlate\n[job 1: running]");
    assert_string_equal(model_last_message(5), "[job 1: running]");
    assert_string_equal(model_last_message(6), "early\n[job 1: running]");
    assert_has(model_last_message(7), "interrupted");
    assert_lacks(model_last_message(8), "cmdline");
    assert_has(model_last_message(9), "no background job");
}

TEST(long_and_binary_output_reaches_the_model_as_head_and_tail)
{
    const char *result = tool_gives(AUTO_MODE, "bash",
                                    "{'command': 'echo head; head -c 50000000 /dev/urandom | tr -d "
                                    "`\\\\0`; echo tail; false | true'}");
    assert_memory_equal(result, "head\n", 5);
    assert_has(result, "bytes left out");
    assert_has(result, "tail\n[exit code 1]");
    assert_true(strlen(result) < 100000);
}

TEST(the_key_goes_to_the_model_and_to_no_child)
{
    set_variable("DGC_API_KEY", KEY);
    set_variable("VENDOR_KEY", KEY);
    set_variable("PLAIN", "plain-value");
    const char *spy = "env; p=$PPID; for i in 1 2 3; do tr -d `\\\\0` < /proc/$p/environ; p=$(cut "
                      "-d` ` -f4 /proc/$p/stat); done";
    configure(fmt("'mode': 'auto', 'sandbox_env_allow': ['DGC_API_KEY', 'VENDOR_KEY', 'PLAIN'], "
                  "'hooks': {'PostToolUse': [{'command': '%s'}]}",
                  spy));
    static const char *const modes[] = {"on", "off"};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        const char *result =
            tool_gives(ARGS("--sandbox", modes[i]), "bash", fmt("{'command': '%s'}", spy));
        assert_has(result, "PLAIN=plain-value");
        assert_has(result, "[From a hook]");
        assert_lacks(result, KEY);
        assert_has(model_headers(-1), "Authorization: Bearer " KEY);
    }
    assert_lacks(confined("env").out, KEY);
    model_sends(401, js("{'error': {'message': 'bad key " KEY "'}}"), false);
    struct outcome refused = dgc("", ARGS("-p", "go"));
    assert_int_equal(refused.status, 1);
    assert_has(refused.err, "status 401: bad key ****");
}

TEST(bad_calls_go_back_as_errors_and_are_never_run_or_replayed)
{
    assert_has(tool_gives(AUTO_MODE, "bash", "{'command': 'touch a"), "must be one JSON object");
    assert_lacks(model_request(-1), "touch a\\\",");
    assert_has(tool_gives(AUTO_MODE, "bash", "{'cmd': 'touch a'}"),
               "needs the argument \"command\"");
    assert_has(tool_gives(AUTO_MODE, "bash", "{'command': 'touch a', 'timeout': 'soon'}"),
               "must be a number");
    assert_has(tool_gives(AUTO_MODE, "shell", "{}"), "no tool called");
    model_sends(200,
                js("data: "
                   "{'choices':[{'delta':{'tool_calls':[{'function':{'name':'bash','arguments':{'"
                   "command':'touch a'}}}]}}]}\n\n"),
                false);
    assert_int_equal(dgc("", ARGS("--mode", "auto", "-p", "go")).status, 1);
    assert_false(exists("a"));
}

TEST(a_prompt_that_got_no_reply_does_not_go_along_with_the_next)
{
    model_sends(400, "too long", false);
    model_says("");
    model_says("ok");
    assert_has(in_shell("refused\nunanswered\nnext\n"), "reply was empty");
    assert_string_equal(model_last_message(2), "next");
}

TEST(a_stored_key_does_not_follow_a_project_to_its_endpoint)
{
    put("~/.dgc/secrets.json", js("{'api_key': '" KEY "'}"));
    put(".dgc/config.json", js("{'base_url': '%s/other'}", model_url()));
    model_says("ok");
    model_says("ok");
    in_shell("go\n/trust yes\ngo\n");
    assert_has(model_headers(0), KEY);
    assert_has(model_headers(1), "/other/");
    assert_lacks(model_headers(1), KEY);
}

TEST(a_silent_server_and_an_endless_turn_meet_their_limits)
{
    configure("'request_timeout': 0.3, 'max_turns': 2");
    model_sends(200, "", true);
    assert_has(dgc("", ARGS("-p", "go")).err, "request_timeout");
    model_calls("glob", "{'pattern': '*'}");
    model_calls("glob", "{'pattern': '*'}");
    assert_has(dgc("", ARGS("-p", "go")).err, "max_turns");
    assert_int_equal(model_request_count(), 3);
}

TEST(a_models_text_cannot_control_the_terminal)
{
    model_runs("printf '\\033]0;title\\a\\033[2Jshown'\rhidden");
    model_says("a\033[2Jb");
    const char *output = dgc("go\n", AUTO_MODE).all;
    assert_lacks(output, "\033");
    assert_has(output, "^Mhidden");
    assert_has(output, "a^[[2Jb");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(a_turn_edits_builds_and_tests_a_c_project),
        CONFINED(long_instructions_are_cut_with_one_notice),
        CONFINED(the_model_is_told_the_sandbox_of_each_request),
        CONFINED(read_only_denies_edits_however_it_was_set),
        CONFINED(python_is_denied_while_the_sandbox_is_on),
        CONFINED(with_nobody_to_ask_a_question_is_a_denial_that_names_the_remedy),
        CONFINED(a_timeout_ends_the_whole_tree_and_no_other_job),
        CONFINED(long_and_binary_output_reaches_the_model_as_head_and_tail),
        CONFINED(the_key_goes_to_the_model_and_to_no_child),
        CONFINED(bad_calls_go_back_as_errors_and_are_never_run_or_replayed),
        CONFINED(a_prompt_that_got_no_reply_does_not_go_along_with_the_next),
        CONFINED(a_stored_key_does_not_follow_a_project_to_its_endpoint),
        CONFINED(a_silent_server_and_an_endless_turn_meet_their_limits),
        CONFINED(a_models_text_cannot_control_the_terminal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
