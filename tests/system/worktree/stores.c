/* The checkpoint store as launches use it: filled early, and shared. */
#include <signal.h>

#include "base/directory.h"
#include "sandbox/project.h"
#include "tests/support/tasks.h"

/* The files are links with distinct texts, which are quick to remove since they have no blocks. */
#define MANY_FILES "mkdir src; ln -s $(seq -f /absent/%g 600) src; echo text > src/file"

static const char *state_of_project(const char *kind)
{
    AUTO(host) host = {0};
    assert_true(host_discover(&host, scene.environment.items, scene.project, NULL));
    return keep(host_project_state(&host, kind));
}

static struct process *start_with_silent_model(void)
{
    struct process *shell = start(dgc_argv(AUTO_MODE));
    model_sends(200, js("data: {'choices':[{'delta':{'content':'pondering\\n'}}]}\n\n"), true);
    type(shell, "think\n");
    expect(shell, "pondering");
    return shell;
}

static void interrupt(struct process *shell)
{
    kill(shell->pid, SIGINT);
    expect(shell, "interrupted");
}

TEST(the_project_is_copied_while_the_model_answers_and_later_edits_still_count)
{
    on_host(MANY_FILES);
    struct process *shell = start_with_silent_model();
    await("grep -q latest ~/.dgc/checkpoints/*/turns.json");
    assert_int_equal(stored_object_count(), 602);
    on_host("echo ONE > file.txt; echo mine > src/mine; rm src/2");
    const char *before = fingerprint("src");
    interrupt(shell);
    model_runs("rm src/* file.txt");
    model_says("finished");
    type(shell, "go\n/undo\n/undo\n");
    assert_has(finish(shell).all, "no recorded turn");
    assert_string_equal(get("file.txt"), "ONE\n");
    assert_string_equal(fingerprint("src"), before);
}

/* The test holds the store's lock, so that the copy cannot end by itself. */
TEST(the_early_copy_ends_with_an_interrupt_or_the_launch_and_is_tried_again)
{
    const char *store = state_of_project("checkpoints");
    AUTO_CLOSE int lock = directory_await_lock(store, NULL);
    const char *waits = fmt("grep -q -- \"-> FLOCK .*:$(stat -c %%i '%s') \" /proc/locks", store);
    model_says("only words");
    assert_has(dgc("", ARGS("-p", "go")).out, "only words");
    assert_int_not_equal(unconfined(waits).status, 0);

    struct process *shell = start_with_silent_model();
    await(waits);
    interrupt(shell);
    await(fmt("test -z \"$(ps -o comm= --ppid %d | grep dgc-shell)\"", shell->pid));
    fd_close(&lock);
    assert_false(exists(fmt("%s/turns.json", store)));
    model_says("only words");
    type(shell, "again\n");
    await(fmt("grep -q latest '%s/turns.json'", store));
    assert_lacks(finish(shell).all, "checkpoint");
}

TEST(two_launches_fill_one_store_at_once)
{
    struct process *launches[2];
    on_host(MANY_FILES);
    for (int i = 0; i < 2; i++) {
        model_select(fmt("launch%d", i));
        model_runs(fmt("echo made%d > made%d", i, i));
        model_says("finished");
    }
    for (int i = 0; i < 2; i++)
        launches[i] =
            start_without_input(dgc_argv(ARGS("--mode", "auto", "-p", fmt("launch%d: go", i))));
    for (int i = 0; i < 2; i++)
        assert_lacks(finish(launches[i]).all, "No checkpoint");
    assert_in_range(stored_object_count(), 604, 605);
    in_shell("/undo keep\n/undo keep\n");
    assert_false(exists("made0") || exists("made1"));
}

TEST(turns_do_not_pile_up_lists_of_the_whole_project)
{
    on_host(MANY_FILES);
    for (int i = 0; i < 3; i++)
        model_runs(fmt("echo %d > file.txt", i));
    model_says("finished");
    dgc("", ARGS("--mode", "auto", "-p", "go"));
    assert_string_equal(on_host("grep -l src/600 ~/.dgc/checkpoints/*/snapshots/* | wc -l"), "1\n");
    in_shell("/undo\n");
    assert_string_equal(get("file.txt"), "one\n");
}

TEST(a_task_changes_a_large_file)
{
    on_host("truncate -s 17M large; git add large; git commit -qm large");
    run_task("echo merged >> large");
    assert_string_equal(on_host("wc -c < large; tail -c 7 large"), "17825799\nmerged\n");
    assert_no_task_is_left();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(the_project_is_copied_while_the_model_answers_and_later_edits_still_count),
        CONFINED(the_early_copy_ends_with_an_interrupt_or_the_launch_and_is_tried_again),
        CONFINED(two_launches_fill_one_store_at_once),
        CONFINED(turns_do_not_pile_up_lists_of_the_whole_project),
        CONFINED(a_task_changes_a_large_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
