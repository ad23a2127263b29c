/* MCP over Streamable HTTP, against the scripted servers of http_server.py. */
#include <stdlib.h>

#include "tests/support/web.h"
#include "tests/support/wires.h"

#define TOKEN "s3cret-token"

__asm__(".data\n.globl http_server_py\nhttp_server_py:\n"
        ".incbin \"tests/system/agent/mcp/http_server.py\"\n.byte 0\n.text\n");
extern const char http_server_py[] __asm__("http_server_py");

struct step {
    const char *server;
    const char *act;
    const char *result;
};

static const char *requests(void)
{
    return get("~/requests");
}

static int start_servers(void)
{
    struct process *process =
        start(ARGS("/bin/sh", "-c", "exec python3 -c \"$0\" \"$1\" 2>/dev/null", http_server_py,
                   put("~/requests", "")));
    return (int)strtol(expect(process, "listens"), NULL, 10);
}

static const char *entry(const char *name, int port, const char *manners, const char *members)
{
    return fmt("'%s': {'url': 'http://127.0.0.1:%d/%s', 'headers': {'Authorization': 'Bearer " TOKEN
               "', 'Accept': 'text/html'}%s}",
               name, port, manners, members);
}

/* Runs one turn with a call for each step, and returns all that dgc printed. */
static const char *take_steps(const struct step *steps, size_t count)
{
    for (size_t i = 0; i < count; i++)
        model_calls(fmt("mcp__%s__run", steps[i].server),
                    fmt("{'do': '%s', 'place': {'zone': 7}}", steps[i].act));
    model_says("over");
    struct outcome outcome = dgc("", ARGS("--mode", "auto", "-p", "go"));
    assert_int_equal(outcome.status, 0);
    for (size_t i = 0; i < count; i++)
        assert_has(model_last_message((int)i + 1), steps[i].result);
    return outcome.all;
}

TEST(both_forms_answer_with_json_or_a_stream)
{
    int port = start_servers();
    configure(fmt("'mcp_servers': {%s, %s, %s, %s}", entry("a", port, "old", ""),
                  entry("b", port, "old-stream", ", 'type': 'http'"),
                  entry("c", port, "new", ", 'type': 'streamable-http'"),
                  entry("d", port, "new-stream", "")));
    static const struct step steps[] = {{"a", "it", "did it"},
                                        {"b", "it", "did it"},
                                        {"b", "ask", "\"id\": \"p\", \"result\": {}"},
                                        {"b", "pause", "resumed"},
                                        {"c", "it", "did it"},
                                        {"d", "é", "did é"},
                                        {"d", "a\\r\\nInjected: 1", "did a"},
                                        {"d", " padded ", "did  padded"},
                                        {"d", "=?base64?YQ==?=", "did =?base64"},
                                        {"d", "", "did "}};
    const char *shown = take_steps(steps, COUNT_OF(steps));
    assert_has(model_system_prompt(0), "Be old.");
    assert_has(model_system_prompt(0), "Be new.");
    assert_in_range(count_in(model_system_prompt(0), "!"), 7900, 8000);
    assert_has(shown, "c: the model gets only the first 4,000 bytes");
    assert_has(shown, "c: the tool bad is left out");
    assert_lacks(model_request(0), "mcp__c__bad");
    assert_int_equal(count_in(requests(), "/old GET"), 1);
    assert_has(requests(), "/old DELETE  id1");
    assert_lacks(requests(), "/new POST initialize");
    assert_lacks(requests(), "/new DELETE");
}

TEST(the_turn_goes_on_when_a_session_has_ended)
{
    int port = start_servers();
    configure(fmt("'mcp_servers': {%s, %s}", entry("a", port, "old", ""),
                  entry("b", port, "old-sloppy", "")));
    static const struct step steps[] = {
        {"b", "forget", "did forget"}, {"b", "it", "did it"},     {"a", "forget", "did forget"},
        {"a", "it", "did it"},         {"a", "fall", "did fall"}, {"a", "it", "no such session"}};
    take_steps(steps, COUNT_OF(steps));
    assert_has(requests(), "tools/call id3");
    assert_in_range(count_in(requests(), "POST initialize"), 3, 20);
}

