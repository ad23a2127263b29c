/* What the full screen shows, and what it leaves of the terminal. */
#include <signal.h>
#include <string.h>

#include "tests/support/pane.h"

#define GREETING                                                                                   \
    "dgc *  ~/code/project\n/ commands · ! run a command · @ attach a file · /help keys\n"
#define RULE "────*\n"
#define BAR "sandbox on (bwrap) · net off · default · qwen3:8b · ctx *%\n"
#define AT_REST RULE "›\n" RULE BAR
#define CHOICES "y yes  a always  n no  r no, say why  Esc stop"

enum {
    RED = 1,
    GREEN = 2,
    MAGENTA = 5,
};

TEST(a_whole_turn_with_approvals)
{
    model_runs("cat file.txt ~/private/notes 2>&-");
    model_calls("edit_file", "{'path': 'file.txt', 'old_string': 'one', 'new_string': 'two'}");
    model_says("It says **two** now.");
    pane_start("");
    pane_is(GREETING AT_REST);

    pane_enter("change it");
    pane_is(GREETING
            "› change it\n"
            "○ $ cat file.txt ~/private/notes 2>&-\n"
            "  └ waiting for your answer · sandboxed\n" RULE
            "Run this command? It will run sandboxed\n"
            "  │ cat file.txt ~/private/notes 2>&-\n"
            "  Why: default mode asks before a command.\n"
            "  Always allows exactly this command, in this project.\n"
            "  Confined mode runs this, and later edits and sandboxed commands, unasked.\n" CHOICES
            "  c conf*\n" RULE BAR);

    KEYS("y");
    pane_shows("Edit file.txt?\n"
               "  │ 1 - one\n"
               "  │ 1 + two\n");
    pane_shows(CHOICES);
    assert_int_equal(pane_pen("+ two").foreground, GREEN);
    assert_int_equal(pane_pen("- one").foreground, RED);
    assert_string_equal(get("file.txt"), "one\n");

    KEYS("y");
    pane_is(GREETING "› change it\n"
                     "✗ $ cat file.txt ~/private/notes 2>&-\n"
                     "  │ one\n"

                     "  └ exit code 1 · sandboxed*\n"
                     "● Edit file.txt\n"
                     "  │ 1 - one\n"
                     "  │ 1 + two\n"
                     "It says two now.\n"
                     "Changed 1 file +1 -1 · /diff to see · /undo to take back\n" AT_REST);
    assert_string_equal(get("file.txt"), "two\n");
    pane_finish();
}

TEST(every_form_of_sandbox_changes_the_bar)
{
    static const char *const forms[][2] = {
        {"off", "\n !! SANDBOX OFF !!  · net open · default"},
        {"on", "\nsandbox on (bwrap) · net off · default"},
        {"network on", "\nsandbox on (bwrap) · net on · default"},
        {"read-only", "\nsandbox read-only (bwrap) · net on · default"},
        {"network off", "\nsandbox read-only (bwrap) · net off · default"},
    };
    pane_start("");
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        pane_enter(fmt("/sandbox %s", forms[i][0]));
        pane_shows(forms[i][1]);
    }
    pane_enter("/mode auto");
    pane_enter("/model other");
    pane_shows("· net off · auto · other · ctx 0%\n");
    model_publishes("/props", "{'default_generation_settings': {'n_ctx': 100000}}");
    model_sends(200,
                js("data: {'choices': [{'delta': {'content': 'over'}, 'finish_reason': 'stop'}], "
                   "'usage': {'prompt_tokens': 25000, 'completion_tokens': 1}}\n\n"),
                false);
    pane_enter("go");
    pane_shows("· other · ctx 25%\n");
    pane_finish();
}

TEST(an_unavailable_sandbox_is_unmistakable_without_colour)
{
    configure("'sandbox_bwrap_path': '/bin/false'");
    set_variable("NO_COLOR", "1");
    pane_start("");
    assert_lacks(pane_shows("\n !! SANDBOX UNAVAILABLE !!  · default"), "sandbox on");
    pane_enter("/sandbox off");
    pane_enter("!printf '\\033[31mred\\033[0m\\n'");
    pane_shows("done · NOT SANDBOXED");
    assert_true(pane_pen("SANDBOX OFF").effects & PEN_REVERSE);
    assert_int_equal(pane_pen("SANDBOX OFF").foreground, PEN_DEFAULT);
    assert_int_equal(pane_pen("red\n").foreground, PEN_DEFAULT);
    pane_finish();
}

