/* An edit keeps what it does not touch: other bytes, line ends and hard links. */
#include "tests/support/model.h"

/* The model calls `tool` on a file that holds `before`. Without `after`, it must stay so. */
struct edit {
    const char *before;
    const char *tool;
    const char *arguments;
    const char *result;
    const char *after;
};

static void check_edits(const struct edit *edits, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        put(fmt("%zu", i), edits[i].before);
        model_calls(edits[i].tool, fmt("{'path': '%zu', %s}", i, edits[i].arguments));
    }
    model_says("over");
    assert_int_equal(dgc("", ARGS("--mode", "acceptEdits", "-p", "go")).status, 0);
    for (size_t i = 0; i < count; i++) {
        assert_has(model_last_message((int)i + 1), edits[i].result);
        assert_string_equal(get(fmt("%zu", i)), edits[i].after ? edits[i].after : edits[i].before);
    }
}

TEST(a_file_that_is_not_utf8_is_bytes)
{
    /* The second byte of this character in Shift-JIS is a backslash. */
    static const char japanese[] = "# \x95\x5C\npath = a\\b\n";
    static const char latin[] = "caf\xE9 = 1\nn = 2\n";
    static const struct edit edits[] = {
        {latin, "read_file", "'limit': 1", "1\tcaf\\xE9 = 1\n", NULL},
        {latin, "grep", "'pattern': 'caf'", ":1:caf\\xE9 = 1", NULL},
        {latin, "edit_file", "'old_string': ' = 1', 'new_string': ' = 3'", "Changed",
         "caf\xE9 = 3\nn = 2\n"},
        {latin, "apply_patch", "'patch': '@@\\n-n = 2\\n+n = 3'", "Changed",
         "caf\xE9 = 1\nn = 3\n"},
        {latin, "edit_file", "'old_string': '2', 'new_string': 'é'", "only ASCII", NULL},
        {latin, "edit_file", "'old_string': 'café', 'new_string': 'x'", "only ASCII", NULL},
        {latin, "apply_patch", "'patch': '@@\\n-n = 2\\n+é'", "only ASCII", NULL},
        {latin, "write_file", "'content': 'café'", "only ASCII", NULL},
        {latin, "write_file", "'content': 'caf\\\\xE9 = 2'", "stands for a byte", NULL},
        {latin, "write_file", "'content': 'plain'", "Changed", "plain"},
        {latin, "edit_file", "'old_string': 'caf\\\\xE9', 'new_string': 'x'", "cannot be matched",
         NULL},
        {japanese, "edit_file", "'old_string': '\\\\', 'new_string': '/', 'replace_all': true",
         "line 1 could start inside a longer character", NULL},
        {japanese, "edit_file", "'old_string': 'a\\\\', 'new_string': 'a/'", "Changed",
         "# \x95\x5C\npath = a/b\n"},
        {"éa", "edit_file", "'old_string': 'a', 'new_string': 'ü'", "Changed", "éü"},
        {"\uFEFFa\xFF", "edit_file", "'old_string': 'a', 'new_string': 'ü'", "Changed",
         "\uFEFFü\xFF"},
    };
    check_edits(edits, COUNT_OF(edits));
}

TEST(each_line_keeps_its_own_end)
{
    static const char mixed[] = "a\r\nb\nc\r\nd\ne\nf\r\n";
    static const struct edit edits[] = {
        {mixed, "edit_file", "'old_string': 'a\\nb\\nc\\nd\\ne', 'new_string': 'a\\nb\\nC\\nd\\ne'",
         "Changed", "a\r\nb\nC\r\nd\ne\nf\r\n"},
        {mixed, "edit_file",
         "'old_string': 'a\\nb\\nc\\nd\\ne\\nf', 'new_string': 'b\\nc\\nx\\nd\\nf'", "Changed",
         "b\nc\r\nx\r\nd\nf\r\n"},
        {mixed, "edit_file", "'old_string': '\\nb\\nc', 'new_string': ''", "Changed",
         "a\r\nd\ne\nf\r\n"},
        {mixed, "write_file", "'content': '0\\na\\nb\\nc\\ne\\nf\\n'", "Changed",
         "0\r\na\r\nb\nc\r\ne\nf\r\n"},
        {mixed, "apply_patch", "'patch': '@@\\n b\\n-c\\n-d\\n+C\\n+D\\n e'", "Changed",
         "a\r\nb\nC\r\nD\ne\nf\r\n"},
        {"a\rb\r", "edit_file", "'old_string': 'b', 'new_string': 'c'", "Changed", "a\rc\r"},
    };
    check_edits(edits, COUNT_OF(edits));
}

