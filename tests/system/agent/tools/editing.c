/* The tools for several edits, patches, plans and Python. */
#include "tests/support/model.h"

#define EDITS ARGS("--mode", "acceptEdits")

TEST(several_edits_are_made_in_order_or_not_at_all)
{
    put("a.c", "int one;\r\nint two;\r\n");
    const char *result = tool_gives(EDITS, "multi_edit",
                                    "{'path': 'a.c', 'edits': [{'old_string': 'one', 'new_string': "
                                    "'first'}, {'old_string': 'int  twa;', 'new_string': ''}]}");
    assert_has(result, "nothing was changed, because of edit 2");
    assert_has(result, "The nearest match is:\n2\tint two;");
    assert_has(tool_gives(EDITS, "multi_edit", "{'path': 'a.c', 'edits': [{'old_string': 'one'}]}"),
               "item 1 of \"edits\"");
    assert_string_equal(get("a.c"), "int one;\r\nint two;\r\n");
    tool_gives(EDITS, "multi_edit",
               "{'path': 'a.c', 'edits': [{'old_string': 'int', 'new_string': 'long', "
               "'replace_all': 'true'}, {'old_string': 'long two;', 'new_string': 'a\\nb'}]}");
    assert_string_equal(get("a.c"), "long one;\r\na\r\nb\r\n");
    put("b.c", "x\nx\nx\n");
    assert_has(
        tool_gives(EDITS, "edit_file", "{'path': 'b.c', 'old_string': 'x\\nx', 'new_string': ''}"),
        "2 times");
    assert_has(
        tool_gives(EDITS, "edit_file", "{'path': 'a.c', 'old_string': 'zzz', 'new_string': ''}"),
        "nothing there is like it");
}

TEST(a_patch_changes_makes_and_removes_a_file)
{
    tool_gives(
        EDITS, "apply_patch",
        "{'path': 'd/new', 'patch': '--- /dev/null\\n+++ b/d/new\\n@@ -0,0 +1,2 @@\\n+a\\n+b\\n'}");
    assert_has(tool_gives(EDITS, "apply_patch",
                          "{'path': 'd/new', 'patch': '@@\\n-a\\n+A\\n@@\\n-c\\n+C'}"),
               "because of hunk 2");
    assert_has(tool_gives(EDITS, "apply_patch",
                          "{'path': 'd/new', 'patch': '@@\\n-a\\n+A', 'expected_sha256': '00'}"),
               "SHA-256");
    assert_has(tool_gives(EDITS, "apply_patch",
                          "{'path': 'd/new', 'patch': '--- a/e/new\\n+++ b/e/new\\n@@\\n-a\\n+A'}"),
               "the patch is for b/e/new");
    assert_string_equal(get("d/new"), "a\nb\n");
    tool_gives(EDITS, "apply_patch",
               fmt("{'path': 'd/new', 'patch': '@@\\n-a\\n+A', 'expected_sha256': '%.64s'}",
                   on_host("sha256sum d/new")));
    assert_string_equal(get("d/new"), "A\nb\n");
    assert_has(tool_gives(EDITS, "apply_patch",
                          "{'path': 'd/new', 'patch': '*** Begin Patch\\n*** Delete File: "
                          "d/new\\n*** End Patch'}"),
               "Removed");
    assert_false(exists("d/new"));
}

TEST(the_new_tools_obey_the_sandbox_and_the_rules)
{
    static const char *const calls[][2] = {
        {"multi_edit", "{'path': 'file.txt', 'edits': [{'old_string': 'onx', 'new_string': 'x'}]}"},
        {"apply_patch", "{'path': 'file.txt', 'patch': '@@\\n-onx\\n+x'}"}};
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        configure("");
        assert_has(tool_gives(EDITS, calls[i][0], calls[i][1]), "1\tone");
        assert_has(
            tool_gives(ARGS("--mode", "auto", "--sandbox", "read-only"), calls[i][0], calls[i][1]),
            "read-only");
        assert_has(model_request(-2), calls[i][0]);
        configure("'permissions': {'deny': ['Read(file.txt)']}");
        assert_has(tool_gives(EDITS, calls[i][0], calls[i][1]), "Denied: the deny rule");
    }
}

TEST(the_todo_list_is_shown_and_checked)
{
    model_calls("todo", "{'todos': [{'content': 'read', 'status': 'completed'}, {'content': 'fix', "
                        "'status': 'in_progress'}]}");
    model_says("over");
    assert_has(in_shell("go\n"), "[x] read\n[>] fix\n  [1 of 2 done]");
    assert_has(tool_gives(NO_ARGS, "todo", "{'todos': [{'content': 'a', 'status': 'soon'}]}"),
               "must be pending");
}

