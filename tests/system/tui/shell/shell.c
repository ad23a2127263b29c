/* The shell, and the warm boundary behind it. */
#include <signal.h>

#include "base/text.h"
#include "tests/support/model.h"

#define CONFIG "~/.dgc/config.json"

TEST(the_status_says_what_holds_and_what_does_not)
{
    const char *report = in_shell("/sandbox\n/sandbox network\n");
    static const char *const parts[] = {"Sandbox: on (backend bwrap, network off)",
                                        "Guarantees:",
                                        "Not covered:",
                                        "File tools",
                                        "python",
                                        "MCP",
                                        "detected, not prevented",
                                        "Sandbox network: off"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        assert_has(report, parts[i]);
    assert_int_equal(model_request_count(), 0);
}

TEST(every_spelling_applies_to_the_next_command_and_is_saved)
{
    static const char *const spellings[][2] = {{"OFF", "off"},
                                               {"On", "on"},
                                               {"read-only", "read-only"},
                                               {"false", "off"},
                                               {"READONLY", "read-only"},
                                               {"true", "on"},
                                               {"read  only", "read-only"},
                                               {"0", "off"},
                                               {"ro", "read-only"},
                                               {"1", "on"}};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        const char *mode = spellings[i][1];
        const char *output = in_shell(
            fmt("!true\n/SandBox %s\n!cat ~/private/notes; touch made%zu\n", spellings[i][0], i));
        assert_int_equal(strstr(output, CANARY) != NULL, text_equal(mode, "off"));
        assert_int_equal(exists(fmt("made%zu", i)), !text_equal(mode, "read-only"));
        assert_has(in_shell("/sandbox\n"), fmt("Sandbox: %s", mode));
    }
}

TEST(the_network_switch_applies_at_once_and_is_kept_by_off)
{
    int port = 0;
    AUTO_CLOSE int listener = listen_on_loopback(&port);
    const char *probe =
        fmt("!{ true <>/dev/tcp/127.0.0.1/%d; } 2>/dev/null && echo open || echo shut\n", port);
    assert_has(in_shell(fmt("%s/sandbox NET ON\n%s/sandbox network off\n%s", probe, probe, probe)),
               "shut\nSandbox network: on\nopen\nSandbox network: off\nshut\n");
    in_shell("/sandbox network on\n/sandbox off\n/sandbox on\n");
    assert_has(in_shell(probe), "open");
}

TEST(an_unknown_word_and_a_flag_save_nothing)
{
    const char *before = get(CONFIG);
    const char *output = in_shell(
        "/sandbox of\n/sandbox network maybe\n/sandbox off now\n/bogus\n!cat ~/private/notes\n");
    assert_has(output, "Usage: /sandbox");
    assert_has(output, "Unknown command");
    assert_lacks(output, CANARY);
    assert_has(dgc("!cat ~/private/notes\n", ARGS("--sandbox", "off", "--network", "on")).out,
               CANARY);
    assert_string_equal(get(CONFIG), before);
    dgc("/model other\n/permissions deny Read\n",
        ARGS("--sandbox", "off", "--network", "on", "--mode", "auto"));
    assert_has(get(CONFIG), "other");
    assert_lacks(get(CONFIG), "sandbox");
    assert_lacks(get(CONFIG), "auto");
}

TEST(the_sandboxs_denials_are_a_layer_of_their_own)
{
    assert_has(in_shell("/sandbox read-only\n/permissions\n"), "deny Edit (from the sandbox)");
    assert_lacks(get(CONFIG), "Python");
    assert_lacks(in_shell("/sandbox on\n/sandbox off\n/permissions\n"), "Python");
    in_shell("/permissions deny Python\n/sandbox on\n/sandbox off\n");
    assert_has(in_shell("/permissions\n"), "deny Python\n");
    assert_has(in_shell("/permissions remove Python\n"), "no rules");
}

TEST(after_a_failed_probe_nothing_runs_until_the_sandbox_is_turned_off)
{
    configure("'sandbox_bwrap_path': '/bin/false'");
    const char *output =
        in_shell("/sandbox\n!touch early\n/sandbox on\n!touch early\n/sandbox off\n!touch late\n");
    assert_has(output, "Sandbox: unavailable");
    assert_has(output, "/sandbox off");
    assert_lacks(output, "Sandbox: on");
    assert_lacks(output, "Guarantees");
    assert_false(exists("early"));
    assert_true(exists("late"));
}

