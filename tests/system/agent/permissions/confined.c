/* Confined mode and "always", as a user reaches them from a question. */
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "tests/support/pane.h"

#define OFFER "c confined mode"

static void model_fixes_one_line(void)
{
    model_calls("read_file", "{'path': 'file.txt'}");
    model_calls("edit_file", "{'path': 'file.txt', 'old_string': 'one', 'new_string': 'two'}");
    model_runs("for word in two; do grep $word file.txt > tested; done");
    model_says("finished");
}

static struct process *start_line_mode(void)
{
    struct process *terminal = start_on_terminal(dgc_argv(ARGS("--classic")));
    expect(terminal, "> ");
    return terminal;
}

TEST(a_one_line_fix_takes_one_key_on_the_screen)
{
    model_fixes_one_line();
    pane_start("");
    pane_enter("go");
    pane_shows(OFFER);
    KEYS("c");
    assert_has(pane_shows("finished"), "net off · confined");
    assert_string_equal(get("tested"), "two\n");
    pane_finish();
    assert_has(in_shell("/mode\n"), "Mode: default");
}

TEST(a_one_line_fix_takes_one_answer_in_line_mode)
{
    model_fixes_one_line();
    struct process *terminal = start_line_mode();
    type(terminal, "go\n");
    expect(terminal, "[c]onfined mode, no with a [r]eason, [N]o: ");
    type(terminal, "c\n");
    expect(terminal, "finished");
    assert_string_equal(get("tested"), "two\n");
}

TEST(unseen_rows_need_a_second_key_for_the_mode_too)
{
    model_runs(fmt(": %03800d; touch ran", 0));
    model_says("finished");
    pane_start("");
    pane_enter("go");
    pane_shows(OFFER);
    KEYS("c");
    pane_shows("unseen, in confined mode");
    assert_false(exists("ran"));
    KEYS("Enter");
    assert_has(pane_shows("finished"), "· confined");
    pane_finish();
}

TEST(rules_and_paths_beyond_the_boundary_still_win)
{
    const char *const *confined = ARGS("--mode", "confined");
    configure("'permissions': {'deny': ['Bash(mkdir:*)'], 'ask': ['Bash(cp:*)']}");
    tool_gives(confined, "bash", "{'command': 'touch plain'}");
    assert_true(exists("plain"));
    assert_has(tool_gives(confined, "bash", "{'command': 'mkdir denied'}"), "Bash(mkdir:*)");
    assert_false(exists("denied"));
    assert_has(tool_gives(confined, "bash", "{'command': 'cp plain asked'}"), "nobody to ask");
    assert_false(exists("asked"));
    const char *outside = "{'path': '~/private/new', 'content': 'x'}";
    assert_has(tool_gives(confined, "write_file", outside), "nobody to ask");
    assert_false(exists("~/private/new"));
    tool_gives(ARGS("--mode", "auto", "--sandbox", "off"), "write_file", outside);
    assert_true(exists("~/private/new"));
}

TEST(the_status_bar_says_that_the_gate_is_no_boundary)
{
    configure("'mode': 'confined', 'sandbox_backend': 'gate'");
    pane_open(140, 24);
    pane_launch("");
    assert_has(pane_shows("commands ask"), "commands ask: the backend is no boundary");
    pane_finish();
}

TEST(without_a_boundary_the_mode_is_not_offered_and_says_why_it_asks)
{
    model_runs("touch ran");
    model_says("finished");
    pane_start("--network on");
    pane_enter("go");
    assert_lacks(pane_shows("y yes"), OFFER);
    KEYS("c");
    pane_shows("Keys go to your draft");
    pane_shows("y yes");
    KEYS("n");
    pane_shows("finished");
    KEYS("C-u");
    pane_enter("/mode confined");
    pane_shows("commands ask: the network is open");
    pane_enter("/sandbox network off");
    pane_lacks("commands ask:");
    assert_false(exists("ran"));
    pane_finish();
    assert_has(
        tool_gives(ARGS("--mode", "confined", "--sandbox", "off"), "bash", "{'command': 'ls'}"),
        "needs a boundary, and the sandbox is off");
}

TEST(a_mode_is_saved_only_on_request_and_a_project_needs_trust_for_it)
{
    put(".dgc/config.json", js("{'mode': 'confined'}"));
    assert_has(in_shell("/mode\n"), "Mode: default");
    on_host("rm -r .dgc");
    assert_has(in_shell("/mode save\n/mode confined twice\n"), "Usage: /mode");
    assert_has(in_shell("/mode\n"), "Mode: default");
    assert_has(in_shell("/mode confined save\n"), "That is saved");
    assert_has(tool_gives(NO_ARGS, "bash", "{'command': 'echo $((6 * 7))'}"), "42");
}

TEST(a_sub_agent_works_and_is_merged_with_no_question)
{
    model_select("a");
    model_runs("echo $((6 * 7)) > answer");
    model_says("done");
    model_select("");
    model_starts_tasks(ARGS("a"));
    model_says("finished");
    assert_int_equal(dgc("", ARGS("--mode", "confined", "-p", "go")).status, 0);
    assert_string_equal(get("answer"), "42\n");
}

TEST(the_question_before_a_merge_offers_the_mode)
{
    configure("'permissions': {'allow': ['Bash']}");
    model_select("a");
    model_runs("touch merged");
    model_says("done");
    model_select("");
    model_starts_tasks(ARGS("a"));
    model_calls("write_file", "{'path': 'later', 'content': ''}");
    model_says("finished");
    struct process *terminal = start_line_mode();
    type(terminal, "go\n");
    assert_has(expect(terminal, "[c]onfined mode, no with a [r]eason, [N]o: "), "merge");
    type(terminal, "c\n");
    expect(terminal, "finished");
    assert_true(exists("merged") && exists("later"));
}

