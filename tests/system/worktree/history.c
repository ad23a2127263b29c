/* A sub-agent has the project's history, and none of its uncommitted work. */
#include "tests/support/tasks.h"

#define UNCOMMITTED                                                                                \
    "echo " CANARY "-old > file.txt; git stash -q; echo " CANARY "-stashed > file.txt; "           \
    "git stash -q; echo " CANARY "-dropped > file.txt; git commit -qam " CANARY "; "               \
    "git reset -q --hard HEAD^; echo " CANARY "-staged > staged; git add staged; "
#define ALL_OBJECTS "git cat-file --batch-all-objects --batch | grep -a " CANARY "; "
#define LARGE_PACK                                                                                 \
    "head -c 5M /dev/urandom > large; git add large; git commit -qm large; git gc -q; "

static void assert_only_history_is_seen(void)
{
    const char *script =
        fmt(ALL_OBJECTS "grep -rh " CANARY " %s ../history; git stash list; "
                        "git fsck --no-dangling && git log -p --all >/dev/null && echo whole",
            at(".git"));
    assert_has(unconfined(script).out, CANARY "-staged");
    run_task(script);
    assert_lacks(task_saw("one"), CANARY);
    assert_has(task_saw("one"), "whole\n");
}

TEST(a_small_repository_shows_no_uncommitted_object_whether_loose_or_packed)
{
    on_host(UNCOMMITTED);
    assert_only_history_is_seen();
    on_host("git gc -q");
    assert_only_history_is_seen();
}

TEST(a_large_repository_shows_its_packs_and_the_loose_objects_that_are_committed)
{
    on_host(LARGE_PACK
            "git checkout -qb side; echo a > a; git add a; "
            "GIT_COMMITTER_DATE=2001-01-01T00:00:00 git commit -qm a; git tag -am t t; "
            "git checkout -q main; echo b > b; git add b; git commit -qm b; " UNCOMMITTED);
    assert_only_history_is_seen();
}

TEST(what_the_project_writes_during_a_task_does_not_appear_and_gc_takes_nothing_away)
{
    on_host(LARGE_PACK "mkdir ~/meeting");
    configure("'sandbox_write_allow': ['~/meeting']");
    task_will_run(
        "one",
        "touch ~/meeting/began; until [ -e ~/meeting/done ]; do sleep 0.05; done; " ALL_OBJECTS
        "git fsck && echo whole");
    model_starts_tasks(ARGS("one"));
    model_says("finished");
    struct process *turn = start_without_input(dgc_argv(ARGS("--mode", "auto", "-p", "go")));
    await("test -e ~/meeting/began");
    on_host(UNCOMMITTED "git gc -q; echo " CANARY " > late; git add late; touch ~/meeting/done");
    finish(turn);
    assert_lacks(task_saw("one"), CANARY);
    assert_has(task_saw("one"), "whole\n");
}

TEST(the_same_holds_in_a_submodule_and_for_a_linked_worktree)
{
    make_repository("~/library");
    on_host("cd ..; mv project main; cd main; git worktree add -q ../project; cd ../project; "
            "git -c protocol.file.allow=always submodule -q add ~/library lib; git commit -qm "
            "lib; " UNCOMMITTED
            "cd lib; git config user.name a; git config user.email a@b; " UNCOMMITTED);
    configure("'sandbox_read_allow': ['~/code']");
    const char *script = "grep -rh " CANARY " ~/code/main; " ALL_OBJECTS "cd lib; " ALL_OBJECTS
                         "git fsck --no-dangling && echo whole";
    assert_has(confined(script).out, CANARY "-staged");
    run_task(script);
    assert_lacks(task_saw("one"), CANARY);
    assert_has(task_saw("one"), "whole\n");
}

TEST(a_task_from_the_working_tree_can_restore_a_file_that_was_staged)
{
    on_host("echo staged > file.txt; git add file.txt");
    configure("'subagent_base': 'working-tree'");
    run_task("rm file.txt; git restore file.txt; cat file.txt");
    assert_has(task_saw("one"), "staged\n");
}

TEST(objects_are_copied_where_they_cannot_be_linked)
{
    if (unconfined("test -w /dev/shm -a $(stat -c %d /dev/shm) != $(stat -c %d .)").status != 0)
        skip_because("/dev/shm is not a second file system that can be written");
    const char *root = on_host("printf %s $(mktemp -d /dev/shm/dgc-test-XXXXXX)");
    on_host(LARGE_PACK "echo b > b; git add b; git commit -qm b; " UNCOMMITTED);
    configure(fmt("'subagent_worktree_root': '%s'", root));
    run_task(ALL_OBJECTS "git fsck --no-dangling && echo whole");
    on_host(fmt("rm -rf %s", root));
    assert_lacks(task_saw("one"), CANARY);
    assert_has(task_saw("one"), "whole\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(a_small_repository_shows_no_uncommitted_object_whether_loose_or_packed),
        CONFINED(a_large_repository_shows_its_packs_and_the_loose_objects_that_are_committed),
        CONFINED(what_the_project_writes_during_a_task_does_not_appear_and_gc_takes_nothing_away),
        CONFINED(the_same_holds_in_a_submodule_and_for_a_linked_worktree),
        CONFINED(a_task_from_the_working_tree_can_restore_a_file_that_was_staged),
        CONFINED(objects_are_copied_where_they_cannot_be_linked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