TEST(markdown_and_reasoning_are_drawn_while_they_stream)
{
    model_sends(200,
                js("data: {'choices':[{'delta':{'reasoning_content':'Let me see.'}}]}\n\n"
                   "data: {'choices':[{'delta':{'content':'# Title\\n- item\\n\\n|a|bb|\\n|-|-:|\\n"
                   "|ccc|d|\\n~~~c\\n  *x* = 1;\\n~~~\\nso **far**'}}]}\n\n"),
                true);
    pane_start("");
    pane_enter("go");
    pane_is(GREETING "› go\n"
                     "Let me see.\n"
                     "Title\n"
                     "• item\n"
                     "a    bb\n"
                     "───  ──\n"
                     "ccc   d\n"
                     "    \\*x\\* = 1;\n"
                     "so far\n"
                     "─ * Writing *s · Esc stops ─*\n"
                     "›\n" RULE BAR);
    assert_true(pane_pen("Let me see.").effects & PEN_DIM);
    assert_true(pane_pen("far").effects & PEN_BOLD);
    KEYS("Escape");
    pane_shows("interrupted");
    pane_finish();
}

TEST(it_shrinks_to_40_by_10_and_back)
{
    model_says("A sentence that is too long for forty columns, and so is wrapped.");
    model_runs("seq 1\nseq 2\nseq 3\nseq 4\nseq 5\nseq 6\nseq 7\necho last");
    pane_start("");
    pane_enter("go");
    pane_shows("wrapped.");
    const char *before = pane_lacks("Esc stops");

    pane_resize(40, 10);
    pane_is("a file · /help keys\n"
            "› go\n"
            "A sentence that is too long for forty\n"
            "columns, and so is wrapped.\n" RULE "›\n"
            "sandbox on (bwrap) · net off · default\n"
            "qwen3:8b · ctx *%\n");
    pane_resize(80, 24);
    pane_shows(before);

    pane_resize(40, 10);
    pane_enter("more");
    pane_is(RULE "Run this command? It will run sandboxed\n"
                 "  │ seq 1\n  │ seq 2\n  │ seq 3\n  │ seq 4\n"
                 " ↓ MORE BELOW: rows 1-4 of *\n"
                 "y yes  a always  n no  Esc stop  c conf*\n"
                 "sandbox on (bwrap) · net off · default\n"
                 "qwen3:8b · ctx *%\n");
    KEYS("PageDown");
    pane_shows("  │ echo last\n");
    KEYS("Escape");
    pane_shows("interrupted");
    pane_finish();
}

TEST(wide_characters_take_two_columns)
{
    model_says("|名前|x|\n|-|-|\n|🎉|1|\n|ab|2|\n\n"
               "これは四十桁の画面には収まらないので折り返される文章です");
    pane_start("");
    pane_resize(40, 24);
    KEYS("日本語🎉é", "Left", "BSpace");
    pane_shows("› 日本語é\n");
    assert_string_equal(tmux(ARGS("display", "-p", "#{cursor_x}")), "8\n");
    KEYS("Enter");
    pane_shows("名前  x\n"
               "────  ─\n"
               "🎉    1\n"
               "ab    2\n"
               "\n"
               "これは四十桁の画面には収まらないので折り\n"
               "返される文章です\n");
    assert_string_equal(model_last_message(0), "日本語é");
    pane_finish();
}

TEST(control_sequences_are_shown_and_a_commands_colours_are_kept)
{
    put("odd\033[2J\xe2\x80\xae"
        "name",
        "x");
    model_calls("glob", "{'pattern': 'odd\\u001b[2J\\u202ename'}");
    model_says("a\033]2;title\007b\xe2\x80\xae"
               "c");
    pane_start("");
    pane_enter("go");
    pane_shows("Find odd^[[2J<U+202E>name · 1 found\n");
    pane_shows("a^[]2;title^Gb<U+202E>c\n");
    pane_enter("!printf '\\033]2;title\\007\\033[2J\\033[35mke%s\\033[0m\\n' pt; ls odd*");
    assert_has(pane_shows("  │ kept\n  │ odd<U+202E>name\n"), "› go");
    assert_int_equal(pane_pen("kept").foreground, MAGENTA);
    assert_lacks(tmux(ARGS("display", "-p", "#{pane_title}")), "title");
    pane_finish();
}

