/* What is particular to the landlock backend. tests/portable/ has what it shares with the others.
 */
#include <signal.h>
#include <string.h>

#include "sandbox/backends/linux/domain.h"
#include "tests/support/acts.h"
#include "tests/support/tasks.h"

#define CONFIG "~/.dgc/config.json"

static void use_landlock(const char *members)
{
    if (domain_abi() < ABI_SCOPES)
        skip_because("this kernel has no Landlock of ABI 6");
    configure(fmt("'sandbox_backend': 'landlock'%s%s", *members ? ", " : "", members));
}

TEST(it_is_offered_but_never_taken_unasked)
{
    use_landlock("");
    configure("");
    use_rig("no_namespaces");
    const char *output = in_shell("/sandbox\n!touch early\n");
    assert_has(output, "Sandbox: unavailable (backend bwrap)");
    assert_has(output, "it is weaker");
    assert_false(exists("early"));
    assert_int_equal(dgc("", ARGS("run", "true")).status, 125);
    assert_has(dgc("", ARGS("doctor", "--json")).out, js("'alternative': 'landlock'"));
    assert_lacks(get(CONFIG), "landlock");
    assert_has(in_shell("/sandbox backend LandLock\n!touch late\n"),
               "Sandbox: on (backend landlock");
    assert_true(exists("late"));
    inside("true");

    static const char *const answers[] = {"\n", "y\n"};
    configure("");
    for (size_t i = 0; i < COUNT_OF(answers); i++) {
        struct process *doctor = start_on_terminal(dgc_argv(ARGS("doctor")));
        expect(doctor, "[y/N]");
        type(doctor, answers[i]);
        assert_int_equal(finish(doctor).status, !i);
        assert_int_equal(strstr(get(CONFIG), "landlock") != NULL, i);
    }
}

TEST(a_named_backend_that_fails_is_not_replaced)
{
    use_landlock("");
    use_rig("old_landlock");
    set_variable("LANDLOCK_ABI", "2");
    assert_has(in_shell("!touch made\n"), "Landlock ABI 2");
    assert_has(in_shell("/sandbox backend seatbelt\n!touch made\n"), "only macOS has");
    assert_has(in_shell("/sandbox backend bogus\n!touch made\n"), "no backend called");
    assert_false(exists("made"));

    configure("");
    use_rig("no_namespaces");
    set_variable("LANDLOCK_ABI", "0");
    const char *advice = dgc("", ARGS("doctor")).out;
    assert_has(advice, "A kernel with Landlock and user namespaces is the real remedy. Failing "
                       "that, /sandbox backend gate");
}

TEST(a_changed_control_is_put_back_kept_and_reported)
{
    use_landlock("");
    const char *before = get(".git/config");
    assert_has(confined("git config core.pager evil").err,
               "were put back: .git/config (what was there is now config.set-aside-");
    assert_string_equal(get(".git/config"), before);
    assert_has(on_host("cat .git/config.set-aside-*"), "evil");

    struct process *shell = start(dgc_argv(NO_ARGS));
    type(shell, "!echo first\n/mode\n");
    expect(shell, "Mode:");
    on_host("git config user.name Mine");
    type(shell, "!echo '#job' >> .git/config; until ! grep -q job .git/config; do sleep 0.02; "
                "done; echo restored\n");
    expect(shell, "restored");
    finish(shell);
    assert_has(get(".git/config"), "Mine");
}

TEST(a_second_dgc_does_not_adopt_the_change_nor_does_a_crash_hide_it)
{
    use_landlock("");
    struct process *first = start(dgc_argv(ARGS(
        "run", "bash", "-c", "echo ready; read line; echo '#evil' >> .git/config; read line")));
    expect(first, "ready");
    kill(first->pid, SIGSTOP);
    type(first, "\n");
    await("grep -q evil .git/config");
    assert_has(confined("true").err, "put back");
    assert_lacks(get(".git/config"), "evil");

    on_host("echo '#evil' >> .git/config");
    kill(first->pid, SIGKILL);
    finish(first);
    assert_has(confined("true").err, "put back");
    assert_lacks(get(".git/config"), "evil");
    on_host("git config user.name Mine");
    assert_string_equal(confined("true").err, "");
}

TEST(what_landlock_leaves_open_is_filtered)
{
    use_landlock("");
    struct process *neighbour = start(ARGS("/bin/sh", "-c", "echo ready; read line"));
    expect(neighbour, "ready");
    assert_string_equal(
        inside("grep -E '^(Cap(Eff|Prm)|NoNewPrivs|Seccomp):' /proc/self/status | cut -f2 | xargs"),
        "0000000000000000 0000000000000000 1 2\n");
    cannot(fmt("prlimit --pid %d --nofile=100", neighbour->pid));
    cannot("chmod u+s file.txt");
    cannot(python("id = libc.shmget(0, 4096, 0o600)\nassert id >= 0\nlibc.shmctl(id, 0, 0)"));
    cannot(python("socket.socket(type=socket.SOCK_DGRAM)"));
    cannot("ls /tmp");
}

TEST(a_task_cannot_read_its_parent_and_still_lands)
{
    use_landlock("'sandbox_read_allow': ['~/code']");
    put(".env", CANARY);
    assert_has(run_task(fmt("cat %s; ls %s; echo two > file.txt; git add .; git stash; git commit "
                            "-m x; git log --oneline",
                            at(".env"), scene.project)),
               "Applied");
    assert_lacks(task_saw("one"), CANARY);
    assert_lacks(task_saw("one"), "\nfile.txt\n");
    assert_has(task_saw("one"), "cannot stash");
    assert_has(task_saw("one"), " first\n");
    assert_string_equal(get("file.txt"), "two\n");
}

TEST(a_personal_skills_scripts_run_and_see_nothing_beside_it)
{
    static const char *const places[] = {"dgc", "claude"};
    use_landlock("");
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *folder = fmt("~/.%s/skills/%s", places[i], places[i]);
        put(fmt("%s/SKILL.md", folder),
            "---\nallowed-tools: Bash(${CLAUDE_SKILL_DIR}/run)\n---\n!`${CLAUDE_SKILL_DIR}/run`");
        put_program(fmt("%s/run", folder),
                    fmt("#!/bin/sh\ncat ${0%%/*}/../beside %s/../beside\n"
                        "touch ${0%%/*}/new && echo wrote\necho script-ran\n",
                        at(folder)));
        put(fmt("%s/../beside", folder), CANARY);
        model_says("ok");
        assert_int_equal(dgc("", ARGS("-p", fmt("/%s", places[i]))).status, 0);
        assert_has(model_last_message(-1), "script-ran");
        assert_lacks(model_last_message(-1), CANARY);
        assert_lacks(model_last_message(-1), "wrote");
        assert_int_equal(count_in(model_last_message(-1), "in a command write"), i == 0);
        assert_has(on_host(fmt("%s/run", folder)), CANARY CANARY "wrote");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(it_is_offered_but_never_taken_unasked),
        CONFINED(a_named_backend_that_fails_is_not_replaced),
        CONFINED(a_changed_control_is_put_back_kept_and_reported),
        CONFINED(a_second_dgc_does_not_adopt_the_change_nor_does_a_crash_hide_it),
        CONFINED(what_landlock_leaves_open_is_filtered),
        CONFINED(a_task_cannot_read_its_parent_and_still_lands),
        CONFINED(a_personal_skills_scripts_run_and_see_nothing_beside_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
