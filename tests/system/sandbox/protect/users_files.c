/* What the user makes beside a job stays, and what dgc does move goes back with one command. */
#include "tests/support/pane.h"

#define HUSKY "mkdir -p .husky/new; echo mine > .husky/new/pre-commit; mv .husky/new .husky/_"
#define ALTERNATES ".git/objects/info/alternates"
#define NOTHING_MOVED "! find . -name '*.set-aside-*' | grep ."

/* Opens a shell with a job that sleeps until the FIFO `wake` is written, and then runs `script`. */
static struct process *beside_sleeper(const char *script)
{
    on_host("mkfifo wake");
    struct process *shell = start(dgc_argv(NO_ARGS));
    type(shell, fmt("!(cat wake; %s; touch woken; %s) >/dev/null 2>&1 & echo started\n", script,
                    sleeper()));
    expect(shell, "started");
    /* dgc's first looks come within a few intervals of 50 ms. */
    on_host("sleep 0.4");
    return shell;
}

static struct process *beside_busy_job(void)
{
    struct process *shell = start(dgc_argv(NO_ARGS));
    type(shell, "!while :; do sleep 0.005; done >/dev/null 2>&1 & echo started\n");
    expect(shell, "started");
    return shell;
}

static const char *look_and_finish(struct process *shell)
{
    on_host("sleep 0.4");
    type(shell, "!true\n");
    return finish(shell).all;
}

TEST(what_appears_while_jobs_sleep_stays_and_is_protected)
{
    on_host("git config core.hooksPath .husky/_; git config include.path ../local");
    struct process *shell = beside_sleeper("echo theirs | tee -a .husky/_/pre-commit local");
    on_host(HUSKY "; echo '[alias] a = !b' > local; sleep 0.4; echo > wake");
    await("test -e woken");
    assert_lacks(look_and_finish(shell), "set aside");
    assert_string_equal(on_host("cat .husky/_/pre-commit local"), "mine\n[alias] a = !b\n");
}

TEST(the_same_files_are_moved_if_the_job_woke_to_write_them)
{
    on_host("git config core.hooksPath .husky/_");
    struct process *shell = beside_sleeper(HUSKY);
    on_host("echo > wake");
    expect(shell, "set aside");
    finish(shell);
    assert_false(exists(".husky/_"));
}

TEST(a_repository_and_a_rebase_that_the_user_begins_stay_whole)
{
    on_host("rm -rf .git");
    struct process *shell = beside_sleeper("true");
    on_host("git init -q; git config core.fsmonitor mine; install /bin/true .git/hooks/pre-push; "
            "git init -q inner; git -C inner config alias.a '!b'; sleep 0.4");
    type(shell, "!echo looked\n");
    expect(shell, "looked");
    on_host(
        "sleep 0.4; mkdir .git/rebase-merge; echo 'exec b' > .git/rebase-merge/git-rebase-todo");
    look_and_finish(shell);
    assert_string_equal(on_host(NOTHING_MOVED
                                "; git config core.fsmonitor; git -C inner config "
                                "alias.a; cat .git/rebase-merge/*; ls .git/hooks/*push"),
                        "mine\n!b\nexec b\n.git/hooks/pre-push\n");
}

TEST(a_file_of_the_users_that_a_job_then_changes_is_disarmed)
{
    on_host("rm -rf .git");
    struct process *shell = beside_sleeper("git config core.pager theirs");
    on_host("git init -q; git config core.fsmonitor mine; sleep 0.4; echo > wake");
    await("test -e woken");
    look_and_finish(shell);
    assert_lacks(get(".git/config"), "theirs");
}

TEST(beside_a_busy_job_only_what_runs_code_is_moved)
{
    make_repository("~/upstream");
    on_host("git worktree add -q --detach ~/tree; mkdir ~/tree/a");
    struct process *shell = beside_busy_job();
    on_host("git -C ~/tree sparse-checkout set a; echo ~/upstream/.git/objects > " ALTERNATES);
    assert_has(look_and_finish(shell), "will not show the repositories that it names");
    assert_string_equal(on_host(NOTHING_MOVED "; git -C ~/tree sparse-checkout list"), "a\n");
    const char *look = fmt("ls %s", at("~/upstream/.git/objects"));
    assert_int_not_equal(confined(look).status, 0);
    in_shell(fmt("/sandbox forget %s\n", at(ALTERNATES)));
    inside(look);
}

TEST(a_harmless_file_is_moved_once_it_is_not)
{
    on_host("git worktree add -q --detach inner");
    const char *file = ".git/worktrees/inner/config.worktree";
    assert_has(confined(fmt("touch %s; sleep 0.1; git config -f %s core.pager x", file, file)).err,
               "set aside");
    assert_has(confined(fmt("touch %s.2; ln %s.2 %s", file, file, file)).err, "set aside");
    assert_has(confined("git init -q --bare b; echo $PWD/b/objects > " ALTERNATES).err,
               "set aside");
    assert_false(exists(file) || exists(ALTERNATES));
}

TEST(one_command_puts_back_what_was_moved)
{
    on_host("git config core.hooksPath .husky/_");
    assert_has(confined(HUSKY "; git init -q inner; git -C inner config alias.a '!b'").err,
               "/sandbox restore puts it back");
    const char *said =
        in_shell(fmt("!%s &\n/sandbox restore\n!true\n/sandbox restore\n", sleeper()));
    assert_has(said, fmt("Put back %s.", at(".husky/_")));
    assert_has(said, "has set nothing aside");
    assert_string_equal(on_host(NOTHING_MOVED "; cat .husky/_/*; git -C inner config alias.a"),
                        "mine\n!b\n");
}

TEST(a_file_that_changed_since_goes_back_only_by_its_present_name)
{
    on_host("git config core.hooksPath tools/h");
    inside("mkdir -p tools/new; echo mine > tools/new/pre-commit; mv tools/new tools/h");
    inside("echo theirs | tee -a tools/h.set-aside-*/pre-commit");
    assert_has(in_shell("/sandbox restore\n"), "Left, as it has changed since");
    assert_false(exists("tools/h"));
    pane_start("");
    pane_enter(fmt("/sandbox restore %.26s", on_host("ls -d tools/h.set-aside-*")));
    pane_shows("Put them back?");
    KEYS("Down", "Enter");
    pane_shows("\nPut back");
    pane_finish();
    assert_true(exists("tools/h/pre-commit"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(what_appears_while_jobs_sleep_stays_and_is_protected),
        CONFINED(the_same_files_are_moved_if_the_job_woke_to_write_them),
        CONFINED(a_repository_and_a_rebase_that_the_user_begins_stay_whole),
        CONFINED(a_file_of_the_users_that_a_job_then_changes_is_disarmed),
        CONFINED(beside_a_busy_job_only_what_runs_code_is_moved),
        CONFINED(a_harmless_file_is_moved_once_it_is_not),
        CONFINED(one_command_puts_back_what_was_moved),
        CONFINED(a_file_that_changed_since_goes_back_only_by_its_present_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
