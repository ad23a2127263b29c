/* What models write in place of a proper edit or call. */
#include "agent/model/text_calls.h"
#include "agent/tools/patch.h"
#include "tests/support/scene.h"

static const char *patched(const char *before, const char *text)
{
    AUTO(patch) patch = {0};
    AUTO(buffer) after = {0};
    AUTO(error) error = {0};
    if (!patch_parse(&patch, text, &error) ||
        !patch_apply(&patch, before, strchr(before, '\r') ? "\r\n" : "\n", &after, &error))
        return keep(take_text(&error.message));
    return keep(buffer_take(&after));
}

TEST(a_patch_applies_as_models_write_it)
{
    static const char *const cases[][3] = {
        {"a\nb\nc\n",
         "diff --git a/f b/f\nindex 1..2 100644\n--- a/f\n+++ b/f\n@@ -90,7 +90,1 @@ x\n "
         "a\n-b\n+B\n",
         "a\nB\nc\n"},
        {"a\n\nb \n", "```diff\n@@\n a\n\n-b\n+B\n```\n", "a\n\nB\n"},
        {"a\r\nb\r\n", "@@\n a\n+x\n b", "a\r\nx\r\nb\r\n"},
        {"x\nx\nx\n", "@@ -2 +2 @@\n-x\n+y", "x\ny\nx\n"},
        {"n\nn\nh\nr\nx\nr\n", "@@ -1 +1 @@\n-h\n+H\n\n@@ -4 +4 @@\n-r\n+R\n@@ -4,0 +5 @@\n+z",
         "n\nn\nH\nr\nx\nR\nz\n"},
        {"a():\n 1\nb():\n 1\n", "*** Update File: f\n@@ b():\n- 1\n+ 2", "a():\n 1\nb():\n 2\n"},
        {"a\nb\n", "@@ -1,0 +2 @@\n+x", "a\nx\nb\n"},
        {"a", "@@\n-a\n\\ No newline at end of file\n+a\n+b\n\\ No newline at end of file", "a\nb"},
        {"a\n", "@@\n-a\n+b\r\r\n\\ No newline at end of file", "b\r"},
        {"a\r\nb\r\n", "@@\n a\n-b\n+c\n\\ No newline at end of file", "a\r\nc"},
        {"a", "@@\n a\n+b", "a\nb\n"},
        {"-- a\n", "@@\n--- a\n+++ b\n", "++ b\n"},
        {"a\nb\n", "*** Begin Patch\n*** Update File: f\n@@ anchor\n-b\n+c\n*** End Patch",
         "a\nc\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(patched(cases[i][0], cases[i][1]), cases[i][2]);
}

TEST(a_patch_that_is_unclear_is_refused)
{
    assert_has(patched("x\nx\n", "@@\n-x\n+y"), "fits in 2 places");
    assert_has(patched("a\nb\n", "@@\n-b\n@@\n-a"), "not in that order");
    assert_has(patched("a\n", "--- a/f\n+++ b/f\n@@\n-a\n--- a/g\n+++ b/g\n@@\n-a"),
               "several files");
    assert_has(patched("a\n", "@@\nno mark"), "starts with no space");
    assert_has(patched("a\nb\nc\nd\n", "@@ -1,4 +1,6 @@\n a\n-b\n-c\n+B\n"), "cut short");
    assert_has(patched("a():\n 1\nb():\n 2\n", "@@ b():\n- 1\n+ 9"), "not in the file");
    assert_has(patched("", "@@\n+a\n```\n+b\n```"), "starts with no space");
    assert_has(patched("a\n", "just words"), "no hunk");
}

/* The content that stays, and each call. */
static const char *calls_in(const char *content)
{
    AUTO(reply) reply = {0};
    AUTO(buffer) out = {0};
    AUTO_JSON json_t *tools = json_pack("[{ss}]", "name", "bash");
    buffer_add_text(&reply.content, js("%s", content));
    text_calls_take(&reply, tools);
    for (size_t i = 0; i < reply.call_count; i++)
        buffer_format(&out, "%s|%s %s", buffer_text(&reply.content), reply.calls[i].name,
                      reply.calls[i].arguments.data);
    return keep(buffer_take(&out));
}

TEST(a_call_in_the_text_counts_only_at_its_end)
{
    static const char *const calls[] = {"{'name': 'bash', 'arguments': {'a': 1}}",
                                        " {'name': 'bash', 'parameters': {'a': 1}}\n",
                                        "[TOOL_CALLS][{'name': 'bash', 'arguments': {'a': 1}}]",
                                        "<tool_call>\n{'name': 'bash', 'arguments': {'a': 1}}"};
    static const char *const others[] = {
        "",
        "{'name': 'other', 'arguments': {}}",
        "{'name': 'bash'}",
        "For example {'name': 'bash', 'arguments': {}}",
        "<tool_call>{'name': 'bash', 'arguments': {}}</tool_call> is the form.",
        "<tool_call>{'name': 'bash', 'argu",
        "<function=bash><parameter=a>1"};
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        assert_string_equal(calls_in(calls[i]), js("|bash {'a':1}"));
    assert_has(
        calls_in("use <tool_call>? <tool_call>{'name': 'bash', 'arguments': {}}</tool_call>"),
        "? |bash {}");
    assert_has(calls_in("<tool_call>{'name': 'bash', 'arguments': {'a': ''b''}}</tool_call>"),
               "|bash <tool_call>");
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_string_equal(calls_in(others[i]), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_patch_applies_as_models_write_it),
        CASE(a_patch_that_is_unclear_is_refused),
        CASE(a_call_in_the_text_counts_only_at_its_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
