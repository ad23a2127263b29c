/* Calls as models make them: with pipelines, odd arguments, long lines and near misses. */
#include "tests/support/model.h"

static const char *use(const char *tool, const char *arguments)
{
    return tool_gives(AUTO_MODE, tool, arguments);
}

TEST(a_reader_that_has_had_enough_is_no_failure)
{
    static const char *const modes[] = {"on", "off"};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        const char *const *options = ARGS("--mode", "auto", "--sandbox", modes[i]);
        assert_string_equal(
            tool_gives(options, "bash", "{'command': 'seq 100000 | head -1 && echo next'}"),
            "1\nnext\n[exit code 0]");
        assert_has(tool_gives(options, "bash", "{'command': 'false | cat'}"), "[exit code 1]");
    }
    assert_has(in_shell("!seq 100000 | head -1 && echo $((6 * 7))\n"), "42");
}

TEST(grep_gives_context_names_or_counts)
{
    put("a", "1\n2\nhit\nhit\n5\n6\nhit\n8\n9\n10\nhit");
    put("b", "hit\r\nend\r\n");
    assert_string_equal(use("grep", "{'pattern': 'hit', 'context': 1}"),
                        "a-2-2\na:3:hit\na:4:hit\na-5-5\na-6-6\na:7:hit\na-8-8\n--\na-10-10\n"
                        "a:11:hit\nb:1:hit\nb-2-end\n");
    assert_string_equal(use("grep", "{'pattern': 'hit', 'output_mode': 'files_with_matches'}"),
                        "a\nb\n");
    assert_string_equal(use("grep", "{'pattern': 'hit', 'output_mode': 'count', 'context': 2}"),
                        "a:4\nb:1\n");
    assert_has(use("grep", "{'pattern': 'hit', 'output_mode': 'lines'}"), "must be content,");
    assert_has(use("grep", "{'pattern': 'hit', 'context': 1e9}"), "cut to 50 lines");
}

TEST(a_long_line_is_read_in_parts_that_split_no_character)
{
    on_host("{ echo top; printf x; yes é | head -n 40000 | tr -d '\\n'; printf 'END\\r\\nz\\n'; } "
            "> long");
    assert_has(use("read_file", "{'path': 'long'}"),
               "é [... 78005 more bytes in this line; read on with offset=2 column=2000]\n3\tz");
    const char *part = use("read_file", "{'path': 'long', 'offset': 2, 'column': 2000}");
    assert_has(part, "2\téé");
    assert_has(part, "read on with offset=2 column=62000]");
    assert_string_equal(use("read_file", "{'path': 'long', 'offset': 2, 'column': 80001}"),
                        "2\téEND\n");
    assert_has(use("read_file", "{'path': 'long', 'column': 9}"), "only 3 bytes");
    assert_has(use("read_file", "{'path': 'long', 'column': 1}"), "\n3\tz");
    const char *found = use("grep", "{'pattern': 'END'}");
    assert_has(found, "long:2:[... from column 79902] é");
    assert_has(found, "éEND\n");
}

static const char *miss(const char *old)
{
    return use("edit_file", fmt("{'path': 'f', 'old_string': '%s', 'new_string': 'x'}", old));
}

TEST(a_miss_names_the_characters_that_differ)
{
    static const char text[] = "top\r\n\tsay “it’s”  \r\n\tgo\u00a0on – now\r\n\r\nend\r\n";
    put("f", text);
    const char *result = miss("\\\"it`s\\\"");
    assert_has(result, "2\t\tsay “it’s”");
    assert_has(result, "line 2 has ’ (U+2019) where you wrote ' (U+0027)");
    result = miss("”\\n    go on - now\\nend");
    assert_has(result, ":\n- line 2 has 2 spaces where you wrote nothing\n"
                       "- line 3 has 1 tab where you wrote 4 spaces\n"
                       "- line 3 has 1 of U+00A0 where you wrote 1 space\n"
                       "- line 3 has – (U+2013) where you wrote - (U+002D)\n"
                       "- line 4 has 1 line end where you wrote nothing");
    assert_has(miss("top "), "line 1 has 1 line end + 1 tab where you wrote 1 space");
    assert_lacks(miss("say something"), "differs only");
    assert_has(use("multi_edit", "{'path': 'f', 'edits': [{'old_string': '  say', "
                                 "'new_string': ''}]}"),
               "line 2 has 1 tab where you wrote 2 spaces");
    assert_has(use("apply_patch", "{'path': 'f', 'patch': '@@\\n-\\tsay “it`s”  \\n+x\\n'}"),
               "line 2 has ’ (U+2019)");
    assert_string_equal(get("f"), text);
}

TEST(an_unknown_argument_is_named_and_the_call_runs)
{
    assert_string_equal(use("bash", "{'command': 'echo ran', 'cwd': 'x', 'why': null}"),
                        "ran\n[exit code 0]\n[Ignored, as unknown to bash: \"cwd\", \"why\". Its "
                        "arguments are command, timeout, background, outside_reason.]");
    put("f", "a");
    assert_has(use("multi_edit",
                   "{'path': 'f', 'edits': [{'old_string': 'a', 'new_string': 'b', 'line': 1}]}"),
               "\"edits[].line\"");
    assert_string_equal(get("f"), "b");
    const char *result = use("read_file", "{'file_path': 'f'}");
    assert_has(result, "needs the argument \"path\"");
    assert_has(result, "\"file_path\"");
    assert_lacks(use("read_file", "{'path': 'f', 'limit': null}"), "Ignored");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(a_reader_that_has_had_enough_is_no_failure),
        CONFINED(grep_gives_context_names_or_counts),
        CONFINED(a_long_line_is_read_in_parts_that_split_no_character),
        CONFINED(a_miss_names_the_characters_that_differ),
        CONFINED(an_unknown_argument_is_named_and_the_call_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