/* This lock holds a command between its decision and its start. The caller closes the result. */
static int lock_checkpoints(void)
{
    int lock = open(on_host("printf %s ~/.dgc/checkpoints/*"), O_RDONLY | O_CLOEXEC);
    assert_int_equal(flock(lock, LOCK_EX), 0);
    return lock;
}

TEST(a_command_asks_if_the_boundary_goes_before_it_starts)
{
    tool_gives(AUTO_MODE, "bash", "{'command': 'touch first'}");
    model_forget();
    model_runs("touch ran");
    model_says("finished");
    pane_start("--mode confined");
    int lock = lock_checkpoints();
    pane_enter("go");
    pane_shows("touch ran");
    pane_enter("/sandbox off");
    pane_shows("commands ask: the sandbox is off");
    close(lock);
    assert_has(pane_shows("y yes"), "needs a boundary");
    KEYS("n");
    pane_shows("finished");
    assert_false(exists("ran"));
    pane_finish();
}

TEST(a_command_that_waits_for_its_boundary_does_not_start_without_it)
{
    put_program("~/bin/slow", fmt("#!/bin/sh\nuntil test -e %s; do sleep 0.05; done\n"
                                  "exec bwrap \"$@\"\n",
                                  at("~/go")));
    configure(fmt("'checkpoints': false, 'sandbox_bwrap_path': '%s'", at("~/bin/slow")));
    model_runs("touch ran");
    model_says("finished");
    pane_open(80, 24);
    pane_launch("--mode confined 'go on'");
    pane_shows("touch ran");
    pane_enter("/sandbox off");
    pane_shows("commands ask: the sandbox is off");
    put("~/go", "");
    assert_has(pane_shows("finished"), "changed before it started");
    assert_false(exists("ran"));
    pane_finish();
}

TEST(a_question_names_the_sandbox_as_it_is_by_then)
{
    configure("'permissions': {'allow': ['Bash(sh wait)']}");
    put("wait", "echo began; until test -e go; do sleep 0.05; done");
    model_runs_each(ARGS("sh wait", "touch ran"));
    model_says("finished");
    pane_start("");
    pane_enter("go");
    pane_shows("began");
    int lock = lock_checkpoints();
    put("go", "");
    pane_shows("touch ran");
    pane_enter("/sandbox off");
    pane_lacks("sandbox on");
    close(lock);
    assert_has(pane_shows("y yes"), "NOT SANDBOXED  Run this command?");
    assert_lacks(pane_text(), OFFER);
    KEYS("n");
    pane_shows("finished");
    pane_finish();
}

TEST(always_saves_the_edited_prefix_for_this_project)
{
    model_runs("touch a && mkdir b");
    model_runs("touch a2");
    model_says("finished");
    pane_start("");
    pane_enter("go");
    assert_has(pane_shows(OFFER), "Bash(touch *)");
    KEYS("a");
    pane_shows("Tab edit it");
    KEYS("Tab");
    pane_shows("› touch *");
    KEYS("Escape");
    pane_shows(OFFER);
    KEYS("a", "Tab");
    pane_shows("(1 of 2)");
    KEYS("Left", "a", "Enter");
    pane_shows("› mkdir *");
    KEYS("C-u", "Enter");
    pane_shows("finished");
    pane_finish();
    assert_true(exists("b") && exists("a2"));
    assert_string_equal(on_host("git status --porcelain"), "?? a\n?? a2\n");
    const char *rules = in_shell("/permissions\n");
    assert_has(rules, "allow Bash(touch a*) (in this project)");
    assert_lacks(rules, "mkdir");
}

TEST(line_mode_edits_the_prefix_too)
{
    model_runs("git log -1 | wc -l");
    model_says("finished");
    struct process *terminal = start_line_mode();
    type(terminal, "go\n");
    assert_has(expect(terminal, "[N]o: "), "Always allows Bash(git log *), Bash(wc *), in this");
    type(terminal, "e\n");
    expect(terminal, "[git log *]: ");
    type(terminal, "git log -1\n");
    expect(terminal, "[wc *]: ");
    type(terminal, "\n");
    expect(terminal, "finished");
    assert_has(in_shell("/permissions\n"),
               "Bash(git log -1) (in this project)\nallow Bash(wc *) (in this project)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(a_one_line_fix_takes_one_key_on_the_screen),
        CONFINED(a_one_line_fix_takes_one_answer_in_line_mode),
        CONFINED(unseen_rows_need_a_second_key_for_the_mode_too),
        CONFINED(rules_and_paths_beyond_the_boundary_still_win),
        CONFINED(the_status_bar_says_that_the_gate_is_no_boundary),
        CONFINED(without_a_boundary_the_mode_is_not_offered_and_says_why_it_asks),
        CONFINED(a_mode_is_saved_only_on_request_and_a_project_needs_trust_for_it),
        CONFINED(a_sub_agent_works_and_is_merged_with_no_question),
        CONFINED(the_question_before_a_merge_offers_the_mode),
        CONFINED(a_command_asks_if_the_boundary_goes_before_it_starts),
        CONFINED(a_command_that_waits_for_its_boundary_does_not_start_without_it),
        CONFINED(a_question_names_the_sandbox_as_it_is_by_then),
        CONFINED(always_saves_the_edited_prefix_for_this_project),
        CONFINED(line_mode_edits_the_prefix_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