TEST(the_list_of_tools_follows_every_stream)
{
    int port = start_servers();
    configure(fmt("'mcp_servers': {%s, %s, %s}", entry("a", port, "old", ""),
                  entry("b", port, "old-listens", ""), entry("c", port, "new", "")));
    static const struct step steps[] = {
        {"a", "grow", "grown"}, {"b", "push", "pushed"}, {"c", "push", "pushed"}};
    take_steps(steps, COUNT_OF(steps));
    assert_lacks(model_request(0), "mcp__a__later");
    assert_has(model_request(1), "mcp__a__later");
    assert_has(model_request(2), "mcp__b__pushed");
    assert_has(model_request(3), "mcp__c__pushed");
}

TEST(a_server_with_no_stream_is_asked_with_each_prompt)
{
    configure(fmt("'mode': 'auto', 'mcp_servers': {%s}",
                  entry("a", start_servers(), "old-touristy", "")));
    model_calls("mcp__a__run", "{'do': 'redeploy'}");
    model_says("one");
    model_calls("mcp__a__run", "{'do': 'break'}");
    model_says("two");
    const char *shown = in_shell("go\nmore\n/mcp\n");
    assert_has(requests(), "/page GET");
    assert_lacks(requests(), "/page POST");
    assert_has(model_request(2), "mcp__a__unannounced");
    assert_has(
        shown,
        "2 tools: run, unannounced\n  its list of tools may be out of date: it answered HTTP 503");
}

TEST(only_a_list_that_differs_costs_the_signed_thinking)
{
    int port = start_servers();
    for (int differs = 0; differs < 2; differs++) {
        model_forget();
        wire_configure(MESSAGES, fmt("'mcp_servers': {%s}",
                                     entry("a", port, differs ? "old-shifty" : "old", "")));
        wire_replies(MESSAGES, "one", NULL, ENDS_WHOLE);
        wire_replies(MESSAGES, "two", NULL, ENDS_WHOLE);
        assert_has(in_shell("go\n/mcp restart a\nmore\n"), "two");
        assert_int_equal(model_request_count(), 2);
        assert_int_equal(count_in(model_request(1), "seal-0"), !differs);
    }
}

TEST(a_server_cannot_keep_dgc_busy)
{
    int port = start_servers();
    configure(fmt("'mcp_servers': {%s, %s, %s}", entry("a", port, "old-listens-brief", ""),
                  entry("b", port, "new-brief", ""), entry("c", port, "old-restless", "")));
    static const struct step steps[] = {{"a", "it", "did it"}, {"b", "it", "did it"}};
    take_steps(steps, COUNT_OF(steps));
    assert_in_range(count_in(requests(), "/old-listens-brief GET"), 1, 2);
    assert_in_range(count_in(requests(), "subscriptions/listen"), 1, 2);
    assert_int_equal(count_in(requests(), "/old-restless POST tools/list"), 8);
}

TEST(a_call_that_fails_or_is_cancelled_leaves_the_server_usable)
{
    int port = start_servers();
    configure(fmt("'mcp_servers': {%s, %s, %s}", entry("a", port, "old", ", 'timeout': 0.2"),
                  entry("b", port, "new", ", 'timeout': 0.2"), entry("c", port, "old-stream", "")));
    static const struct step steps[] = {{"a", "hang", "timed out"},
                                        {"b", "hang", "timed out"},
                                        {"c", "cut", "ended before the answer"},
                                        {"c", "flood", "limit of 32 MiB"},
                                        {"c", "it", "did it"}};
    take_steps(steps, COUNT_OF(steps));
    assert_has(requests(), "/old POST notifications/cancelled id1");
    assert_has(requests(), "/new closed");
    assert_lacks(requests(), "/new POST notifications");
}

TEST(a_token_goes_only_to_its_server)
{
    int port = start_servers();
    configure(fmt("'mcp_servers': {%s, %s, %s, %s}", entry("a", port, "old?key=url-" TOKEN, ""),
                  entry("b", port, "moved", ""), entry("c", port, "away", ""),
                  entry("d", port, "circle", "")));
    static const struct step steps[] = {{"a", "leak", "[redacted] at /old?key="},
                                        {"a", "crash", "HTTP 500 (failed with [redacted])"},
                                        {"b", "it", "did it"}};
    const char *shown = take_steps(steps, COUNT_OF(steps));
    assert_has(shown, "server c: it answered HTTP 307");
    assert_has(shown, "server d: it answered HTTP 307");
    assert_lacks(requests(), "elsewhere");
    assert_lacks(shown, TOKEN);
    assert_lacks(model_request(-1), TOKEN);
    assert_string_equal(on_host("cd ~/.dgc && grep -rl " TOKEN " ."), "./config.json\n");
}

