/* The kubernetes backend as its users meet it, against the stand-in cluster. */
#include <signal.h>
#include <stdlib.h>

#include "tests/support/cluster.h"
#include "tests/support/pod_turns.h"
#include "tests/support/tasks.h"

static void use_cluster(const char *members)
{
    cluster_open();
    configure(fmt(KUBERNETES "%s", members));
}

static void assert_released(void)
{
    await(fmt("[ -z \"$(ls %s)\" ]", cluster_path("claims")));
    for (const char *at = cluster_log(); (at = strstr(at, "forward: ")); at++)
        await(fmt("! [ -e /proc/%ld ]", strtol(at + strlen("forward: "), NULL, 10)));
}

TEST(a_turn_uses_every_tool_in_the_pod)
{
    cluster_open();
    check_turn_with_every_tool();
    assert_released();
}

TEST(each_sub_agent_has_a_pod)
{
    cluster_open();
    check_parallel_tasks(2);
    assert_released();
}

TEST(dgc_run_brings_changes_back_and_nothing_else_is_reached)
{
    use_cluster(", 'sandbox_hide': ['secret']");
    put("secret", CANARY);
    put("sub/in", "");
    scene.directory = at("sub");
    const char *script =
        fmt("pwd; cat - ../secret %s; echo x > made; echo x >> ../.git/config; exit 3",
            at("~/private/notes"));
    const char *repository = fingerprint(".git");
    struct outcome outcome = dgc("piped\n", ARGS("run", "sh", "-c", script));
    assert_string_equal(outcome.out, "/workspace/sub\npiped\n");
    assert_int_equal(outcome.status, 3);
    assert_string_equal(get("sub/made"), "x\n");
    assert_string_equal(fingerprint(".git"), repository);
    assert_has(unconfined(script).out, CANARY CANARY);
    configure(KUBERNETES ", 'kubernetes': {'command_timeout': 0.2}");
    assert_int_equal(dgc("", ARGS("run", "sleep", "600")).status, 124);
    assert_released();
}

TEST(a_confined_command_cannot_see_the_way_to_the_pod)
{
    use_cluster("");
    struct process *shell = start(dgc_argv(NO_ARGS));
    converse(shell, "!true");
    const char *script = fmt("test -S %s", on_host("find ~/.dgc/run -name sandboxd | tr -d '\\n'"));
    assert_has(script, "/pod-");
    configure("");
    assert_int_equal(dgc("", ARGS("run", "--network", "on", "sh", "-c", script)).status, 1);
    assert_int_equal(unconfined(script).status, 0);
    assert_int_equal(finish(shell).status, 0);
}

TEST(a_match_of_a_pattern_is_neither_sent_nor_overwritten)
{
    use_cluster(", 'sandbox_hide': ['.env*', '*.pem']");
    put("test/key.pem", CANARY);
    put(".env.example", "template\n");
    on_host("git add -A; git commit -qm more");
    put("api/.env.local", CANARY);
    const char *script = "cat .env.example test/key.pem api/.env.local; mkdir -p api test; "
                         "echo x | tee api/.env.local test/key.pem";
    struct outcome outcome = dgc("", ARGS("run", "sh", "-c", script));
    assert_has(outcome.err, "conflicts with the project in api/.env.local, test/key.pem");
    assert_has(outcome.out, "template");
    assert_lacks(outcome.all, CANARY);
    assert_string_equal(get("api/.env.local"), CANARY);
    assert_string_equal(get("test/key.pem"), CANARY);
}

TEST(undo_takes_back_what_came_from_the_pod_and_nothing_of_the_hosts)
{
    use_cluster("");
    model_runs("echo waits-$((6 * 7)); until [ -e /outputs/go ]; do sleep 0.02; done; touch made");
    model_says("finished");
    struct process *shell = start(dgc_argv(AUTO_MODE));
    type(shell, "go\n");
    expect(shell, "waits-42");
    on_host(fmt("touch mine; cd %s/*/outputs; touch go", cluster_path("pods")));
    assert_has(converse(shell, "/undo"), "Undid \"go\":\ndeleted made\n");
    assert_int_equal(finish(shell).status, 0);
    assert_true(exists("mine") && !exists("made"));
}

TEST(edits_on_both_sides_meet)
{
    use_cluster("");
    put("file.txt", "a\n1\n2\n3\nb\n");
    put("gone/file", "");
    struct process *shell = start(dgc_argv(NO_ARGS));
    type(shell,
         "!echo waits; until [ -e /outputs/go ]; do sleep 0.02; done; sed -i s/a/pod/ file.txt\n");
    expect(shell, "waits\n");
    on_host(fmt("sed -i s/b/host/ file.txt; rm -r gone; echo new > gone; cd %s/*/outputs; touch go",
                cluster_path("pods")));
    type(shell, "!cat file.txt gone\n");
    expect(shell, "pod\n1\n2\n3\nhost\nnew\n");
    assert_int_equal(finish(shell).status, 0);
    assert_string_equal(get("file.txt"), "pod\n1\n2\n3\nhost\n");
    assert_no_task_is_left();
}