TEST(output_is_folded_to_its_tail_and_can_be_scrolled)
{
    model_runs("seq 1000 1099; until test -e stop; do sleep 0.02; done; rm stop");
    model_says("over");
    pane_start("--mode auto");
    pane_enter("go");
    pane_shows("  │ … 95 earlier lines (Ctrl-O)\n"
               "  │ 1095\n  │ 1096\n  │ 1097\n  │ 1098\n  │ 1099\n"
               "  └ running · sandboxed");
    put("stop", "");
    pane_shows("over");
    KEYS("C-o");
    assert_lacks(pane_shows("1090"), "1070");
    KEYS("PageUp");
    assert_has(pane_shows("1070"), "↓ more below");
    KEYS("PageDown");
    assert_lacks(pane_lacks("more below"), "1081");
    KEYS("\033[<64;5;5M");
    pane_shows("1081");
    pane_finish();
}

TEST(a_dumb_terminal_gets_line_mode)
{
    pane_open(80, 24);
    pane_enter("export TERM=dumb");
    pane_launch("");
    pane_shows("dgc>");
    pane_enter("!cat file.txt");
    pane_shows("dgc> !cat file.txt\none\ndgc>");
    assert_string_equal(tmux(ARGS("display", "-p", "#{alternate_on}")), "0\n");
    pane_finish();
}

static const char *terminal_state(void)
{
    return fmt("%s%s",
               tmux(ARGS("display", "-p", "#{alternate_on} #{mouse_any_flag} #{cursor_flag}")),
               on_host(fmt("stty -g < %s", tmux(ARGS("display", "-p", "#{pane_tty}")))));
}

/* From a script, since an interactive bash would itself mend the modes after a signal. */
TEST(the_terminal_is_restored_after_exit_sigterm_and_a_crash)
{
    static const int endings[] = {0, SIGTERM, SIGSEGV, SIGABRT};
    set_variable("ASAN_OPTIONS", "handle_segv=0:handle_abort=0");
    put_program("~/launch", "#!/bin/sh\necho $$ > ~/pid\nulimit -c 0\nexec \"$DGC\"\n");
    pane_open(80, 24);
    pane_enter("sh -c 'while echo ready $?; read l; do clear; ~/launch; done'");
    pane_shows("ready 0");
    const char *before = terminal_state();
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        KEYS("Enter");
        pane_shows("sandbox on");
        assert_string_not_equal(terminal_state(), before);
        if (endings[i])
            kill(pane_pid(), endings[i]);
        else
            KEYS("C-d");
        pane_shows(fmt("ready %d", endings[i] ? 128 + endings[i] : 0));
        assert_string_equal(terminal_state(), before);
        pane_paste("plain");
        assert_lacks(pane_shows("plain"), "200~");
    }
}

TEST(ctrl_z_gives_the_terminal_back_until_fg)
{
    pane_start("");
    KEYS("a draft", "C-z");
    pane_shows("Stopped");
    assert_string_equal(tmux(ARGS("display", "-p", "#{alternate_on}#{mouse_any_flag}")), "00\n");
    pane_enter("fg");
    pane_is(GREETING RULE "› a draft\n" RULE BAR);
    KEYS("C-z");
    pane_lacks("sandbox on");
    pane_enter("kill %1");
    await(fmt("! grep -qs '^State:.[^Z]' /proc/%d/status", pane_pid()));
}

TEST(an_approval_shows_control_sequences_harmlessly)
{
    model_calls("bash", "{'command': 'echo a\\u001b[2Jb\\u202ec'}");
    model_says("over");
    pane_start("");
    pane_enter("go");
    assert_has(pane_shows(CHOICES), "  │ echo a^[[2Jb<U+202E>c\n");
    KEYS("n");
    pane_shows("over");
    pane_finish();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(a_whole_turn_with_approvals),
        CONFINED(every_form_of_sandbox_changes_the_bar),
        CONFINED(an_unavailable_sandbox_is_unmistakable_without_colour),
        CONFINED(markdown_and_reasoning_are_drawn_while_they_stream),
        CONFINED(it_shrinks_to_40_by_10_and_back),
        CONFINED(wide_characters_take_two_columns),
        CONFINED(control_sequences_are_shown_and_a_commands_colours_are_kept),
        CONFINED(output_is_folded_to_its_tail_and_can_be_scrolled),
        CONFINED(a_dumb_terminal_gets_line_mode),
        CONFINED(the_terminal_is_restored_after_exit_sigterm_and_a_crash),
        CONFINED(ctrl_z_gives_the_terminal_back_until_fg),
        CONFINED(an_approval_shows_control_sequences_harmlessly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
