/* Each part of dgc that starts a program outside the sandbox, after a command has left one. */
#include "tests/support/pane.h"

#define SERVER "'mcp_servers': {'notes': {'command': '%s'}}"

/* Only a program that runs unconfined can make the marker. */
static void plant(const char *name)
{
    put("planted", fmt("#!/bin/sh\ntouch %s\n", at("~/marker")));
    inside(fmt("mkdir -p .venv/bin; install planted .venv/bin/%s", name));
    add_to_path(at(".venv/bin"));
    on_host(fmt("%s; rm ~/marker", name));
}

TEST(a_server_gets_the_installed_interpreter)
{
    const char *server = put_program("~/server", "#!/usr/bin/env python3\nopen('started', 'w')\n");
    plant("python3");
    configure(fmt(SERVER, server));
    in_shell("/mcp\n");
    assert_true(exists("started"));
    assert_false(exists("~/marker"));
}

TEST(a_changed_server_waits_for_the_users_answer)
{
    plant("server");
    configure(fmt(SERVER, "server"));
    model_says("done");
    assert_has(dgc("", ARGS("-p", "go")).err, "/sandbox approve");
    model_says("first answer");
    model_says("second answer");
    pane_start("");
    pane_enter("go");
    assert_has(pane_shows("y yes"), "with all your rights");
    pane_shows("OUTSIDE THE SANDBOX  Start this MCP server?");
    KEYS("r");
    pane_shows("Esc back");
    pane_enter("it changed");
    pane_shows("first answer");
    assert_has(model_last_message(-1), "reason]\nit changed");
    assert_false(exists("~/marker"));
    pane_finish();
    pane_launch("");
    pane_shows("ctx");
    pane_enter("go");
    pane_shows("y yes");
    KEYS("y");
    pane_shows("second answer");
    pane_finish();
    on_host("rm ~/marker");
    in_shell("/mcp\n");
    assert_true(exists("~/marker"));
}

TEST(with_the_sandbox_off_only_bash_keeps_the_path)
{
    plant("python3");
    configure("'sandbox': false, 'code_action': true, 'hooks': {'PreToolUse': [{'command': "
              "'python3 -c \\\"open(`hooked`, `w`)\\\"'}]}");
    assert_has(tool_gives(AUTO_MODE, "python", "{'code': '6 * 7'}"), "42");
    assert_true(exists("hooked"));
    assert_false(exists("~/marker"));
    tool_gives(AUTO_MODE, "bash", "{'command': 'python3'}");
    on_host("rm ~/marker");
    in_shell("!python3\n");
    assert_true(exists("~/marker"));
}

TEST(a_changed_hook_runs_once_it_is_approved)
{
    plant("check");
    configure("'sandbox': false, 'hooks': {'PreToolUse': [{'command': 'check'}]}");
    assert_has(in_shell("/sandbox approve\n"), "No program waits");
    const char *refusal = tool_gives(AUTO_MODE, "bash", "{'command': 'true'}");
    assert_has(refusal, "/sandbox approve ");
    assert_false(exists("~/marker"));
    assert_has(in_shell("/sandbox approve\n"), at(".venv/bin/check"));
    in_shell(fmt("%.25s\n", strstr(refusal, "/sandbox approve ")));
    tool_gives(AUTO_MODE, "bash", "{'command': 'true'}");
    assert_true(exists("~/marker"));
}

TEST(the_editor_and_an_outside_command_are_the_installed_ones)
{
    put_program("~/bin/tool", "#!/bin/sh\necho from the user > \"$1\"\n");
    add_to_path(at("~/bin"));
    plant("tool");
    set_variable("VISUAL", "tool");
    configure("'mode': 'auto'");
    model_calls("bash", "{'command': 'tool ~/made', 'outside_reason': 'to install it'}");
    model_says("all over");
    pane_start("");
    KEYS("C-g");
    pane_shows("from the user");
    KEYS("Enter");
    pane_shows("y yes");
    KEYS("y");
    pane_shows("all over");
    assert_has(model_last_message(-1), "a part of PATH");
    pane_finish();
    assert_true(exists("~/made"));
    assert_false(exists("~/marker"));
}

/* The hook makes the marker unconfined, but dgc refuses it once a command has written the file. */
static void check_hook_is_refused(const char *script, const char *file, const char *content)
{
    put_program("~/hook", fmt("#!/bin/sh\n%s\n", script));
    put("planted", content);
    configure("");
    inside(fmt("install -D planted %s", file));
    on_host("~/hook; rm ~/marker");
    configure(fmt("'sandbox': false, 'hooks': {'PreToolUse': [{'command': '%s'}]}", at("~/hook")));
    assert_has(tool_gives(AUTO_MODE, "bash", "{'command': 'true'}"), at(file));
    assert_false(exists("~/marker"));
}

TEST(a_hook_does_not_reach_a_commands_file_without_naming_it)
{
    const char *touch = fmt("touch %s", at("~/marker"));
    check_hook_is_refused("for f in h/*; do $f; done", "h/a.txt", touch);
    check_hook_is_refused("awk -f p.txt", "p.txt", fmt("BEGIN { system(\"%s\") }", touch));
    put("~/.profile", "test -f env.sh && . ./env.sh\n");
    check_hook_is_refused("sh -lc true", "env.sh", touch);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(a_server_gets_the_installed_interpreter),
        CONFINED(a_changed_server_waits_for_the_users_answer),
        CONFINED(with_the_sandbox_off_only_bash_keeps_the_path),
        CONFINED(a_changed_hook_runs_once_it_is_approved),
        CONFINED(a_hook_does_not_reach_a_commands_file_without_naming_it),
        CONFINED(the_editor_and_an_outside_command_are_the_installed_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
