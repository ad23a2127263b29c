/* Which changes belong to a turn, and which turn /undo takes. */
#include <signal.h>
#include <string.h>
#include <sys/xattr.h>

#include "base/directory.h"
#include "base/text.h"
#include "tests/support/pane.h"
#include "tests/support/tasks.h"

static void turn_runs(const char *script)
{
    model_runs(script);
    model_says("finished");
    assert_has(dgc("", ARGS("--mode", "auto", "-p", "the prompt")).all, "finished");
}

static const char *turn_and(const char *lines)
{
    model_says("finished");
    return dgc(fmt("go\n%s", lines), AUTO_MODE).all;
}

TEST(what_the_user_does_while_the_model_thinks_stays)
{
    put("plan", "draft\n");
    model_runs("echo two > file.txt");
    model_thinks_during("echo mine | tee notes > plan; mkdir folder");
    model_runs("touch made");
    model_thinks_during("echo late > last");
    assert_has(turn_and("/undo\n"), "Undid \"go\":\nchanged file.txt\ndeleted made\n");
    assert_string_equal(on_host("cat file.txt notes plan last; ls folder"),
                        "one\nmine\nmine\nlate\n");
}

TEST(what_the_user_does_while_a_question_waits_stays)
{
    configure("'hooks': {'PreToolUse': [{'command': 'touch by-hook'}]}");
    model_runs("touch made");
    model_says("finished");
    pane_start("");
    pane_enter("go");
    pane_shows("y yes");
    put("notes", "mine\n");
    KEYS("y");
    pane_shows("finished");
    pane_enter("/undo");
    pane_shows("deleted by-hook\ndeleted made\n");
    assert_true(exists("notes"));
    pane_finish();
}

TEST(a_file_that_both_edit_goes_back_only_to_the_users_version)
{
    model_runs("echo two >> file.txt");
    model_thinks_during("echo mine >> file.txt");
    model_runs("echo three >> file.txt");
    const char *output = turn_and("/undo\n");
    assert_has(output, "taken back only as far as that edit: file.txt");
    assert_string_equal(get("file.txt"), "one\ntwo\nmine\n");
    in_shell(fmt("/redo %.8s force\n", strstr(output, "/redo ") + strlen("/redo ")));
    assert_string_equal(get("file.txt"), "one\n");
}

TEST(an_ignored_file_that_a_tool_overwrites_is_saved_first)
{
    put(".gitignore", "*.local\nbuild\n");
    put("keys.local", CANARY);
    put("build/made.txt", "built\n");
    model_calls("write_file", "{'path': 'keys.local', 'content': 'lost'}");
    model_calls("edit_file",
                "{'path': 'build/made.txt', 'old_string': 'built', 'new_string': 'x'}");
    model_calls("write_file", "{'path': 'build/deep/new', 'content': 'new'}");
    model_runs("echo more >> keys.local");
    assert_has(turn_and("/undo\n"), "Undid");
    assert_string_equal(on_host("cat keys.local build/*"), CANARY "built\n");
    in_shell("/redo\n");
    assert_string_equal(on_host("cat keys.local build/deep/new"), "lostmore\nnew");
}

TEST(rules_that_one_call_adds_hide_nothing_that_the_next_writes)
{
    model_calls("write_file", "{'path': '.gitignore', 'content': 'conf*'}");
    model_runs("echo planted > conftest.py");
    assert_has(turn_and("/diff\n/undo\n"), "+planted");
    assert_false(exists("conftest.py"));
}

TEST(a_folder_that_grows_into_bulk_over_several_calls_goes_whole)
{
    model_runs("echo modules > .gitignore; mkdir modules; touch modules/first");
    model_runs("for i in $(seq 120); do touch modules/$i; done");
    model_runs("sleep 0.05; touch modules/last");
    assert_has(turn_and("/undo\n"), "deleted .gitignore\ndeleted modules/\n");
    assert_false(exists("modules"));
}