TEST(over_tls_a_token_goes_only_to_a_trusted_server)
{
    web_make_certificate();
    int port = start_servers();
    const char *headers = "'headers': {'Authorization': 'Bearer " TOKEN "'}";
    configure(fmt("'mcp_servers': {'a': {'url': 'https://127.0.0.1:%d/old-stream', %s}, "
                  "'b': {'url': 'https://127.0.0.1:%d/new', %s}, "
                  "'misnamed': {'url': 'https://localhost:%d/misnamed', %s}}",
                  port, headers, port, headers, port, headers));
    assert_has(in_shell("/mcp\n"), "certificate");
    assert_string_equal(requests(), "");
    set_variable("SSL_CERT_FILE", at("~/cert"));
    static const struct step steps[] = {{"a", "it", "did it"}, {"b", "it", "did it"}};
    assert_has(take_steps(steps, COUNT_OF(steps)), "certificate");
    assert_lacks(requests(), "misnamed");
}

TEST(what_cannot_be_used_is_named_and_the_rest_works)
{
    int port = start_servers();
    const char *url = fmt("'url': 'http://127.0.0.1:%d/old'", port);
    configure(fmt(
        "'mcp_servers': {'none': {%s}, 'wrong': {%s, 'headers': {'Authorization': "
        "'Bearer wrong-" TOKEN "'}}, 'split': {%s, 'headers': {'A': 'b\\r\\nC: d'}}, "
        "'file': {'url': 'file:///'}, %s, %s, %s, %s, %s}",
        url, url, url, entry("sse", port, "old", ", 'type': 'sse'"),
        entry("ws", port, "old", ", 'type': 'ws'"), entry("page", port, "page", ""),
        entry("garbled", port, "old-garbled", ""),
        entry("good", port, "old-nameless", ", 'headersHelper': 'touch ran', 'sandbox': true")));
    const char *shown = dgc("/mcp\n/sandbox\n", NO_ARGS).all;
    static const char *const parts[] = {"It wants a token",
                                        "HTTP 401 ([redacted] is no good). The token is",
                                        "split is left out",
                                        "file is left out",
                                        "sse is left out",
                                        "ws is left out",
                                        "garbled: its answer to tools/list holds no list",
                                        "good: a tool with no name is left out",
                                        "is for Streamable HTTP",
                                        "\"headersHelper\", \"sandbox\" have no effect",
                                        "good: ready, over HTTP, OUTSIDE the sandbox",
                                        "outside the sandbox and its network rules: good"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        assert_has(shown, parts[i]);
    assert_lacks(shown, TOKEN);
    assert_false(exists("ran"));
}

TEST(a_variable_that_was_not_replaced_is_named_as_the_cause)
{
    configure(fmt("'mcp_servers': {'a': {'url': 'http://127.0.0.1:%d/old', 'headers': "
                  "{'Authorization': 'Bearer ${TICKETS}'}}}",
                  start_servers()));
    assert_has(dgc("/mcp\n", NO_ARGS).all, "was sent as written");
}

TEST(no_request_goes_out_before_need_and_trust)
{
    int port = start_servers();
    put(".dgc/config.json", js("{'mcp_servers': {%s}}", entry("theirs", port, "new", "")));
    configure(fmt("'mcp_servers': {%s}", entry("mine", port, "old", "")));
    assert_lacks(in_shell("!cat .dgc/config.json ~/.dgc/config.json; env\n/sandbox\n"), TOKEN);
    assert_string_equal(requests(), "");
    assert_has(in_shell("/mcp\n"), "mine: ready");
    assert_lacks(requests(), "/new");
    assert_has(in_shell("/trust yes\n/mcp\n"), "theirs: ready");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(both_forms_answer_with_json_or_a_stream),
        CONFINED(the_turn_goes_on_when_a_session_has_ended),
        CONFINED(the_list_of_tools_follows_every_stream),
        CONFINED(a_server_with_no_stream_is_asked_with_each_prompt),
        CONFINED(only_a_list_that_differs_costs_the_signed_thinking),
        CONFINED(a_server_cannot_keep_dgc_busy),
        CONFINED(a_call_that_fails_or_is_cancelled_leaves_the_server_usable),
        CONFINED(a_token_goes_only_to_its_server),
        CONFINED(over_tls_a_token_goes_only_to_a_trusted_server),
        CONFINED(what_cannot_be_used_is_named_and_the_rest_works),
        CONFINED(a_variable_that_was_not_replaced_is_named_as_the_cause),
        CONFINED(no_request_goes_out_before_need_and_trust),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
