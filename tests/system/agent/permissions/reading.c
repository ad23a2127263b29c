/* Commands that only read, in plan mode and in reviews. */
#include <unistd.h>

#include "tests/support/tasks.h"

#define PLAN ARGS("--mode", "plan")
#define PLAN_UNCONFINED ARGS("--mode", "plan", "--sandbox", "off")

static const char *gives(const char *const *options, const char *command)
{
    return tool_gives(options, "bash", fmt("{'command': '%s'}", command));
}

static const char *review_gives(const char *const *arguments, const char *command)
{
    model_forget();
    model_runs(command);
    model_says("{\"findings\": [], \"summary\": \"\"}");
    dgc("", arguments);
    return model_last_message(1);
}

TEST(plan_mode_runs_what_only_reads)
{
    assert_has(gives(PLAN, "git show | grep -c first"), "1\n[exit code 0]");
    assert_has(gives(PLAN, "for f in $(git ls-files); do cat <(cat $f); done"), "one\n");
    assert_has(gives(PLAN, "ls; touch new"), "Denied: plan mode");
    assert_has(tool_gives(PLAN, "bash", "{'command': 'ls', 'outside_reason': 'x'}"), "Denied");
    assert_has(tool_gives(PLAN, "bash", "{'command': 'ls', 'background': true}"), "Denied");
    assert_has(gives(NO_ARGS, "ls"), "nobody to ask");
    configure("'permissions': {'deny': ['Bash(git log *)'], 'ask': ['Bash(ls)']}");
    assert_has(gives(PLAN, "git log -1"), "the deny rule");
    assert_has(gives(PLAN, "ls"), "the ask rule");
}

TEST(a_program_that_git_starts_can_neither_write_nor_connect)
{
    int port = 0;
    int listener = listen_on_loopback(&port);
    put_program("differ", fmt("#!/bin/bash\necho started; touch made %s; : > /dev/tcp/127.0.0.1/%d "
                              "&& echo connected\n",
                              at("~/private/made"), port));
    put("file.txt", "two\n");
    on_host("git config diff.external ./differ");
    configure("'sandbox_network': true, 'sandbox_write_allow': ['~/private']");
    const char *result = gives(PLAN, "git diff");
    assert_has(result, "started");
    assert_lacks(result, "connected");
    result = gives(PLAN_UNCONFINED, "git diff");
    assert_has(result, "started");
    assert_lacks(result, "connected");
    assert_false(exists("made") || exists("~/private/made"));
    assert_has(gives(AUTO_MODE, "git diff"), "connected");
    assert_true(exists("made") && exists("~/private/made"));
    close(listener);
}

TEST(without_a_real_boundary_plan_mode_runs_nothing)
{
    configure("'sandbox_backend': 'gate'");
    assert_has(gives(PLAN, "ls"), "the gate backend gives no boundary");
    configure("'sandbox_bwrap_path': '/usr/bin/false'");
    assert_has(gives(PLAN, "ls"), "not run: sandbox unavailable");
    assert_has(gives(PLAN_UNCONFINED, "ls"), "always needs one");
    configure("'permissions': {'deny': ['Read']}");
    assert_has(gives(PLAN, "ls"), "all that the rule Read covers");
}

TEST(each_form_of_a_read_rule_hides_its_paths)
{
    const char *const cases[][3] = {
        {"deny", ".env", "a/b/.env"},
        {"ask", "*.{pem,key}", "a/tls.key"},
        {"deny", "./vault", "vault/a/b"},
        {"deny", "conf/*.yml", "conf/deep/er.yml"},
        {"deny", "/top/**", "top/a"},
        {"deny", "~/code/*/far", "far"},
        {"deny", fmt("/%s", at("whole")), "whole"},
        {"deny", "~/data/*.csv", "~/data/a.csv"},
        {"deny", "~/data/one", "~/data/one"},
        {"deny", "name", "~/data/name"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        put(cases[i][2], CANARY);
        put("~/data/other", "");
        configure(fmt("'sandbox_read_allow': ['~/data'], 'permissions': {'%s': ['Read(%s)']}",
                      cases[i][0], cases[i][1]));
        const char *command = fmt("cat file.txt %s", at(cases[i][2]));
        const char *result = gives(PLAN, command);
        assert_has(result, "one\n");
        assert_lacks(result, CANARY);
        assert_has(inside(command), CANARY);
    }
    configure(
        "'permissions': {'deny': ['Read(//etc/passwd)', 'Read(/etc/absent)', 'Read(~/.ssh/**)']}");
    assert_has(gives(PLAN, "cat /etc/passwd"), "passwd: Permission denied");
    assert_has(model_last_message(-1), "cannot open what a Read rule");
}

TEST(git_does_not_print_a_denied_file_from_its_history)
{
    put("vault", CANARY);
    configure("'permissions': {'deny': ['Read(vault)']}");
    assert_has(gives(PLAN, "git show"), "+one");
    on_host("git add vault; git commit -qm second");
    assert_has(gives(PLAN, "git show"), "vault, which is hidden but tracked");
    assert_has(gives(PLAN, "git log --oneline"), "second");
}

TEST(a_sub_agent_in_plan_mode_reads_under_the_same_rules)
{
    put("a/vault", CANARY);
    configure("'permissions': {'deny': ['Read(./a/vault)']}");
    task_will_run("one", "cat file.txt a/vault");
    model_select("");
    model_starts_tasks(ARGS("one"));
    model_says("done");
    dgc("", ARGS("--mode", "plan", "-p", "go"));
    assert_has(task_saw("one"), "one\n");
    assert_lacks(task_saw("one"), CANARY);
}

TEST(a_review_runs_what_only_reads_and_leaves_the_rest_to_the_mode)
{
    put("file.txt", "two\n");
    put("vault", CANARY);
    assert_has(review_gives(ARGS("review"), "git blame HEAD file.txt"), "Tester");
    assert_has(review_gives(ARGS("review"), "python3 -c 'print(6 * 7)'"), "nobody to ask");
    assert_has(review_gives(ARGS("review", "--mode", "auto"), "python3 -c 'print(6 * 7)'"), "42");
    configure("'permissions': {'deny': ['Read(vault)']}");
    assert_has(review_gives(ARGS("review"), "cat vault"), "Permission denied");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(plan_mode_runs_what_only_reads),
        CONFINED(a_program_that_git_starts_can_neither_write_nor_connect),
        CONFINED(without_a_real_boundary_plan_mode_runs_nothing),
        CONFINED(each_form_of_a_read_rule_hides_its_paths),
        CONFINED(git_does_not_print_a_denied_file_from_its_history),
        CONFINED(a_sub_agent_in_plan_mode_reads_under_the_same_rules),
        CONFINED(a_review_runs_what_only_reads_and_leaves_the_rest_to_the_mode),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