TEST(an_edit_through_one_name_of_a_file_is_taken_back_in_both)
{
    on_host("echo '*.local' > .gitignore; ln file.txt twin; ln file.txt twin.local");
    model_calls("write_file", "{'path': 'file.txt', 'content': 'two'}");
    assert_has(turn_and("/undo\n"), "changed file.txt\nchanged twin\nchanged twin.local\n");
    assert_string_equal(on_host("cat file.txt twin twin.local"), "one\none\none\n");
    assert_string_equal(on_host("stat -c %h file.txt"), "3\n");
    in_shell("/redo\n");
    assert_string_equal(on_host("cat twin.local; stat -c %h file.txt"), "two3\n");
}

TEST(a_file_that_is_taken_back_keeps_its_extended_attributes)
{
    if (setxattr(at("file.txt"), "user.origin", "kept", strlen("kept"), 0) != 0)
        skip_because("this file system has no extended attributes");
    model_calls("write_file", "{'path': 'file.txt', 'content': 'two'}");
    assert_has(turn_and("/undo\n"), "changed file.txt");
    assert_int_equal(getxattr(at("file.txt"), "user.origin", NULL, 0), strlen("kept"));
}

TEST(a_turn_that_only_overwrote_an_ignored_file_is_not_passed_over_silently)
{
    on_host("echo '*.local' > .gitignore; touch -t 202001010000 keys.local other.local");
    turn_runs("touch made");
    turn_runs("echo lost > keys.local");
    assert_has(in_shell("/undo\n"), "and so not recorded: keys.local.");
    assert_true(exists("made"));
    assert_has(in_shell("/undo\n"), "deleted made");
}

TEST(a_later_turn_that_worked_only_in_an_ignored_folder_is_mentioned)
{
    on_host("echo data > .gitignore; mkdir data; touch data/rows");
    turn_runs("touch made");
    assert_null(strstr(in_shell("/diff\n"), "A later turn"));
    turn_runs("rm data/rows");
    assert_has(in_shell("/undo\n"), "deleted made\nA later turn ran commands");
}

TEST(a_switch_of_branch_by_the_turn_is_named)
{
    on_host("git checkout -qb first");
    model_runs("git checkout -qb second; touch made");
    assert_has(turn_and("/undo\n"), "went from first to second, and /undo does not switch back");
}

TEST(a_sub_agents_merge_is_the_turns_and_the_users_edit_beside_it_is_not)
{
    model_select("one");
    model_thinks_during("echo mine > notes");
    task_will_run("one", "mkdir new; echo work > new/result");
    model_starts_tasks(ARGS("one"));
    assert_has(turn_and("/undo\n"), "Undid \"go\":\ndeleted new/result\n");
    assert_true(exists("notes") && !exists("new"));
}

TEST(what_a_background_job_changes_between_calls_is_named_and_stays)
{
    model_calls("bash", "{'background': true, 'command': 'until test -e go; do sleep 0.02; done; "
                        "touch by-job; sleep 30'}");
    model_thinks_during("touch go; until test -e by-job; do sleep 0.02; done; rm go");
    model_runs("touch made");
    const char *output = turn_and("/undo\n");
    assert_has(output, "by a background job or by you, and so no part of it: by-job.");
    assert_has(output, "Background jobs still run");
    assert_true(exists("by-job") && !exists("made"));
}

TEST(a_turn_that_was_not_recorded_is_not_passed_over_silently)
{
    turn_runs("touch first");
    on_host("mkdir bulk; for n in $(seq 66); do truncate -s 16M bulk/$n; done");
    turn_runs("touch second");
    on_host("rm -r bulk");
    assert_has(in_shell("/diff\n"), "was not recorded: the project has over 1 GiB");
    assert_has(in_shell("/undo\n"), "Another /undo goes on to the turn before");
    assert_true(exists("first"));

    configure("'checkpoints': false");
    model_runs("touch third");
    assert_has(turn_and("/undo\n"), "\"go\", was not recorded: checkpoints are off");
    assert_true(exists("first"));
    in_shell("/undo\n");
    assert_false(exists("first"));
}