TEST(a_server_started_by_one_command_is_reached_by_the_next)
{
    const char *output =
        in_shell("!python3 -m http.server 8000 --bind 127.0.0.1 &\n!trap 'kill 0' EXIT\n"
                 "!until exec 3<>/dev/tcp/127.0.0.1/8000; do sleep 0.05; done 2>/dev/null; printf "
                 "'GET /file.txt HTTP/1.0\\r\\n\\r\\n' >&3; cat <&3\n");
    assert_has(output, "200 OK");
    assert_has(output, "\none\n");
}

TEST(a_child_that_holds_the_pipe_neither_delays_nor_blocks)
{
    assert_has(in_shell("!(sleep 0.1; head -c 5000000 /dev/zero; touch drained) & echo "
                        "first\n!until test -e drained; do sleep 0.02; done; echo second\n"),
               "first\nsecond\n");
}

TEST(only_tightening_ends_jobs_and_private_files_carry_over)
{
    struct process *shell = start(dgc_argv(NO_ARGS));
    type(shell, fmt("!echo kept | tee /tmp/a > ~/a; %s &\n/sandbox network on\n!cat /tmp/a "
                    "~/a\n/sandbox network off\n!echo same\n",
                    sleeper()));
    expect(shell, "kept\nkept\n");
    expect(shell, "same");
    await(sleeper_runs());
    type(shell, "/sandbox read-only\n!cat /tmp/a ~/a\n");
    expect(shell, "kept\nkept\n");
    assert_int_equal(unconfined(sleeper_is_gone()).status, 0);
    assert_has(finish(shell).err, "Ended `echo kept");
}

TEST(links_left_in_the_private_home_do_not_mislead_the_next_boundary)
{
    const char *output = in_shell(fmt("!mv ~/code ~/moved; ln -s /oldroot%s ~/code\n/sandbox "
                                      "network on\n!cat file.txt; touch .git/hooks/x\n",
                                      at("~/private")));
    assert_has(output, "one\n");
    assert_false(exists(".git/hooks/x"));
    assert_false(exists("~/private/project"));
}

TEST(a_dead_boundary_is_replaced_for_the_next_command)
{
    const char *output =
        in_shell("!touch /tmp/kept; kill -9 $PPID; sleep 600\n!ls /tmp; cat ~/private/notes\n");
    assert_has(output, "the sandbox was closed");
    assert_has(output, "kept\n");
    assert_lacks(output, CANARY);
}

TEST(no_process_is_left_after_sigkill_and_the_next_launch_cleans_up)
{
    static const char *const modes[] = {"off", "on"};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        struct process *shell = start(dgc_argv(ARGS("--sandbox", modes[i])));
        type(shell, fmt("!(setsid %s &); trap '' TERM HUP; %s\n", sleeper(), sleeper()));
        await(sleeper_runs());
        kill(shell->pid, SIGKILL);
        assert_int_equal(finish(shell).status, -SIGKILL);
        await(sleeper_is_gone());
    }
    await(fmt("! grep -qsa '%s/[.]dgc/run' /proc/[0-9]*/cmdline", scene.home));
    assert_has(on_host("ls ~/.dgc/run"), "launch-");
    inside("true");
    assert_string_equal(on_host("ls ~/.dgc/run"), "");
}

TEST(a_prompt_with_no_model_says_how_to_connect_one)
{
    model_close();
    const char *output = in_shell("hello\n!echo still useful\n/help\n/clear\n/exit\n!touch late\n");
    assert_has(output, "--base-url URL --model NAME");
    assert_has(output, "still useful");
    assert_has(output, "/permissions");
    assert_false(exists("late"));
    assert_int_equal(dgc("", ARGS("-p", "hello")).status, 1);
}

static struct process *open_terminal(void)
{
    set_variable("NO_COLOR", "1");
    struct process *terminal = start_on_terminal(dgc_argv(ARGS("--classic")));
    expect(terminal, "Sandbox: on");
    expect(terminal, "dgc> ");
    return terminal;
}

static void enter(struct process *terminal, const char *keys, const char *expected)
{
    type(terminal, keys);
    expect(terminal, expected);
    expect(terminal, "dgc> ");
}

