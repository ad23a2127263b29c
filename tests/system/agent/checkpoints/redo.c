/* What /undo replaces is saved, and /redo brings it back. */
#include <signal.h>

#include "tests/support/pane.h"
#include "tests/support/tasks.h"

static void turn_runs(const char *script)
{
    model_runs(script);
    model_says("finished");
    assert_has(dgc("", ARGS("--mode", "auto", "-p", "the prompt")).all, "finished");
}

static const char *picture(void)
{
    return on_host("find . -name .git -prune -o -printf '%p %M %l\\n' | sort; "
                   "find . -name .git -prune -o -type f -print0 | sort -z | xargs -0r cksum");
}

/* Returns the id in the last "/redo ID" of the output. */
static const char *named_id(const char *output)
{
    const char *found = strstr(output, " has the");
    assert_non_null(found);
    return fmt("%.8s", found - 8);
}

TEST(as_many_steps_as_were_undone_come_back_exactly)
{
    on_host("mkdir -p keys/empty shared spare; echo k > keys/k; chmod 700 keys; chmod 2775 shared; "
            "echo s > shared/s; echo true > tool; mkdir swap; touch swap/in");
    static const char *const turns[] = {
        "rm -r keys shared; chmod +x tool; ln -s tool link; printf 'a\\0\\377' > spare/data",
        "mkdir -p a/b/empty; chmod 750 a; echo x > a/x; rm -r swap; echo file > swap",
        "rm tool; mkdir -p tool/empty; echo y > tool/y; chmod 711 spare",
    };
    const char *pictures[COUNT_OF(turns) + 1] = {picture()};
    for (size_t i = 0; i < COUNT_OF(turns); i++) {
        turn_runs(turns[i]);
        pictures[i + 1] = picture();
    }
    for (int round = 0; round < 2; round++) {
        for (size_t i = COUNT_OF(turns); i-- > 0;) {
            assert_has(in_shell("/undo\n"), "Undid");
            assert_string_equal(picture(), pictures[i]);
        }
        for (size_t i = 1; i <= COUNT_OF(turns); i++) {
            assert_has(in_shell("/redo\n"), "Redid \"the prompt\"");
            assert_string_equal(picture(), pictures[i]);
        }
    }
    assert_has(in_shell("/redo\n/redo list\n"), "nothing to redo");
    assert_has(in_shell("/redo 1234\n"), "There is no step 1234");
    assert_has(in_shell("/redo keep force\n"), "/redo [list | ID]");
}

TEST(an_ignored_file_that_the_turn_moved_and_edited_comes_back)
{
    put(".gitignore", ".env\n");
    put(".env", CANARY);
    turn_runs("mv .env file.txt; echo more >> file.txt");
    in_shell("/undo force\n");
    assert_string_equal(get("file.txt"), "one\n");
    in_shell("/redo\n");
    assert_string_equal(get("file.txt"), CANARY "more\n");
}

TEST(a_folder_that_the_turn_made_and_ignored_is_saved_or_kept)
{
    static const char make[] = "echo modules > .gitignore; mkdir -p modules/empty; "
                               "for i in $(seq 120); do echo $i > modules/$i; done";
    turn_runs(make);
    put("modules/mine", CANARY);
    const char *after = picture();
    assert_has(in_shell("/undo force\n"), "deleted modules/\nThe later edits are saved");
    assert_false(exists("modules"));
    in_shell("/redo\n");
    assert_string_equal(picture(), after);

    on_host("rm -r modules .gitignore");
    turn_runs(fmt("%s; truncate -s 600M modules/huge", make));
    assert_has(in_shell("/undo\n"), "Not restored: modules (at over 512 MiB");
    assert_true(exists("modules/1") && !exists(".gitignore"));
}