TEST(each_dgc_takes_back_its_own_turn_and_another_only_when_that_has_ended)
{
    struct process *first = start(dgc_argv(AUTO_MODE));
    struct process *second = start(dgc_argv(AUTO_MODE));
    model_runs("touch first");
    model_says("finished");
    converse(first, "go");
    model_runs("touch second");
    model_says("finished");
    converse(second, "go");
    assert_has(in_shell("/undo\n"), "another dgc that is running");
    assert_has(converse(first, "/undo\n/undo"), "deleted first");
    converse(second, "/redo");
    assert_true(exists("second") && !exists("first"));
    kill(second->pid, SIGKILL);
    finish(second);
    assert_has(converse(first, "/undo"), "deleted second");
    finish(first);
}

TEST(a_turn_is_not_taken_back_on_another_branch_unasked)
{
    on_host("git checkout -qb work; git branch release; echo draft > draft; git add .; "
            "git commit -qm draft");
    turn_runs("rm draft");
    on_host("git commit -qam turn; git checkout -q release");
    assert_has(in_shell("/undo\n/undo keep\n"), "belongs to work, which is no longer checked out");
    assert_false(exists("draft"));
    on_host("git checkout -q work");
    in_shell("/undo\n");
    assert_true(exists("draft"));

    turn_runs("git checkout -qb own; touch made");
    in_shell("/undo\n");
    assert_false(exists("made"));
}

TEST(a_crash_while_the_model_thinks_leaves_a_turn_that_needs_no_question)
{
    model_runs("echo two > file.txt");
    model_thinks_during("touch ~/thinking");
    model_sends(200, "", true);
    struct process *turn = start_without_input(dgc_argv(ARGS("--mode", "auto", "-p", "go")));
    await("test -e ~/thinking");
    kill(turn->pid, SIGKILL);
    finish(turn);
    put("notes", "mine\n");
    assert_has(in_shell("/undo\n"), "Undid \"go\":\nchanged file.txt\n");
    assert_true(exists("notes"));
}

TEST(a_call_that_is_interrupted_while_it_waits_for_its_checkpoint_never_runs)
{
    turn_runs("touch first");
    AUTO_FREE char *store = text_trimmed(on_host("ls -d ~/.dgc/checkpoints/*"));
    AUTO_CLOSE int lock = directory_await_lock(store, NULL);
    model_runs("touch second");
    pane_start("--mode auto");
    pane_enter("go");
    pane_shows("Taking a checkpoint");
    KEYS("Escape");
    pane_shows("before it ran");
    fd_close(&lock);
    pane_lacks("Stopping");
    pane_enter("/diff");
    pane_shows("added first");
    assert_false(exists("second"));
    pane_finish();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(what_the_user_does_while_the_model_thinks_stays),
        CONFINED(what_the_user_does_while_a_question_waits_stays),
        CONFINED(a_file_that_both_edit_goes_back_only_to_the_users_version),
        CONFINED(an_ignored_file_that_a_tool_overwrites_is_saved_first),
        CONFINED(rules_that_one_call_adds_hide_nothing_that_the_next_writes),
        CONFINED(a_folder_that_grows_into_bulk_over_several_calls_goes_whole),
        CONFINED(an_edit_through_one_name_of_a_file_is_taken_back_in_both),
        CONFINED(a_turn_that_only_overwrote_an_ignored_file_is_not_passed_over_silently),
        CONFINED(a_file_that_is_taken_back_keeps_its_extended_attributes),
        CONFINED(a_later_turn_that_worked_only_in_an_ignored_folder_is_mentioned),
        CONFINED(a_switch_of_branch_by_the_turn_is_named),
        CONFINED(a_sub_agents_merge_is_the_turns_and_the_users_edit_beside_it_is_not),
        CONFINED(what_a_background_job_changes_between_calls_is_named_and_stays),
        CONFINED(a_turn_that_was_not_recorded_is_not_passed_over_silently),
        CONFINED(each_dgc_takes_back_its_own_turn_and_another_only_when_that_has_ended),
        CONFINED(a_turn_is_not_taken_back_on_another_branch_unasked),
        CONFINED(a_crash_while_the_model_thinks_leaves_a_turn_that_needs_no_question),
        CONFINED(a_call_that_is_interrupted_while_it_waits_for_its_checkpoint_never_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