TEST(a_terminal_gets_editing_history_and_completion)
{
    struct process *terminal = open_terminal();
    enter(terminal, "/sa\trea\t\n", "Sandbox: read-only");
    enter(terminal, "!cat fi\t\n", "one\r\n");
    enter(terminal, "\033[A\001\006echo é; \n", "é\r\none\r\n");
    type(terminal, "half a line");
    expect(terminal, "half a line");
    enter(terminal, "\003", "^C");
    type(terminal, "\004");
    assert_int_equal(finish(terminal).status, 0);
    assert_int_equal(model_request_count(), 0);
}

TEST(a_question_takes_once_always_or_no_but_not_what_was_typed_ahead)
{
    static const char *const answers[] = {"n\n", "y\n", "a\n"};
    struct process *terminal = open_terminal();
    for (size_t i = 0; i < COUNT_OF(answers); i++) {
        model_runs("echo x >> count");
        model_says("over");
        type(terminal, "go\ny\n");
        assert_has(expect(terminal, "[N]o: "), "bash (sandboxed): echo x >> count");
        enter(terminal, answers[i], "over");
    }
    model_runs("echo x >> count");
    model_calls("edit_file", "{'path': 'file.txt', 'old_string': 'one', 'new_string': 'two'}");
    type(terminal, "go\n");
    assert_has(expect(terminal, "[N]o: "), "| -one\r\n  | +two");
    enter(terminal, "\003", "interrupted");
    assert_string_equal(get("count"), "x\nx\nx\n");
    assert_string_equal(get("file.txt"), "one\n");
    assert_has(model_last_message(1), "Denied by the user");
    assert_has(on_host("cat ~/.dgc/project-settings/*/config.json"), "Bash(echo x >> count)");
}

TEST(an_approval_does_not_cover_what_changed_while_it_was_asked)
{
    static const char *const paths[] = {"file.txt", "new.txt"};
    struct process *terminal = open_terminal();
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        model_calls("write_file", fmt("{'path': '%s', 'content': 'theirs'}", paths[i]));
        model_says("over");
        type(terminal, "go\n");
        expect(terminal, "[N]o: ");
        put(paths[i], "mine");
        enter(terminal, "y\n", "changed while the user was being asked");
        assert_string_equal(get(paths[i]), "mine");
    }
}

TEST(ctrl_c_ends_the_turn_and_its_command_but_not_dgc)
{
    configure("'mode': 'auto'");
    struct process *terminal = open_terminal();
    model_runs(fmt("trap '' TERM; setsid %s; true", sleeper()));
    type(terminal, "first\n");
    await(sleeper_runs());
    enter(terminal, "\003", "interrupted");
    assert_int_equal(unconfined(sleeper_is_gone()).status, 0);

    model_sends(200, js("data: {'choices':[{'delta':{'content':'streamed'}}]}\n\n"), true);
    type(terminal, "second\n");
    expect(terminal, "streamed");
    enter(terminal, "\003", "interrupted");
    model_says("still here");
    enter(terminal, "third\n", "still here");
    assert_has(model_request(-1), js("'tool_call_id':'call-0'"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(the_status_says_what_holds_and_what_does_not),
        CONFINED(every_spelling_applies_to_the_next_command_and_is_saved),
        CONFINED(the_network_switch_applies_at_once_and_is_kept_by_off),
        CONFINED(an_unknown_word_and_a_flag_save_nothing),
        CONFINED(the_sandboxs_denials_are_a_layer_of_their_own),
        CONFINED(after_a_failed_probe_nothing_runs_until_the_sandbox_is_turned_off),
        CONFINED(a_server_started_by_one_command_is_reached_by_the_next),
        CONFINED(a_child_that_holds_the_pipe_neither_delays_nor_blocks),
        CONFINED(only_tightening_ends_jobs_and_private_files_carry_over),
        CONFINED(links_left_in_the_private_home_do_not_mislead_the_next_boundary),
        CONFINED(a_dead_boundary_is_replaced_for_the_next_command),
        CONFINED(no_process_is_left_after_sigkill_and_the_next_launch_cleans_up),
        CONFINED(a_prompt_with_no_model_says_how_to_connect_one),
        CONFINED(a_terminal_gets_editing_history_and_completion),
        CONFINED(a_question_takes_once_always_or_no_but_not_what_was_typed_ahead),
        CONFINED(an_approval_does_not_cover_what_changed_while_it_was_asked),
        CONFINED(ctrl_c_ends_the_turn_and_its_command_but_not_dgc),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