TEST(only_hard_links_that_are_ordinary_files_of_the_project_change_too)
{
    configure("'sandbox_hide': ['hidden'], 'permissions': {'deny': ['Edit(denied)'], 'ask': "
              "['Edit(asked)']}");
    const char *others = "hidden denied asked .git/twin ~/outside";
    on_host(fmt("echo one > a; mkdir sub; for name in sub/twin %s; do ln a $name; done", others));
    const char *result = tool_gives(AUTO_MODE, "write_file", "{'path': 'a', 'content': 'two'}");
    assert_has(result, "and its hard link sub/twin; the old content stays in 5 of its hard links");
    assert_string_equal(on_host("test a -ef sub/twin; cat a"), "two");
    assert_string_equal(on_host(fmt("cat %s", others)), "one\none\none\none\none\n");
}

TEST(a_hard_link_needs_the_permission_of_an_edit)
{
    on_host("echo one > a; ln a b; echo one > c; ln c d");
    configure("'permissions': {'allow': ['Edit(a)']}");
    tool_gives(NO_ARGS, "write_file", "{'path': 'a', 'content': 'two'}");
    assert_string_equal(on_host("cat a b"), "twoone\n");
    model_calls("write_file", "{'path': 'c', 'content': 'two'}");
    model_says("over");
    struct process *shell = start_on_terminal(dgc_argv(ARGS("--classic")));
    expect(shell, "dgc> ");
    type(shell, "go\n");
    expect(shell, "Also changes its hard link d");
    expect(shell, "[N]o: ");
    assert_string_equal(get("d"), "one\n");
    type(shell, "y\n");
    expect(shell, "over");
    assert_string_equal(get("d"), "two");
}

TEST(undo_takes_an_edit_back_in_each_name)
{
    on_host("echo one > a; ln a b");
    model_calls("write_file", "{'path': 'a', 'content': 'two'}");
    model_says("over");
    assert_has(in_shell("/mode auto\ngo\n/undo\n"), "its hard link b");
    assert_string_equal(on_host("cat a b"), "one\none\n");
}

TEST(an_instruction_file_that_cannot_be_used_is_named)
{
    on_host("printf 'Tabs.\\0' > AGENTS.md; ln -s gone DGC.md; mkdir sub; ln -s DGC.md sub/DGC.md; "
            "printf 'caf\\351' > sub/AGENTS.md");
    scene.directory = at("sub");
    model_says("over");
    const char *said = dgc("", ARGS("-p", "go")).err;
    assert_has(said, "AGENTS.md is not read: it is not a text file, since it holds a NUL");
    assert_has(said, "DGC.md is not read: it is a link to a file that does not exist");
    assert_has(said, "sub/DGC.md is not read");
    assert_has(said, "sub/AGENTS.md is not UTF-8");
    assert_has(model_system_prompt(0), "caf\\xE9");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(a_file_that_is_not_utf8_is_bytes),
        CONFINED(each_line_keeps_its_own_end),
        CONFINED(only_hard_links_that_are_ordinary_files_of_the_project_change_too),
        CONFINED(a_hard_link_needs_the_permission_of_an_edit),
        CONFINED(undo_takes_an_edit_back_in_each_name),
        CONFINED(an_instruction_file_that_cannot_be_used_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
