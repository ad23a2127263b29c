/* What comes back from a pod and when, and what its loss costs, against the stand-in cluster. */
#include "tests/support/cluster.h"
#include "tests/support/pane.h"
#include "tests/support/pod_turns.h"
#include "tests/support/tasks.h"

static const char *eviction(void)
{
    return fmt("%s evict $(ls %s)", cluster_path("bin/kubectl"), cluster_path("claims"));
}

TEST(a_lost_pod_costs_only_the_running_call)
{
    cluster_open();
    check_lost_pod(eviction());
    struct process *run =
        start_without_input(dgc_argv(ARGS("run", "sh", "-c", "echo waits; sleep 600")));
    expect(run, "waits\n");
    on_host(eviction());
    struct outcome outcome = finish(run);
    assert_has(outcome.err, "lost, and with it the changes of your command");
    assert_int_equal(outcome.status, 125);
}

TEST(changes_that_wait_for_a_question_outlive_the_pod_as_one_task)
{
    cluster_open();
    configure(KUBERNETES);
    model_runs_each(ARGS("echo one > first", "echo two > second"));
    model_thinks_during(eviction());
    model_says("over");
    struct outcome outcome = dgc("", ARGS("-p", "go", "--allow-tool", "Bash"));
    assert_has(outcome.all, "The changes of every call are safe");
    assert_int_equal(outcome.status, 1);
    assert_string_equal(on_host("ls"), "file.txt\n");
    in_shell(fmt("/mode acceptEdits\n/tasks apply %s\n", kept_id()));
    assert_string_equal(on_host("cat first second"), "one\ntwo\n");
}

TEST(an_approved_call_is_not_asked_about_again_unless_a_rule_says_so)
{
    cluster_open();
    configure(KUBERNETES ", 'permissions': {'deny': ['Edit(denied)']}");
    model_calls("write_file", "{'path': 'first', 'content': 'one'}");
    model_runs("touch second");
    model_runs("touch denied");
    model_says("over");
    struct process *terminal = start_on_terminal(dgc_argv(ARGS("--classic")));
    expect(terminal, "> ");
    type(terminal, "go\n");
    for (int call = 0; call < 3; call++) {
        expect(terminal, "[N]o: ");
        assert_int_equal(exists("first") + exists("second"), call);
        type(terminal, "y\n");
    }
    assert_lacks(expect(terminal, "kept as task"), "[N]o: ");
    assert_false(exists("denied"));
}

TEST(an_approval_passes_no_ask_rule_control_file_or_protected_path)
{
    static const char *const cases[][3] = {
        {"touch asked", "asked", "the ask rule Edit(asked)"},
        {"mkdir .dgc; echo {} > .dgc/config.json", ".dgc/config.json", ".dgc/config.json"},
        {"touch guarded/new", "guarded/new", "guarded/new is protected"},
    };
    cluster_open();
    put("guarded/old", "");
    configure(KUBERNETES
              ", 'sandbox_protect': ['guarded'], 'permissions': {'ask': ['Edit(asked)']}");
    struct process *terminal = start_on_terminal(dgc_argv(ARGS("--classic")));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        model_runs(cases[i][0]);
        model_says("over");
    }
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect(terminal, "> ");
        type(terminal, "go\n");
        expect(terminal, "[N]o: ");
        type(terminal, "y\n");
        expect(terminal, "over");
        expect(terminal, cases[i][2]);
        if (i == 0) {
            expect(terminal, "[N]o: ");
            type(terminal, "n\n");
        }
        expect(terminal, "kept as task");
        assert_false(exists(cases[i][1]));
    }
}

TEST(a_turn_ends_with_what_came_back)
{
    cluster_open();
    configure(KUBERNETES);
    model_runs("seq 2 > first");
    model_says("over");
    pane_start("--mode auto");
    pane_enter("go");
    pane_shows("over\n\nChanged 1 file +2 -0");
    pane_finish();
}

TEST(under_read_only_the_copy_changes_and_nothing_returns)
{
    cluster_open();
    configure(KUBERNETES);
    model_runs("echo two > file.txt; echo made > made; cat file.txt");
    model_calls("download_file", "{'path': 'made'}");
    model_says("over");
    struct process *shell = start(dgc_argv(ARGS("--mode", "auto", "--sandbox", "read-only")));
    converse(shell, "go");
    assert_has(model_last_message(1), "two\n[exit code 0]");
    assert_has(model_last_message(2), "nothing returns from the pod");
    assert_has(converse(shell, "/sandbox"), "copy may change, but nothing returns to the host");
    assert_string_equal(get("file.txt"), "one\n");
    put("file.txt", "three\n");
    assert_has(converse(shell, "!cat file.txt made"), "three\nmade\n");
    converse(shell, "/sandbox on");
    converse(shell, "!touch control");
    assert_int_equal(finish(shell).status, 0);
    assert_string_equal(on_host("ls"), "control\nfile.txt\n");
    assert_false(exists("~/.dgc/downloads"));
    assert_no_task_is_left();
}

TEST(a_review_reads_in_a_pod)
{
    cluster_open();
    configure(KUBERNETES);
    put("file.txt", "two\n");
    model_calls("read_file", "{'path': '/workspace/file.txt'}");
    model_says(js("{'summary': 'Fine.', 'findings': []}"));
    struct outcome outcome = dgc("", ARGS("review"));
    assert_has(outcome.all, "Fine.");
    assert_int_equal(outcome.status, 0);
    assert_has(model_last_message(1), "1\ttwo");
    assert_has(cluster_log(), "create:");
}

TEST(a_resumed_conversation_takes_its_pod_over)
{
    cluster_open();
    check_resumed_conversation();
}

TEST(the_settings_of_a_file_reach_the_cluster_and_a_cold_start_is_shown)
{
    cluster_open();
    cluster_fault("waiting", "SandboxNotReady");
    set_variable("AGENT_SANDBOX_WARMPOOL", "overridden");
    configure(KUBERNETES ", 'kubernetes': {'context': 'far', 'namespace': 'team', 'warm_pool': "
                         "'dgc', 'image': 'own:1', 'sandbox_timeout': 90000}");
    struct process *run = start_without_input(dgc_argv(ARGS("run", "echo", "ran")));
    assert_has(expect(run, "s so far (SandboxNotReady"), "image is not own:1");
    assert_has(cluster_log(), "--context=far --namespace=team create");
    on_host(fmt("[ $(date +%%s -d $(grep -o '[0-9T:-]*Z' %s/*)) -gt $(date +%%s -d tomorrow) ]",
                cluster_path("claims")));
    cluster_fault("waiting", NULL);
    assert_string_equal(finish(run).out, "ran\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(a_lost_pod_costs_only_the_running_call),
        CONFINED(changes_that_wait_for_a_question_outlive_the_pod_as_one_task),
        CONFINED(an_approved_call_is_not_asked_about_again_unless_a_rule_says_so),
        CONFINED(an_approval_passes_no_ask_rule_control_file_or_protected_path),
        CONFINED(a_turn_ends_with_what_came_back),
        CONFINED(under_read_only_the_copy_changes_and_nothing_returns),
        CONFINED(a_review_reads_in_a_pod),
        CONFINED(a_resumed_conversation_takes_its_pod_over),
        CONFINED(the_settings_of_a_file_reach_the_cluster_and_a_cold_start_is_shown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
