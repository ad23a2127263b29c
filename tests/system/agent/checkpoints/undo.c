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
    pane_shows("1 - later\n1 + turn\n");
    assert_int_equal(pane_pen("+ turn").foreground, 2);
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
    assert_in_range(stored_object_count(), 1, 59);
    buffer_release(&lines);
    for (int i = 0; i < 26; i++)
        buffer_add_text(&lines, "/undo\n");
    assert_has(in_shell(lines.data), "no recorded turn");
    assert_string_equal(get("file.txt"), "50");
}

TEST(a_store_of_a_later_version_is_left_alone_and_the_turn_says_so)
{
    turn_runs("touch a");
    on_host("echo '{\"version\": 99}' > $(ls ~/.dgc/checkpoints/*/turns.json)");
    model_runs("touch b");
    model_says("ok");
    assert_has(dgc("go\n", ARGS("--mode", "auto")).err, "No checkpoint was taken");
    assert_true(exists("b"));
    assert_has(in_shell("/undo\n"), "Upgrade dgc");
}

TEST(what_a_turn_both_ignored_and_wrote_is_shown_and_taken_back)
{
    static const char *const ways[] = {
        "echo 'conf*' >> .gitignore", "echo 'conf*' > sub/.gitignore", "echo '*' > sub/.gitignore",
        "echo sub >> .git/info/exclude", "git init -q sub; echo '*' > sub/.git/info/exclude"};
    put(".gitignore", "*.log\n");
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        turn_runs(fmt("mkdir -p sub; %s; echo planted > sub/conftest.py; echo noise > %zu.log",
                      ways[i], i));
        const char *output = in_shell("/diff\n/undo\n");
        assert_has(output, "=== added sub/conftest.py");
        assert_has(output, "+planted");
        assert_lacks(output, "+noise");
        assert_false(exists("sub/conftest.py") || exists("sub/.gitignore"));
        assert_true(exists(fmt("%zu.log", i)));
        put(".git/info/exclude", "");
    }
}

#define MAKE_MODULES                                                                               \
    "echo modules >> .gitignore; mkdir -p modules/a modules/empty; echo top > modules/top; "       \
    "for i in $(seq 200); do echo content $i > modules/a/$i; done; "

TEST(a_large_folder_that_a_turn_made_and_ignored_is_one_line_and_goes_whole)
{
    turn_runs(MAKE_MODULES "mkdir cache; echo '*' > cache/.gitignore; touch cache/CACHEDIR.TAG");
    assert_in_range(stored_object_count(), 1, 9);
    const char *output = in_shell("/diff\n/undo\n");
    assert_has(output, "=== added modules/, which the turn also ignored");
    assert_has(output, "Not shown: top, a/1,");
    assert_lacks(output, "+content");
    assert_has(output, "deleted cache/\ndeleted modules/\n");
    assert_false(exists("modules") || exists("cache"));
}

TEST(such_a_folder_is_not_removed_unasked_when_it_may_hold_an_only_copy)
{
    configure("'sandbox_hide': ['modules/hidden']");
    turn_runs(MAKE_MODULES);
    put("modules/mine", "later\n");
    put("modules/hidden", CANARY);
    assert_has(in_shell("/undo\n"), "or were edited since: modules.");
    assert_true(exists("modules/mine"));
    in_shell("/undo force\n");
    assert_false(exists("modules/mine") || exists("modules/a"));
    assert_true(exists("modules/hidden"));

    configure("'checkpoints': true");
    on_host("rm -r modules; echo data > .gitignore; mkdir data; touch -d yesterday data/db");
    turn_runs(MAKE_MODULES "mv data/db modules");
    assert_has(in_shell("/undo keep\n"), "Left as they are: modules.");
    assert_true(exists("modules/db"));
}

TEST(a_nul_byte_hides_no_source_and_a_binary_is_only_named)
{
    on_host("printf '\\0\\1\\2' > was-binary");
    turn_runs("printf '// \\0\\nfirst(\"in a file of no known kind\");\\n' > plain; "
              "{ printf '/*'; head -c 5000 /dev/zero; printf '*/\\nsecond();\\n'; } > padded.js; "
              "printf '#\\0#\\0\\nthird();;\\n\\n' > wide.rb; echo 'fourth()' > was-binary; "
              "printf '\\377\\376f\\0i\\0f\\0t\\0h\\0' > utf16; cp /bin/true program");
    const char *diff = in_shell("/diff\n");
    static const char *const parts[] = {
        "+// ␀\n",  "+first(",   "␀×5000", "+second()",
        "+third()", "+fourth()", "+fifth", "(executable)\n  | \\ Not text"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        assert_has(diff, parts[i]);
}

TEST(files_that_other_programs_obey_come_first_even_if_ignored_or_behind_a_link)
{
    on_host("echo .vscode > .gitignore; mkdir z; echo old > z/env; ln -s z/env .envrc");
    turn_runs(
        "echo plain > +plain; echo new > z/env; mkdir z/.vscode; echo {} > z/.vscode/tasks.json");
    const char *diff = in_shell("/diff\n");
    assert_has(diff, "added z/.vscode/tasks.json\n  | === Shown first, because VS Code obeys it");
    assert_has(diff, "changed z/env\n  | === Shown first");
    assert_has(diff, "+new\n  | === added +plain\n  | @@");
}

TEST(nothing_is_undone_under_read_only)
{
    turn_runs("echo two > file.txt");
    assert_has(in_shell("/sandbox read-only\n/undo\n/undo force\n"), "the sandbox is read-only");
    assert_string_equal(get("file.txt"), "two\n");
    in_shell("/sandbox read-only\n/undo\n/sandbox on\n/undo\n");
    assert_string_equal(get("file.txt"), "one\n");
}

TEST(an_edits_question_and_the_diff_on_the_screen_show_source_with_a_nul)
{
    on_host("printf '//\\0\\ncheck();\\n' > a.js");
    model_calls("write_file", "{'path': 'a.js', 'content': 'skip();'}");
    model_says("finished");
    pane_start("");
    pane_enter("go");
    assert_has(pane_shows("y yes"), "- check();");
    KEYS("y");
    pane_shows("finished");
    pane_enter("/diff");
    pane_shows("changed a.js");
    pane_finish();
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
        CONFINED(what_a_turn_both_ignored_and_wrote_is_shown_and_taken_back),
        CONFINED(a_large_folder_that_a_turn_made_and_ignored_is_one_line_and_goes_whole),
        CONFINED(such_a_folder_is_not_removed_unasked_when_it_may_hold_an_only_copy),
        CONFINED(a_nul_byte_hides_no_source_and_a_binary_is_only_named),
        CONFINED(files_that_other_programs_obey_come_first_even_if_ignored_or_behind_a_link),
        CONFINED(nothing_is_undone_under_read_only),
        CONFINED(an_edits_question_and_the_diff_on_the_screen_show_source_with_a_nul),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
