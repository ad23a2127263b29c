#include "agent/model/wires.h"
#include "tests/support/scene.h"

#define DELTA(members) "data: {'choices':[{'delta':{" members "}}]}\n\n"
#define CALL(members) DELTA("'tool_calls':[{" members "}]")
#define DONE "data: [DONE]\n\n"

/* Fed a byte at a time, so that every split is tried. */
static const char *assemble_on(const struct wire *wire, const char *stream)
{
    AUTO(reply) reply = {0};
    reply_begin(&reply, wire->format);
    reply.limit = 50;
    for (const char *byte = js("%s", stream); *byte && reply_feed(&reply, byte, 1);)
        byte++;
    if (!reply_finish(&reply))
        return fmt("error: %s", reply.error.message);
    struct buffer out = {0};
    buffer_format(&out, "%s%s", buffer_text(&reply.reasoning), buffer_text(&reply.content));
    for (size_t i = 0; i < reply.call_count; i++)
        buffer_format(&out, "%s%s", reply.calls[i].name, buffer_text(&reply.calls[i].arguments));
    buffer_add_text(&out, reply.stop == STOP_LIMIT ? " (limit)" : "");
    buffer_add_text(&out, reply.stop == STOP_FILTER ? " (filter)" : "");
    return keep(buffer_take(&out));
}

static const char *assemble(const char *stream)
{
    return assemble_on(&chat_wire, stream);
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

TEST(an_empty_stream_is_no_reply)
{
    assert_has(assemble(DELTA("'reasoning':'r'") DONE), "nothing in it");
    assert_has(assemble_on(&anthropic_wire, "data: {'type':'message_stop'}\n\n"), "error:");
    assert_has(assemble_on(&responses_wire, DONE), "error:");
}

TEST(a_routers_error_has_the_providers_cause)
{
    static const char *const causes[] = {"'cause'", "{'error':{'message':'cause'}}",
                                         "'[{\\'error\\':{\\'message\\':\\'cause\\'}}]'"};
    for (size_t i = 0; i < COUNT_OF(causes); i++)
        assert_string_equal(
            assemble(fmt("{'error':{'message':'Failed','metadata':{'provider_name':'P','raw':%s}}}",
                         causes[i])),
            "error: Failed (P): cause");
}

TEST(messages_end_as_their_stop_reason_says)
{
    static const char *const cases[][2] = {
        {"tool_use", "ab{'x':1}"},
        {"model_context_window_exceeded", "ab{'x':1} (limit)"},
        {"refusal", "ab{'x':1} (filter)"},
        {"schema_enforcement_failed",
         "error: the server stopped the reply early, with the reason schema_enforcement_failed"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(
            assemble_on(
                &anthropic_wire,
                fmt("{'content':[{'type':'text','text':'a'},{'type':'new'},{'type':'tool_use',"
                    "'name':'b','input':{'x':1}}],'stop_reason':'%s'}",
                    cases[i][0])),
            js("%s", cases[i][1]));
}

#define EVENT(type, members) "data: {'type':'response." type "'," members "}\n\n"
#define ITEM "'item':{'type':'function_call','name':'b','arguments':'{}'}"

TEST(responses_are_whole_only_if_every_call_is_and_the_limit_was_not_reached)
{
    static const char *const cases[][2] = {
        {"{'output':[{'type':'message','content':[{'text':'a'}]}]}", "a"},
        {EVENT("output_item.added", ITEM) EVENT("completed", "'response':{}"),
         "error: the reply ended before it was complete"},
        {EVENT("output_item.done", ITEM)
             EVENT("completed", "'response':{'usage':{'output_tokens':50}}"),
         "b{} (limit)"},
        {EVENT("incomplete", "'response':{'incomplete_details':{'reason':'content_filter'}}"),
         " (filter)"},
        {EVENT("failed", "'response':{}"), "error: the server ended the reply with an error"},
        {"data: {'type':'error','code':'x','message':'cause'}\n\n", "error: cause"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(assemble_on(&responses_wire, cases[i][0]), cases[i][1]);
}

static const char *address_of(const char *url, enum api_mode mode)
{
    AUTO(endpoint) endpoint = {xstrdup(url), .api_mode = mode};
    return keep(wires_url(url, wires_choose(&endpoint)->resource));
}

TEST(auto_knows_a_vendor_by_its_host_and_a_pasted_address_by_its_end)
{
    static const char *const cases[][2] = {
        {"https://API.openai.com:443/v1/", "https://API.openai.com:443/v1/responses"},
        {"https://api.anthropic.com/v1/chat/completions", "https://api.anthropic.com/v1/messages"},
        {"http://api.openai.com.test/anthropic",
         "http://api.openai.com.test/anthropic/chat/completions"},
        {"http://a.test/chat/completions/?v=1", "http://a.test/chat/completions?v=1"},
        {"http://a.test/v1/messages", "http://a.test/v1/messages"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(address_of(cases[i][0], API_AUTO), cases[i][1]);
    assert_string_equal(address_of("https://api.openai.com/v1/responses", API_CHAT_COMPLETIONS),
                        "https://api.openai.com/v1/chat/completions");
}

static const char *request_to(const struct wire *wire, const char *url, json_t *messages)
{
    AUTO_JSON json_t *owned = messages;
    AUTO(settings) settings = {0};
    AUTO(endpoint) endpoint = {.url = xstrdup(url)};
    settings_set_defaults(&settings);
    settings.effort = EFFORT_LOW;
    struct wire_request request = {&endpoint, &settings,       "system",
                                   owned,     .max_tokens = 1, .project = "/project"};
    AUTO_JSON json_t *body = wire->write(&request);
    return keep(json_to_line(body));
}

TEST(known_hosts_get_only_what_they_take)
{
    assert_has(request_to(&chat_wire, "https://openrouter.ai/api/v1", NULL),
               js("true},'reasoning':{'effort':'low'},'max_tokens'"));
    assert_has(request_to(&chat_wire, "https://api.openai.com/v1", NULL),
               js("true},'reasoning_effort':'low','prompt_cache_key':'dgc-"));
    assert_lacks(request_to(&chat_wire, "http://a.test", NULL), "prompt_cache_key");
    assert_has(request_to(&responses_wire, "http://a.test", NULL), js("'max_output_tokens':16"));
}

TEST(an_id_does_not_go_back_when_the_reasoning_before_it_cannot)
{
    const char *body = js("{'output':[{'type':'reasoning','id':'rs_1'},{'type':'message',"
                          "'id':'msg_1','phase':'commentary','content':[{'text':'a'}]}]}");
    AUTO(reply) reply = {0};
    reply_begin(&reply, responses_wire.format);
    reply.origin = json_object();
    assert_true(reply_feed(&reply, body, strlen(body)) && reply_finish(&reply));
    const char *request = request_to(&responses_wire, "http://a.test",
                                     json_pack("[o]", reply_to_message(&reply, true)));
    assert_has(request, "commentary");
    assert_lacks(request, "_1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(text_survives_comments_crlf_and_any_split),
        CASE(calls_are_told_apart_by_index_id_or_completeness),
        CASE(errors_and_cut_streams_are_failures),
        CASE(an_empty_stream_is_no_reply),
        CASE(a_routers_error_has_the_providers_cause),
        CASE(messages_end_as_their_stop_reason_says),
        CASE(responses_are_whole_only_if_every_call_is_and_the_limit_was_not_reached),
        CASE(auto_knows_a_vendor_by_its_host_and_a_pasted_address_by_its_end),
        CASE(known_hosts_get_only_what_they_take),
        CASE(an_id_does_not_go_back_when_the_reasoning_before_it_cannot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