TEST(what_may_not_come_back_is_kept_as_a_task)
{
    use_cluster("");
    model_runs("echo two > file.txt");
    model_says("over");
    assert_int_equal(dgc("", ARGS("-p", "go", "--allow-tool", "Bash")).status, 1);
    assert_string_equal(get("file.txt"), "one\n");
    in_shell(fmt("/mode acceptEdits\n/tasks apply %s\n", kept_id()));
    assert_string_equal(get("file.txt"), "two\n");
    const char *output = in_shell("!mkdir .dgc; echo {} > .dgc/config.json; rm file.txt\n!ls -A\n");
    assert_has(output, "is protected");
    assert_has(output, ".git\nfile.txt\n");
    assert_false(exists(".dgc"));
}

TEST(odd_work_comes_back_and_git_cannot_take_it_away)
{
    use_cluster("");
    put(".gitignore", "*.bak\n");
    put("notes", "mine\n");
    on_host("echo staged > new; git add new; echo two > file.txt; mkdir empty; head -c 20M "
            "/dev/zero > log");
    scene.directory = at("empty");
    const char *script = "cd ..; git status -s new; git stash; mv notes notes.bak; echo x > shut; "
                         "chmod 0 shut; while :; do echo x >> log; done >/dev/null 2>&1 &";
    struct outcome outcome = dgc("", ARGS("run", "sh", "-c", script));
    assert_has(outcome.all, "A  new");
    assert_has(outcome.all, "cannot stash");
    assert_int_equal(outcome.status, 0);
    assert_string_equal(on_host("cd ..; cat notes.bak file.txt shut"), "mine\ntwo\nx\n");
}

TEST(an_ignored_file_never_goes_up)
{
    use_cluster("");
    put(".gitignore", ".env\n");
    put(".env", CANARY);
    model_calls("write_file", "{'path': '.env', 'content': 'x'}");
    model_says("over");
    assert_lacks(in_shell("/mode auto\ngo\n!rm .env\n!cat .env\n"), CANARY);
    assert_string_equal(get(".env"), CANARY);
}

TEST(a_failed_upload_is_not_taken_for_the_pods_work)
{
    use_cluster("");
    put("shut/a", "old\n");
    struct process *shell = start(dgc_argv(NO_ARGS));
    type(shell, "!chmod 555 shut\n/mode\n");
    expect(shell, "Mode:");
    on_host("echo new > shut/a; mv file.txt ~");
    type(shell, "!true\n");
    expect(shell, "gets a new one");
    on_host("mv ~/file.txt .");
    type(shell, "!cat shut/a file.txt\n");
    assert_has(finish(shell).out, "new\none\n");
    assert_no_task_is_left();
}

TEST(a_turn_that_is_cut_short_loses_nothing)
{
    use_cluster("");
    model_runs("echo work > made; echo waits; sleep 600");
    struct process *shell = start(dgc_argv(AUTO_MODE));
    type(shell, "go\n");
    expect(shell, "waits\n");
    kill(shell->pid, SIGTERM);
    assert_has(finish(shell).all, "kept as task");
    assert_released();
    assert_has(in_shell(fmt("/tasks diff %s\n", kept_id())), "+work");
}

TEST(a_failed_return_is_tried_again)
{
    use_cluster("");
    struct process *shell = start(dgc_argv(NO_ARGS));
    type(shell, "!echo waits; until [ -e /outputs/go ]; do sleep 0.02; done; echo work > made\n");
    expect(shell, "waits\n");
    cluster_fault("Start", "fail");
    on_host(fmt("cd %s/*/outputs; touch go", cluster_path("pods")));
    expect(shell, "have not come back");
    assert_false(exists("made"));
    cluster_fault("Start", NULL);
    type(shell, "!true\n");
    assert_int_equal(finish(shell).status, 0);
    assert_string_equal(get("made"), "work\n");
}

TEST(a_command_of_the_users_does_not_approve_what_the_model_left)
{
    use_cluster("");
    model_runs("echo waits-$((6 * 7)); until [ -e /outputs/go ]; do sleep 0.02; done; touch made");
    model_says("over");
    struct process *shell = start(dgc_argv(ARGS("--allow-tool", "Bash")));
    type(shell, "go\n");
    expect(shell, "waits-42");
    cluster_fault("Start", "fail");
    on_host(fmt("cd %s/*/outputs; touch go", cluster_path("pods")));
    expect(shell, "the pod's changes have not come back");
    cluster_fault("Start", NULL);
    type(shell, "!true\n");
    assert_has(finish(shell).all, "there is nobody to ask");
    assert_false(exists("made"));
    assert_has(in_shell(fmt("/tasks diff %s\n", kept_id())), "made");
}

