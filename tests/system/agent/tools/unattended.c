/* No command of the bash tool waits for an editor or a pager. */
#include "tests/support/pane.h"
#include "tests/support/tasks.h"

#define NOTE "no editor opens here"

/* Every way to name an editor or a pager names one that leaves a mark. */
static void name_programs(void)
{
    const char *program = put_program("marker", fmt("#!/bin/sh\ntouch %s\n", at("opened")));
    on_host(fmt("git add marker; git commit -qm marker; "
                "for key in core.editor sequence.editor core.pager pager.log; do "
                "git config $key %s; git config --global $key %s; done",
                program, program));
    static const char *const names[] = {"GIT_EDITOR", "GIT_SEQUENCE_EDITOR", "VISUAL",
                                        "EDITOR",     "GIT_PAGER",           "PAGER"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        set_variable(names[i], program);
    set_variable("TERM", "xterm");
}

static const char *run(const char *script)
{
    return tool_gives(AUTO_MODE, "bash", fmt("{'command': '%s'}", script));
}

TEST(git_goes_on_or_fails_at_once_with_advice)
{
    on_host("git switch -qc topic; echo mine > file; git add file; git commit -qm mine; "
            "git switch -q main; echo theirs > file; git add file; git commit -qm theirs");
    name_programs();
    on_host("git rebase main topic >/dev/null 2>&1 || { echo both > file; git add file; }");
    const char *result = run("set -e; git rebase --continue; git commit --amend; git rebase -i "
                             "main; git switch main; git merge --no-ff --edit topic");
    assert_has(result, "[exit code 0]");
    assert_has(result, NOTE ", so git-rebase-todo stays");
    assert_string_equal(on_host("git log -1 --format=%s; git log -1 --format=%s topic"),
                        "Merge branch 'topic'\nmine\n");
    result = run("echo more >> file; git commit -a");
    assert_has(result, "Give a message with -m");
    assert_has(result, "[exit code 1]");
    assert_false(exists("opened"));
    unconfined("git commit -a");
    assert_true(exists("opened"));
}

TEST(an_editor_that_the_command_names_is_used)
{
    name_programs();
    const char *result =
        run("set -e; git -c core.editor=`sed -i 1s/^/one-/` commit --amend; "
            "GIT_EDITOR=`sed -i 1s/^/two-/` git commit --amend; "
            "git commit --allow-empty -m a; git -c sequence.editor=`sed -i 1s/pick/drop/` rebase "
            "-i HEAD~; git commit --allow-empty -m b; GIT_EDITOR=`sed -i 1s/pick/drop/` git rebase "
            "-i HEAD~; git commit --allow-empty -m c; git commit --amend --allow-empty -m d; "
            "GIT_SEQUENCE_EDITOR=`sed -i 1s/pick/drop/` git rebase -i HEAD~");
    assert_lacks(result, NOTE);
    assert_string_equal(on_host("git log -1 --format=%s"), "two-one-marker\n");
}

TEST(it_holds_however_the_command_is_run)
{
    static const char script[] = "git commit --amend; $EDITOR x; $VISUAL x; echo x | $PAGER; "
                                 "script -qec git\\ log /dev/null";
    name_programs();
    assert_has(in_shell(fmt("!%s\n", script)), NOTE);
    assert_has(in_shell(fmt("/sandbox off\n!%s\n", script)), NOTE);
    configure("");

    model_calls("bash", "{'command': 'git commit --amend; touch done', 'background': true}");
    model_runs("until [ -e done ]; do sleep 0.02; done");
    model_calls("bash_output", "{'id': '1'}");
    model_says("done");
    dgc("", ARGS("--mode", "auto", "-p", "go"));
    assert_has(model_last_message(-1), NOTE);

    model_forget();
    model_calls("bash", "{'command': 'git commit --amend', 'outside_reason': 'to test'}");
    model_says("done");
    pane_start("--mode auto");
    pane_enter("go");
    pane_shows("y yes");
    KEYS("y");
    pane_shows("\ndone");
    pane_finish();
    assert_has(model_last_message(-1), NOTE);

    model_forget();
    run_task("$(git var GIT_PAGER) </dev/null; sh -c \"$(git var GIT_EDITOR) file\"");
    assert_has(task_saw("one"), NOTE);
    assert_false(exists("opened"));
}

TEST(dgc_run_on_a_terminal_opens_them)
{
    name_programs();
    static const char *const scripts[] = {"git commit --amend", "git log"};
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        finish(start_on_terminal(dgc_argv(ARGS("run", "sh", "-c", scripts[i]))));
        on_host("rm opened");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(git_goes_on_or_fails_at_once_with_advice),
        CONFINED(an_editor_that_the_command_names_is_used),
        CONFINED(it_holds_however_the_command_is_run),
        CONFINED(dgc_run_on_a_terminal_opens_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
