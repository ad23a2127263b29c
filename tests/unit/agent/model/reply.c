#include "agent/model/chat_reply.h"
#include "tests/support/scene.h"

#define DELTA(members) "data: {'choices':[{'delta':{" members "}}]}\n\n"
#define CALL(members) DELTA("'tool_calls':[{" members "}]")
#define DONE "data: [DONE]\n\n"

/* Fed a byte at a time, so that every split is tried. */
static const char *assemble(const char *stream)
{
    AUTO(reply) reply = {0};
    reply_begin(&reply, &chat_reply_format);
    for (const char *byte = js("%s", stream); *byte && reply_feed(&reply, byte, 1);)
        byte++;
    if (!reply_finish(&reply))
        return fmt("error: %s", reply.error.message);
    struct buffer out = {0};
    buffer_format(&out, "%s%s", buffer_text(&reply.reasoning), buffer_text(&reply.content));
    for (size_t i = 0; i < reply.call_count; i++)
        buffer_format(&out, "%s%s", reply.calls[i].name, buffer_text(&reply.calls[i].arguments));
    return keep(buffer_take(&out));
}

TEST(text_survives_comments_crlf_and_any_split)
{
    assert_string_equal(
        assemble(": hello\r\n\r\n" DELTA("'reasoning':'r '") DELTA("'content':'é😀'") DONE), "r é😀");
    assert_string_equal(
        assemble("data:{'choices':[{'delta':{'content':'a'},\ndata:'finish_reason':'stop'}]}"),
        "a");
    assert_string_equal(assemble("{\n'choices':[{'message':{'content':'whole'}}]}"), "whole");
}

TEST(calls_are_told_apart_by_index_id_or_completeness)
{
    assert_string_equal(
        assemble(CALL("'index':0,'id':'1','function':{'name':'a','arguments':'{'}")
                     CALL("'index':1,'id':'2','function':{'name':'b','arguments':'{}'}")
                         CALL("'index':0,'function':{'name':'','arguments':'}'}") DONE),
        "a{}b{}");
    assert_string_equal(
        assemble(CALL("'index':0,'id':'1','function':{'name':'a','arguments':'{}'}")
                     CALL("'index':0,'id':'2','function':{'name':'b','arguments':{'x':1}}") DONE),
        js("a{}b{'x':1}"));
    assert_string_equal(assemble(CALL("'id':'','function':{'name':'a','arguments':'{}'}")
                                     CALL("'function':{'name':'a','arguments':'{}'}") DONE),
                        "a{}a{}");
}

TEST(errors_and_cut_streams_are_failures)
{
    assert_has(assemble(DELTA("'content':'a'")), "ended before it was complete");
    assert_has(assemble("data: {'choices':[{'del"), "cut short");
    assert_has(assemble("data: {'error':{'message':'overloaded'}}\n\n" DONE), "error: overloaded");
    assert_has(assemble("error: no slot\n\n"), "error: no slot");
    assert_has(assemble("[{'error':{'message':'quota'}}]"), "error: quota");
    assert_has(assemble("<html>proxy</html>"), "error: <html>proxy");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(text_survives_comments_crlf_and_any_split),
        CASE(calls_are_told_apart_by_index_id_or_completeness),
        CASE(errors_and_cut_streams_are_failures),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
