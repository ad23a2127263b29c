/* SIGKILL at each step of a task's creation and integration, and of /undo. */
#include <signal.h>
#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "sandbox/project.h"
#include "tests/support/tasks.h"
#include "worktree/transaction.h"

#define WORK                                                                                       \
    "echo two > file.txt; rm gone; mkdir -p new/deep; echo n > new/deep/f; ln -s file.txt link"

static bool is_killed_at(int step, const char *input, const char *const *arguments)
{

    set_variable("STEPS", put("~/steps", ""));
    set_variable("KILL_AT", fmt("%d", step));
    use_rig("crash");
    int status = dgc(input, arguments).status;
    use_no_rig();
    return status == -SIGKILL;
}

static void reset(void)
{
    on_host("git clean -fdq; git checkout -q .");
    model_forget();
}

static const char *files(void)
{
    return on_host("find . -name .git -prune -o -printf '%p %l\\n' | sort; cat file.txt");
}

TEST(a_task_is_applied_whole_or_kept_whenever_dgc_is_killed)
{
    on_host("touch gone; git add .; git commit -qm gone");
    const char *before = files();
    on_host(WORK);
    const char *after = files();
    configure("'checkpoints': false");
    int recoveries = 0;
    for (int step = 1;; step++) {
        reset();
        task_will_run("one", WORK);
        model_starts_tasks(ARGS("one"));
        model_says("finished");
        if (!is_killed_at(step, "", ARGS("--mode", "auto", "-p", "go")))
            break;
        const char *as_left = files();
        dgc("/tasks\n", ARGS("--sandbox", "read-only"));
        assert_string_equal(files(), as_left);
        const char *next_launch = in_shell("/tasks\n");
        recoveries += strstr(next_launch, "has been taken back") != NULL;
        if (!text_equal(files(), after))
            assert_string_equal(files(), before);
        if (strstr(next_launch, "[kept]"))
            in_shell(fmt("/tasks apply %s\n", kept_id()));
        assert_string_equal(files(), strstr(task_saw("one"), "[exit code 0]") ? after : before);
        assert_no_task_is_left();
    }
    assert_true(recoveries >= 5);
    assert_string_equal(files(), after);
}

TEST(undo_is_whole_or_can_be_repeated_whenever_dgc_is_killed)
{
    on_host("touch gone; git add .; git commit -qm gone");
    const char *before = files();
    for (int step = 1;; step++) {
        reset();
        on_host("rm -rf ~/.dgc/checkpoints");
        tool_gives(ARGS("--mode", "auto"), "bash", "{'command': '" WORK "'}");
        const char *after = files();
        if (!is_killed_at(step, "/undo\n", NO_ARGS)) {
            assert_true(step > 5);
            break;
        }
        in_shell("");
        if (text_equal(files(), after))
            in_shell("/undo\n");
        assert_string_equal(files(), before);
    }
}

static void add_new_file(struct changes *changes, const char *path)
{
    struct version after = {.mode = S_IFREG | 0600};
    buffer_add_text(&after.bytes, "new");
    assert_true(changes_add(changes, path, &(struct version){0}, &after, NULL));
}

TEST(a_launch_that_was_open_during_a_crash_says_what_it_took_back)
{
    AUTO(host) host = {0};
    AUTO(changes) cut_off = {0};
    AUTO(changes) wanted = {0};
    AUTO(error) error = {0};
    assert_true(host_discover(&host, scene.environment.items, scene.project, NULL));
    add_new_file(&cut_off, "first");
    add_new_file(&cut_off, "second");
    add_new_file(&wanted, "third");
    const char *directory = keep(host_project_state(&host, "applying"));
    on_host(fmt("mkdir -p -m 700 '%s'; printf new > first; chmod 600 first", directory));
    assert_true(changes_save(&cut_off, keep(path_join(directory, "journal")), NULL));
    assert_int_equal(
        transaction_apply(&host, &(struct policy){.mode = SANDBOX_ON}, &wanted, &error),
        TRANSACTION_FAILED);
    assert_has(error.message, "has been taken back");
    assert_false(exists("first") || exists("third"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(a_task_is_applied_whole_or_kept_whenever_dgc_is_killed),
        CONFINED(undo_is_whole_or_can_be_repeated_whenever_dgc_is_killed),
        CONFINED(a_launch_that_was_open_during_a_crash_says_what_it_took_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
