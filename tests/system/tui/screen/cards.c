/* The cards of real calls, and the line that ends a turn. */
#include "tests/support/pane.h"

#define COMMANDS " · /diff to see · /undo to take back\n"

TEST(reads_fold_and_look_the_same_when_resumed)
{
    const char *folded = "● Read file.txt · Search for one · List . (Ctrl-O)\n✗ Read gone\n  └ No "
                         "such file or directory\n";
    const char *rest = "● To do\n  │ [ ] test\n  └ 0 of 1 done\n\n"
                       "● Ask Which one?\n  └ left\n\nover\n";
    model_calls("read_file", "{'path': 'file.txt'}");
    model_calls("grep", "{'pattern': 'one'}");
    model_calls("list_dir", "{}");
    model_calls("read_file", "{'path': 'gone'}");
    model_calls("todo", "{'todos': [{'content': 'test', 'status': 'pending'}]}");
    model_calls("propose_options",
                "{'questions': [{'question': 'Which one?', 'options': ['left', 'right']}]}");
    model_says("over");
    pane_start("");
    pane_enter("go");
    assert_has(pane_shows("Esc decline"), "○ Ask Which one?\n");
    KEYS("1");
    assert_has(pane_shows(rest), folded);
    assert_true(pane_pen("Read file.txt").effects & PEN_DIM);
    assert_lacks(pane_lacks("Esc stops"), "/undo");
    pane_finish();
    pane_launch("--continue");
    assert_has(pane_shows(rest), folded);
    KEYS("C-o");
    pane_shows("● Read file.txt · 1 line\n● Search for one · 1 found\n");
    pane_finish();
}

TEST(a_turn_ends_with_what_its_tools_and_commands_changed)
{
    put("old", "-a\n+b\n");
    model_calls("edit_file", "{'path': 'file.txt', 'old_string': 'one', 'new_string': 'two'}");
    model_runs("mkdir new; seq 3 > new/list; rm old; printf '\\0' > binary");
    model_says("over");
    pane_start("--mode auto");
    pane_enter("go");
    pane_shows("over\n\nChanged 4 files +4 -3" COMMANDS);

    model_runs("seq 5 > half; echo started$?; sleep 600");
    pane_enter("more");
    pane_shows("started0");
    KEYS("Escape");
    pane_shows("interrupted\n\nChanged 1 file +5 -0" COMMANDS);

    model_runs("mkdir empty");
    model_sends(400, "{}", false);
    pane_enter("again");
    pane_shows("\nChanged 1 folder" COMMANDS);

    model_runs("head -c 17000000 /dev/zero > large");
    model_says("over");
    pane_enter("large");
    pane_shows("\nChanged 1 file, not all recorded" COMMANDS);
    pane_finish();
}

TEST(a_wide_screen_without_colour_says_the_same)
{
    set_variable("NO_COLOR", "1");
    model_calls("read_file", "{'path': 'file.txt'}");
    model_calls("glob", "{'pattern': '*.txt'}");
    model_runs("echo two >> file.txt");
    model_says("over");
    pane_start("--mode auto");
    pane_resize(200, 50);
    pane_enter("go");
    pane_shows("over\n\nChanged 1 file +1 -0" COMMANDS);
    pane_shows("› go\n\n● Read file.txt · Find *.txt (Ctrl-O)\n\n"
               "● $ echo two >> file.txt\n  └ done · sandboxed");
    assert_int_equal(pane_pen("+1").foreground, PEN_DEFAULT);
    assert_true(pane_pen("Changed").effects & PEN_BOLD);
    pane_finish();
}

TEST(without_checkpoints_a_turn_promises_no_undo)
{
    configure("'checkpoints': false");
    model_says("only words");
    model_runs("touch made");
    model_says("over");
    pane_start("--mode auto");
    pane_enter("talk");
    pane_shows("only words");
    assert_lacks(pane_lacks("Esc stops"), "/undo");
    pane_enter("go");
    pane_shows("over\n\nCheckpoints are off, so /diff and /undo miss whatever this turn changed.");
    pane_finish();
}

TEST(the_start_of_a_long_transcript_comes_back_from_the_disk)
{
    AUTO(buffer) answer = {0};
    for (int i = 0; i < 300; i++)
        buffer_format(&answer, "line %d\n", i);
    model_runs("echo early$?");
    model_says(answer.data);
    pane_start("--mode auto");
    pane_enter("go");
    pane_shows("line 299");
    assert_has(on_host(fmt("ls -l /proc/%d/fd", pane_pid())), "scrollback-");
    pane_enter("!ls -lR ~/.dgc /proc/[0-9]*/fd 2>&- | grep -c 'scrollbac[k]' | sed 's/^/seen /'");
    pane_shows("seen 0\n");
    KEYS("C-Home");
    pane_shows("› go\n\n● $ echo early$?\n  │ early0\n  └ done · sandboxed");
    pane_finish();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(reads_fold_and_look_the_same_when_resumed),
        CONFINED(a_turn_ends_with_what_its_tools_and_commands_changed),
        CONFINED(a_wide_screen_without_colour_says_the_same),
        CONFINED(without_checkpoints_a_turn_promises_no_undo),
        CONFINED(the_start_of_a_long_transcript_comes_back_from_the_disk),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