TEST(without_a_pod_nothing_runs_and_the_model_hears_why)
{
    use_cluster("");
    cluster_fault("create", "fail");
    assert_has(tool_gives(AUTO_MODE, "bash", "{'command': 'touch made'}"), "sandbox unavailable");
    assert_has(tool_gives(AUTO_MODE, "write_file", "{'path': 'made', 'content': ''}"),
               "sandbox unavailable");
    assert_false(exists("made"));
    assert_int_equal(dgc("", ARGS("doctor", "--exercise")).status, 1);
    assert_released();
}

TEST(a_pod_is_not_idle_during_a_turn_and_comes_again_after)
{
    use_cluster(", 'kubernetes': {'idle_timeout': 1}");
    model_runs("echo work > made");
    model_answers("HTTP/1.1 429 X\r\nRetry-After: 2\r\n\r\n");
    model_says("over");
    struct process *shell = start(dgc_argv(AUTO_MODE));
    type(shell, "go\n");
    expect(shell, "[applied]");
    assert_released();
    type(shell, "!cat made\n");
    assert_has(finish(shell).out, "\nwork\n");
}

TEST(the_doctor_exercises_every_tool_on_any_backend)
{
    set_variable("TMPDIR", at("~/private"));
    assert_has(dgc("", ARGS("doctor", "--exercise")).out, "ok    bash_kill");
    assert_lacks(in_shell("/sandbox forget\n"), "dgc-exercise");
    use_cluster("");
    struct outcome outcome = dgc("", ARGS("doctor", "--exercise"));
    assert_has(outcome.all, "ok    download_file");
    assert_int_equal(outcome.status, 0);
    assert_string_equal(
        on_host("ls ~/private ~/.dgc/downloads | grep -v : | xargs; git status --short"),
        "notes\n");
    assert_int_equal(model_request_count(), 0);
    assert_has(dgc("", ARGS("manifests")).out, "kind: SandboxWarmPool");
    assert_released();
}

TEST(the_command_timeout_binds_a_call_unless_that_gives_zero)
{
    use_cluster(", 'kubernetes': {'command_timeout': 0.2}");
    assert_has(tool_gives(AUTO_MODE, "bash", "{'command': 'sleep 600'}"), "exit code 124");
    assert_has(tool_gives(AUTO_MODE, "bash", "{'command': 'sleep 1', 'timeout': 0}"),
               "exit code 0");
    configure(KUBERNETES ", 'bash_timeout': 0.2, 'kubernetes': {'command_timeout': 0}");
    assert_has(tool_gives(AUTO_MODE, "bash", "{'command': 'sleep 1'}"), "exit code 0");
}

TEST(the_manifests_follow_the_settings_and_give_no_token)
{
    configure("'kubernetes': {'namespace': 'ours', 'warm_pool': 'pool-7', 'image': 'own:1'}");
    const char *text = dgc("", ARGS("manifests")).out;
    assert_has(text, "\"ours\"");
    assert_has(text, "\"pool-7\"");
    assert_has(text, "image: \"own:1\"");
    assert_has(text, "automountServiceAccountToken: false");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(a_turn_uses_every_tool_in_the_pod),
        CONFINED(each_sub_agent_has_a_pod),
        CONFINED(dgc_run_brings_changes_back_and_nothing_else_is_reached),
        CONFINED(a_confined_command_cannot_see_the_way_to_the_pod),
        CONFINED(a_match_of_a_pattern_is_neither_sent_nor_overwritten),
        CONFINED(undo_takes_back_what_came_from_the_pod_and_nothing_of_the_hosts),
        CONFINED(edits_on_both_sides_meet),
        CONFINED(what_may_not_come_back_is_kept_as_a_task),
        CONFINED(odd_work_comes_back_and_git_cannot_take_it_away),
        CONFINED(an_ignored_file_never_goes_up),
        CONFINED(a_failed_upload_is_not_taken_for_the_pods_work),
        CONFINED(a_turn_that_is_cut_short_loses_nothing),
        CONFINED(a_failed_return_is_tried_again),
        CONFINED(a_command_of_the_users_does_not_approve_what_the_model_left),
        CONFINED(without_a_pod_nothing_runs_and_the_model_hears_why),
        CONFINED(a_pod_is_not_idle_during_a_turn_and_comes_again_after),
        CONFINED(the_doctor_exercises_every_tool_on_any_backend),
        CONFINED(the_command_timeout_binds_a_call_unless_that_gives_zero),
        CONFINED(the_manifests_follow_the_settings_and_give_no_token),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
