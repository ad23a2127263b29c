/* Checkpoints, /diff and /undo. */
#include <signal.h>

#include "tests/support/pane.h"
#include "tests/support/tasks.h"

static void turn_runs(const char *script)
{
    model_runs(script);
    model_says("finished");
    assert_has(dgc("", ARGS("--mode", "auto", "-p", "the prompt")).all, "finished");
}

TEST(what_commands_did_is_shown_and_taken_back_byte_for_byte)
{
    make_repository("src/nested");
    on_host("git config core.autocrlf true; printf 'a\\r\\nb\\n' > src/mixed; printf '\\0\\1' > "
            "src/binary; "
            "ln -s mixed src/link; touch src/run; chmod 750 src/run; echo unsaved > file.txt; mv "
            "src/nested/.git ~/nested.git");
    const char *before = fingerprint("src");
    const char *repository = fingerprint(".git");
    turn_runs("rm -rf src; echo changed > file.txt; mkdir made; echo x > made/new");
    assert_string_equal(fingerprint(".git"), repository);
    const char *diff = in_shell("/diff\n");
    static const char *const parts[] = {"-unsaved\n  | +changed", "=== added made/new",
                                        "=== deleted src/nested/file.txt", "Not text",
                                        "\"the prompt\" changed"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        assert_has(diff, parts[i]);
    on_host("rm -rf .git");
    assert_has(in_shell("/undo\n"), "Undid \"the prompt\"");
    on_host("chmod 700 src src/nested");
    assert_string_equal(fingerprint("src"), before);
    assert_string_equal(get("file.txt"), "unsaved\n");
    assert_false(exists("made"));
    assert_has(in_shell("/undo\n"), "no recorded turn");
}

TEST(turns_are_undone_one_by_one_and_the_model_is_told)
{
    turn_runs("echo two > file.txt");
    turn_runs("echo six > file.txt");
    turn_runs("true");
    model_says("ok");
    in_shell("/undo\nand now\n");
    assert_string_equal(get("file.txt"), "two\n");
    assert_has(model_last_message(-1), "The user took back");
    in_shell("/undo\n");
    assert_string_equal(get("file.txt"), "one\n");
}

TEST(a_later_edit_is_not_overwritten_unasked)
{
    turn_runs("echo turn | tee file.txt other");
    put("file.txt", "later\n");
    assert_has(in_shell("/undo\n"), "Edited after \"the prompt\": file.txt.\nNothing was changed");
    assert_true(exists("other"));
    assert_has(in_shell("/undo keep\n"), "Left as they are: file.txt");
    assert_false(exists("other"));
    assert_string_equal(get("file.txt"), "later\n");

    turn_runs("echo turn > file.txt");
    put("file.txt", "latest\n");
    pane_start("");
    pane_enter("/diff");
    pane_shows("-later\n+turn\n");
    assert_int_equal(pane_pen("+turn").foreground, 2);
    pane_enter("/undo");
    pane_shows("▸ Cancel");
    KEYS("Down", "Down", "Enter");
    pane_shows("Undid");
    assert_string_equal(get("file.txt"), "later\n");
    pane_finish();
}

TEST(ignored_hidden_and_large_files_are_left_alone_whatever_the_turn_does_to_the_rules)
{
    on_host("printf '.env\\nbuild/\\n' > .gitignore; mkdir build; echo kept > build/tracked; git "
            "add -f build; truncate -s 17M large");
    put(".env", CANARY);
    put("hidden", CANARY);
    configure("'sandbox_hide': ['hidden']");
    turn_runs("echo file.txt > .gitignore; echo two > file.txt; rm build/tracked; echo x >> large");
    const char *output = in_shell("/diff\n/undo\n");
    assert_lacks(output, CANARY);
    assert_has(output, "not recorded: large.");
    assert_string_equal(on_host("cat .env file.txt build/tracked; test -e large"),
                        CANARY "one\nkept\n");
    assert_lacks(on_host("cat ~/.dgc/checkpoints/*/snapshots/* | tr '\\0' '\\n' | grep -v ' - '"),
                 "hidden");
}

TEST(the_only_copy_of_what_a_turn_moved_is_not_deleted_unasked)
{
    on_host("printf '.env\\ndata/\\n' > .gitignore; mkdir data; echo rows > data/db; touch -d "
            "yesterday data/db");
    put(".env", CANARY);
    turn_runs("mv .env local; echo more >> local");
    assert_has(in_shell("/undo\n"), "only copy");
    assert_has(in_shell("/undo keep\n"), "not recorded: .env.");
    turn_runs("mv data/db db; mv file.txt renamed");
    assert_has(in_shell("/undo\n"), "or were edited since: db.\n");
    assert_true(exists("local") && exists("db"));
}

TEST(the_working_directory_is_not_removed)
{
    on_host("mkdir sub");
    scene.directory = at("sub");
    turn_runs("touch made");
    assert_has(in_shell("/undo\n!pwd\n"), at("sub\n"));
}

TEST(undo_writes_through_no_link)
{
    put("src/notes", "source");
    turn_runs(fmt("rm -r src; ln -s %s src", at("~/private")));
    in_shell("/undo\n");
    assert_string_equal(get("src/notes"), "source");
    turn_runs("rm -r src");
    on_host("ln -s ~/private src");
    assert_has(in_shell("/undo force\n"), "Nothing was undone");
    assert_string_equal(get("~/private/notes"), CANARY);
}

TEST(a_turn_that_was_killed_can_be_undone_but_asks)
{
    model_runs(fmt("rm file.txt; %s", sleeper()));
    struct process *turn = start_without_input(dgc_argv(ARGS("--mode", "auto", "-p", "go")));
    await(sleeper_runs());
    kill(turn->pid, SIGKILL);
    finish(turn);
    assert_has(in_shell("/undo\n"), "may hold later edits");
    in_shell("/undo force\n");
    assert_string_equal(get("file.txt"), "one\n");
}

TEST(the_changes_of_hooks_and_tasks_belong_to_the_turn)
{
    configure("'hooks': {'UserPromptSubmit': [{'command': 'touch early'}], 'Stop': [{'command': "
              "'touch late'}]}");
    run_task("touch from-task");
    assert_has(in_shell("/undo\n"), "deleted early\ndeleted from-task\ndeleted late\n");
}

TEST(old_checkpoints_are_swept_and_recent_ones_stay)
{
    AUTO(buffer) lines = {0};
    for (int i = 1; i <= 75; i++) {
        model_calls("write_file", fmt("{'path': 'file.txt', 'content': '%d'}", i));
        model_says("ok");
        buffer_add_text(&lines, "/clear\ngo\n");
    }
    dgc(lines.data, ARGS("--mode", "auto"));
    on_host("test $(find ~/.dgc/checkpoints/*/objects -type f | wc -l) -lt 60");
    buffer_release(&lines);
    for (int i = 0; i < 26; i++)
        buffer_add_text(&lines, "/undo\n");
    assert_has(in_shell(lines.data), "no recorded turn");
    assert_string_equal(get("file.txt"), "50");
}

TEST(a_store_of_a_later_version_is_left_alone_and_the_turn_says_so)
{
    turn_runs("touch a");
    on_host("echo '{\"version\": 2}' > $(ls ~/.dgc/checkpoints/*/turns.json)");
    model_runs("touch b");
    model_says("ok");
    assert_has(dgc("go\n", ARGS("--mode", "auto")).err, "No checkpoint was taken");
    assert_true(exists("b"));
    assert_has(in_shell("/undo\n"), "Upgrade dgc");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(what_commands_did_is_shown_and_taken_back_byte_for_byte),
        CONFINED(turns_are_undone_one_by_one_and_the_model_is_told),
        CONFINED(a_later_edit_is_not_overwritten_unasked),
        CONFINED(ignored_hidden_and_large_files_are_left_alone_whatever_the_turn_does_to_the_rules),
        CONFINED(the_only_copy_of_what_a_turn_moved_is_not_deleted_unasked),
        CONFINED(the_working_directory_is_not_removed),
        CONFINED(undo_writes_through_no_link),
        CONFINED(a_turn_that_was_killed_can_be_undone_but_asks),
        CONFINED(the_changes_of_hooks_and_tasks_belong_to_the_turn),
        CONFINED(old_checkpoints_are_swept_and_recent_ones_stay),
        CONFINED(a_store_of_a_later_version_is_left_alone_and_the_turn_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