TEST(searches_respect_every_ignore_file)
{
    put(".gitignore", "a.x");
    put(".ignore", "b.x\n");
    put(".git/info/exclude", "c.x\n");
    put("~/.config/git/ignore", "d.x\n");
    on_host("mkdir sub; for name in a b c d e; do echo found > sub/$name.x; done");
    assert_string_equal(tool_gives(NO_ARGS, "glob", "{'pattern': '*.x'}"), "sub/e.x\n");
    assert_string_equal(tool_gives(NO_ARGS, "grep", "{'pattern': 'found', 'path': 'sub'}"),
                        "sub/e.x:1:found\n");
}

TEST(each_ignore_file_may_start_with_a_byte_order_mark)
{
    put(".gitignore", "\uFEFFa.x\n");
    put(".ignore", "\uFEFFb.x\n");
    put(".git/info/exclude", "\uFEFFc.x\n");
    put("~/.config/git/ignore", "\uFEFFd.x\n");
    on_host("touch a.x b.x c.x d.x e.x");
    assert_string_equal(tool_gives(NO_ARGS, "glob", "{'pattern': '*.x'}"), "e.x\n");
}

TEST(grep_gives_lines_in_order_whatever_the_pattern)
{
    static const char *const patterns[] = {"^b$", "\\\\Ab\\\\z", "b(?!\\\\s)", "(?i)B"};
    on_host("mkdir -p t/a; for name in a/1 a/2 a.1 b c; do printf 'a\\nb\\nc\\n' > t/$name; done; "
            "printf 'b\\r\\n' > t/d");
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        assert_string_equal(
            tool_gives(NO_ARGS, "grep", fmt("{'pattern': '%s', 'path': 't'}", patterns[i])),
            "t/a/1:2:b\nt/a/2:2:b\nt/a.1:2:b\nt/b:2:b\nt/c:2:b\nt/d:1:b\n");
}

#define PYTHON "'code_action': true, 'mode': 'auto', 'sandbox': false"

TEST(python_keeps_its_variables_until_a_reset)
{
    static const char *const steps[][2] = {
        {"{'code': 'x = 6\\nprint(1)\\nx * 7'}", "1\n42\n[done]"},
        {"{'code': 'input()'}", "EOFError"},
        {"{'code': 'while True: pass', 'timeout': 0.1}", "[timed out]"},
        {"{'code': 'x'}", "6\n[done]"},
        {"{'code': 'x', 'reset': true}", "NameError"},
        {"{'code': 'import os; os._exit(3)'}", "exit code 3; the interpreter ended"},
        {"{'code': 'import signal, time; signal.signal(2, signal.SIG_IGN); time.sleep(99)', "
         "'timeout': 0.5}",
         "variables are gone"},
        {"{'code': '2'}", "2\n[done]"},
    };
    configure(PYTHON);
    put("token.py", "raise SystemExit");
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        model_calls("python", steps[i][0]);
    model_says("over");
    assert_int_equal(dgc("", ARGS("-p", "go")).status, 0);
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        assert_has(model_last_message((int)i + 1), steps[i][1]);
}

TEST(python_is_only_there_while_the_sandbox_is_off)
{
    const char *offer = js("'name':'python'");
    configure("'mode': 'auto', 'sandbox': false");
    assert_has(tool_gives(NO_ARGS, "python", "{'code': '1'}"), "code_action");
    assert_lacks(model_request(0), offer);
    model_forget();
    configure(PYTHON);
    model_calls("python", fmt("{'code': 'import subprocess; p = subprocess.Popen(`%s`.split())'}",
                              sleeper()));
    model_says("started");
    model_calls("python", "{'code': 'open(`made`, `w`)'}");
    model_says("over");
    struct process *shell = start(dgc_argv(NO_ARGS));
    type(shell, "go\n");
    expect(shell, "started");
    await(sleeper_runs());
    type(shell, "/sandbox on\ngo\n");
    expect(shell, "over");
    on_host(sleeper_is_gone());
    assert_has(finish(shell).all, "python tool's interpreter");
    assert_has(model_request(0), offer);
    assert_has(model_last_message(2), "The python tool is denied");
    assert_has(model_last_message(3), "outside the sandbox");
    assert_false(exists("made"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(several_edits_are_made_in_order_or_not_at_all),
        CONFINED(a_patch_changes_makes_and_removes_a_file),
        CONFINED(the_new_tools_obey_the_sandbox_and_the_rules),
        CONFINED(the_todo_list_is_shown_and_checked),
        CONFINED(searches_respect_every_ignore_file),
        CONFINED(each_ignore_file_may_start_with_a_byte_order_mark),
        CONFINED(grep_gives_lines_in_order_whatever_the_pattern),
        CONFINED(python_keeps_its_variables_until_a_reset),
        CONFINED(python_is_only_there_while_the_sandbox_is_off),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