TEST(what_undo_replaced_outlives_new_turns_and_their_pruning)
{
    AUTO(buffer) lines = {0};
    turn_runs("echo turn > file.txt");
    put("file.txt", CANARY);
    in_shell("/undo force\n");
    for (int i = 0; i < 45; i++) {
        model_calls("write_file", fmt("{'path': 'other', 'content': '%d'}", i));
        model_says("ok");
        buffer_add_text(&lines, "/clear\ngo\n");
    }
    dgc(lines.data, AUTO_MODE);
    on_host("test $(ls ~/.dgc/checkpoints/*/snapshots | wc -l) -lt 100");
    put("file.txt", "newer\n");
    assert_has(in_shell("/redo\n"), "Edited after \"the prompt\" was undone: file.txt");
    assert_has(in_shell("/redo force\n/redo list\n"), "set aside from \"the prompt\": file.txt");
    assert_string_equal(get("file.txt"), CANARY);
    in_shell("/undo\n");
    assert_string_equal(get("file.txt"), "newer\n");
}

TEST(what_keep_passes_over_is_set_aside)
{
    turn_runs("echo turn | tee file.txt other");
    put("file.txt", "later\n");
    const char *id = named_id(in_shell("/undo keep\n"));
    assert_has(in_shell("/redo list\n"), fmt("%s  set aside from \"the prompt\": file.txt", id));
    assert_has(in_shell(fmt("/redo %s\n", id)), fmt("/redo %s force", id));
    in_shell(fmt("/redo %s force\n", id));
    assert_string_equal(get("file.txt"), "one\n");
    in_shell("/undo\n");
    assert_string_equal(get("file.txt"), "later\n");
}

TEST(an_undo_that_finds_nothing_to_do_says_so)
{
    turn_runs("echo two > file.txt");
    put("file.txt", "one\n");
    const char *output = in_shell("/undo force\n");
    assert_has(output, "Nothing was changed: \"the prompt\" has nothing left to undo");
    assert_lacks(output, "Undid");
}

TEST(a_later_edit_survives_a_crash_at_any_step_of_undo)
{
    for (int step = 1;; step++) {
        on_host("git clean -fdq; git checkout -q .; rm -rf ~/.dgc/checkpoints");
        turn_runs("echo two > file.txt; echo new > new");
        put("file.txt", CANARY);
        set_variable("STEPS", put("~/steps", ""));
        set_variable("KILL_AT", fmt("%d", step));
        use_rig("crash");
        int status = dgc("/undo force\n", NO_ARGS).status;
        use_no_rig();
        in_shell("/redo\n");
        assert_string_equal(get("file.txt"), CANARY);
        assert_string_equal(get("new"), "new\n");
        if (status != -SIGKILL) {
            assert_true(step > 6);
            break;
        }
    }
}

TEST(an_applied_task_that_was_undone_comes_back)
{
    put("file.txt", "mine\n");
    run_task("echo theirs > file.txt; echo work > result");
    on_host("git checkout -q .");
    in_shell(fmt("/tasks apply %s\n/undo\n", kept_id()));
    assert_false(exists("result"));
    assert_has(in_shell("/redo\n"), "Redid \"/tasks apply");
    assert_string_equal(get("result"), "work\n");
}

TEST(redo_asks_on_the_screen_and_tells_the_model)
{
    model_runs("echo two > file.txt");
    model_says("finished");
    model_says("understood");
    pane_start("--mode auto");
    pane_enter("go");
    pane_shows("finished");
    pane_enter("/undo");
    pane_shows("Undid \"go\"");
    put("file.txt", "later\n");
    pane_enter("/redo");
    pane_shows("Redo those too; they are saved first");
    KEYS("Down", "Down", "Enter");
    pane_shows("/undo brings them back");
    assert_string_equal(get("file.txt"), "two\n");
    pane_enter("next");
    pane_shows("understood");
    assert_has(model_last_message(-1), "The user put back");
    pane_finish();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(as_many_steps_as_were_undone_come_back_exactly),
        CONFINED(an_ignored_file_that_the_turn_moved_and_edited_comes_back),
        CONFINED(a_folder_that_the_turn_made_and_ignored_is_saved_or_kept),
        CONFINED(what_undo_replaced_outlives_new_turns_and_their_pruning),
        CONFINED(what_keep_passes_over_is_set_aside),
        CONFINED(an_undo_that_finds_nothing_to_do_says_so),
        CONFINED(a_later_edit_survives_a_crash_at_any_step_of_undo),
        CONFINED(an_applied_task_that_was_undone_comes_back),
        CONFINED(redo_asks_on_the_screen_and_tells_the_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
