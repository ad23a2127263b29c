/* What real model servers do, and -p's input and output. */
#include <stdlib.h>

#include "base/text.h"
#include "tests/support/model.h"
#include "tests/support/pane.h"
#include "tests/support/web.h"

#define SOON "retry-after-ms: 1\r\n"

static struct outcome turn(void)
{
    return dgc("", ARGS("-p", "go", "--mode", "auto"));
}

static void refuses(int status, const char *headers, const char *body)
{
    model_answers(fmt("HTTP/1.1 %d X\r\n%s\r\n%s", status, headers, js("%s", body)));
}

static void streams(const char *events)
{
    model_sends(200, js("%s", events), false);
}

#define DELTA(members) "data: {'choices': [{'delta': {" members "}}]}\n\n"
#define STOP "data: {'choices': [{'delta': {}, 'finish_reason': 'stop'}]}\n\n"
#define TOUCH(file) "'function': {'name': 'bash', 'arguments': {'command': 'echo x >> " file "'}}"

TEST(calls_run_however_the_server_marks_them)
{
    static const char *const replies[] = {
        DELTA("'tool_calls': [{" TOUCH("a") "}]")
            DELTA("'tool_calls': [{'id': '', " TOUCH("b") "}]") STOP,
        DELTA("'tool_calls': [{'index': 0, 'id': '1', " TOUCH("a") "}]") ": keep-alive\n\n" DELTA(
            "'tool_calls': [{'index': 0, 'id': '2', " TOUCH("b") "}]") STOP,
        STOP DELTA("'tool_calls': [{'index': 0, 'id': '1', " TOUCH(
            "a") "}, {'index': 1, 'id': '1', " TOUCH("b") "}]") STOP,
        DELTA("'tool_calls': [{'id': '1', " TOUCH("a") "}, {'id': '1', " TOUCH(
            "a") "}, {'id': '1', " TOUCH("b") "}, {'function': {'name': 'bash', 'arguments': ''}}]")
            STOP,
        DELTA("'content': '\\ud83d', 'tool_calls': [{'function': {'name': 'list_dir'}}, {" TOUCH(
            "a") "}, {" TOUCH("b") "}]") STOP,
        DELTA("'content': 'Sure. <tool_call>{\\'name\\': \\'bash\\', \\'arguments\\': "
              "{\\'command\\': \\'echo x >> a\\'}}</tool_call>'")
            DELTA("'content': '<tool_call><function=bash><parameter=command>\\necho x >> "
                  "b\\n</parameter></function></tool_call>'") STOP,
    };
    for (size_t i = 0; i < COUNT_OF(replies); i++) {
        streams(replies[i]);
        model_says("over");
        assert_int_equal(turn().status, 0);
        assert_string_equal(on_host("cat a b; rm a b"), "x\nx\n");
        assert_lacks(model_request(-1), "<tool_call>");
        assert_lacks(model_request(-1), "may or may not");
    }
}

TEST(reasoning_and_signatures_go_back_as_they_came)
{
    streams(DELTA(
        "'reasoning_content': 'hm', 'reasoning_details': [{'type': 't', 'index': 0, 'text': 'a'}]")
                DELTA("'reasoning_details': [{'type': 't', 'index': 0, 'text': 'b', 'signature': "
                      "'s'}, {'type': 'e', 'data': 'z'}]")
                    DELTA("'tool_calls': [{'extra_content': {'google': {'thought_signature': "
                          "'g'}}, " TOUCH("a") "}]") STOP);
    model_says("over");
    turn();
    assert_has(model_request(1), js("'reasoning_content':'hm'"));
    assert_has(model_request(1), js("'reasoning_details':[{'type':'t','index':0,'text':'ab','"
                                    "signature':'s'},{'type':'e','data':'z'}]"));
    assert_has(model_request(1), js("'extra_content':{'google':{'thought_signature':'g'}}"));
}

TEST(invalid_arguments_are_neither_run_nor_replayed)
{
    assert_has(tool_gives(ARGS("--mode", "auto"), "bash", "{'command': 'touch made"),
               "one JSON object");
    assert_false(exists("made"));
    assert_has(model_request(1), js("'arguments':'{}'"));
}

TEST(binary_output_makes_a_valid_request)
{
    model_runs("printf 'a\\0b\\377\\355\\240\\200'; head -c 100000 /dev/urandom");
    model_says("over");
    assert_int_equal(turn().status, 0);
    assert_has(model_last_message(1), "a\uFFFDb\uFFFD");
}

TEST(what_may_pass_is_retried_and_no_tool_runs_twice)
{
    model_runs("echo x >> count");
    refuses(429, SOON "Retry-After: 500\r\n", "slow down");
    refuses(503, "Retry-After: 0\r\n", "");
    refuses(429, "", "[{'error': {'message': 'quota', 'details': [{'retryDelay': '0.01s'}]}}]");
    refuses(200, SOON, "data: {'error': {'code': '502', 'message': 'upstream'}}\n\n");
    refuses(200, SOON,
            "retry: 1\n\n" DELTA("'content': 'half'")
                DELTA("'tool_calls': [{" TOUCH("count") "}]"));
    refuses(200, SOON "Transfer-Encoding: chunked\r\n", "ff\r\ndata: ");
    model_says("over");
    struct outcome outcome = turn();
    assert_string_equal(outcome.out, "over\n");
    assert_has(outcome.err, "Retry 1 of 6 in 0.001 s");
    assert_has(outcome.err, "Retry 3 of 6 in 0.01 s");
    assert_string_equal(get("count"), "x\n");
    assert_string_equal(model_request(-1), model_request(1));
    model_answers("");
    model_sends(200, js(DELTA("'content': 'again'") "data: [DONE]\n\n"), true);
    assert_string_equal(turn().out, "again\n");
}

TEST(retries_end_and_some_errors_get_none)
{
    for (int i = 0; i < 7; i++)
        refuses(500, SOON, "broken");
    assert_has(turn().err, "gave up after 6 retries");
    refuses(429, SOON, "{'error': {'code': 'insufficient_quota', 'message': 'pay'}}");
    assert_has(turn().err, "pay");
    refuses(429, "Retry-After: Fri, 31 Dec 2100 00:00:00 GMT\r\n", "later");
    assert_has(turn().err, "asks to wait");
    streams("error: {'code': 400, 'message': 'bad template'}\n\n");
    assert_has(turn().err, "bad template");
    assert_int_equal(model_request_count(), 10);
}

TEST(the_wait_is_counted_down_and_can_be_interrupted)
{
    refuses(429, "Retry-After: 90\r\n", "slow down");
    pane_start("");
    pane_enter("go");
    pane_shows("Retrying in 8");
    KEYS("Escape");
    pane_shows("interrupted");
    pane_finish();
    assert_int_equal(model_request_count(), 1);
}

TEST(the_limit_is_renamed_or_dropped_when_the_server_says_so)
{
    refuses(400, "", "{'error': {'message': 'Use max_completion_tokens instead'}}");
    refuses(400, "",
            "{'object': 'error', 'message': 'maximum context length is 9 tokens (1 in the "
            "messages, 16384 in the completion)'}");
    model_says("over");
    assert_int_equal(turn().status, 0);
    assert_has(model_request(1), js("'max_completion_tokens':16384"));
    assert_lacks(model_request(1), "max_tokens");
    assert_lacks(model_request(2), "16384");
}

TEST(a_loop_of_failing_calls_is_stopped_but_not_a_cycle_with_progress)
{
    for (int i = 0; i < 5; i++) {
        model_runs("false");
        model_runs("true");
    }
    for (int i = 0; i < 4; i++)
        model_runs("echo x >> count; false");
    struct outcome outcome = turn();
    assert_int_equal(outcome.status, 1);
    assert_has(outcome.err, "same failing call");
    assert_has(model_last_message(-1), "Do something else");
    assert_string_equal(get("count"), "x\nx\nx\nx\n");
}

TEST(the_connection_is_reused)
{
    const char *bodies[] = {js(DELTA("'tool_calls': [{" TOUCH("a") "}]") STOP "data: [DONE]\n\n"),
                            js(DELTA("'content': 'over'") STOP)};
    for (size_t i = 0; i < COUNT_OF(bodies); i++)
        model_answers(
            fmt("HTTP/1.1 200 X\r\nContent-Length: %zu\r\n\r\n%s", strlen(bodies[i]), bodies[i]));
    assert_string_equal(turn().out, "over\n");
    assert_int_equal(model_connection_count(), 1);
}

TEST(a_redirect_is_not_followed_and_a_proxy_is_used)
{
    set_variable("DGC_API_KEY", CANARY);
    refuses(307, fmt("Location: %s/elsewhere\r\n", model_url()), "");
    assert_has(turn().err, "follows no redirect");
    assert_int_equal(model_request_count(), 1);
    set_variable("http_proxy", model_url());
    model_says("over");
    assert_int_equal(dgc("", ARGS("-p", "go", "--base-url", "http://model.invalid/v1")).status, 0);
    assert_has(model_headers(1), "POST http://model.invalid/v1/chat/completions");
}

TEST(the_users_certificate_authority_is_trusted)
{
    web_make_certificate();
    const char *server =
        "import http.server as h, os, ssl\n"
        "class Handler(h.BaseHTTPRequestHandler):\n"
        "    def do_POST(self):\n"
        "        self.rfile.read(int(self.headers['Content-Length']))\n"
        "        body = b'{\"choices\": [{\"message\": {\"content\": \"secure\"}}]}'\n"
        "        self.wfile.write(b'HTTP/1.0 200 X\\r\\nContent-Length: %d\\r\\n\\r\\n%s' % "
        "(len(body), body))\n"
        "os.chdir(os.environ['HOME']); tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER); "
        "tls.load_cert_chain('cert', 'key')\n"
        "s = h.HTTPServer(('127.0.0.1', 0), Handler); s.socket = tls.wrap_socket(s.socket, True)\n"
        "print(s.server_port, 'listens', flush=True); s.serve_forever()\n";
    long port = strtol(expect(start(ARGS("/usr/bin/python3", "-c", server)), "listens"), NULL, 10);
    const char *const *arguments =
        ARGS("-p", "go", "--base-url", fmt("https://127.0.0.1:%ld/v1", port));
    assert_has(dgc("", arguments).err, "certificate");
    set_variable("SSL_CERT_FILE", at("~/cert"));
    assert_string_equal(dgc("", arguments).out, "secure\n");
}

TEST(json_lines_tell_the_whole_turn)
{
    model_runs("printf '\\033[2Jé'");
    streams(DELTA("'reasoning': 'hm'") DELTA("'content': 'over'") STOP
            "data: {'choices': [], 'usage': {'prompt_tokens': 7, 'total_tokens': 10}}\n\n");
    struct outcome outcome =
        dgc("piped\n", ARGS("-p", "go", "--mode", "auto", "--output-format", "json"));
    assert_string_equal(model_last_message(0), "go\n\npiped\n");
    assert_string_equal(outcome.err, "");
    put("~/lines", outcome.out);
    assert_string_equal(
        on_host("python3 -c 'import json, sys; print(*(json.loads(l)[\"type\"] for l in "
                "sys.stdin))' < ~/lines"),
        "turn_start message_end tool_start tool_end reasoning text message_end turn_end result\n");
    assert_has(outcome.out,
               js("'id':1,'ok':true,'summary':'exit code 0','output':'\\u001B[2J\\u00E9'"));
    assert_has(outcome.out, js("'usage':{'prompt_tokens':7,'completion_tokens':3,'total_tokens':10}"
                               ",'ok':true,'text':'over'"));
    assert_lacks(outcome.out, js("'session_id':null"));
    refuses(400, "", "no");
    outcome = dgc("alone", ARGS("-p", "-", "--output-format", "json"));
    assert_string_equal(model_last_message(-1), "alone");
    assert_int_equal(outcome.status, 1);
    assert_has(outcome.out, js("'error':'the model`s server answered with status 400"));
}

TEST(piped_input_has_a_limit_and_a_prompt_is_needed)
{
    struct outcome outcome = unconfined(fmt("head -c 2100000 /dev/zero | %s -p go", dgc_path()));
    assert_int_equal(outcome.status, 2);
    assert_has(outcome.err, "2 MiB");
    assert_int_equal(dgc(" \n", ARGS("-p", "-")).status, 2);
    assert_int_equal(dgc("", ARGS("--output-format", "json")).status, 2);
    assert_int_equal(model_request_count(), 0);
}

TEST(no_call_of_a_reply_that_was_cut_short_runs)
{
    static const char *const reasons[] = {"length", "content_filter", "error"};
    for (size_t i = 0; i < COUNT_OF(reasons); i++) {
        streams(fmt(DELTA("'tool_calls': [{" TOUCH(
                        "a") "}]") "data: {'choices': [{'delta': {}, 'finish_reason': '%s'}]}\n\n",
                    reasons[i]));
        assert_int_equal(turn().status, 1);
        assert_false(exists("a"));
    }
    assert_int_equal(model_request_count(), COUNT_OF(reasons));
}

TEST(reasoning_goes_back_under_its_other_name_too)
{
    streams(DELTA("'reasoning': 'hm', 'tool_calls': [{" TOUCH("a") "}]") STOP);
    model_says("over");
    turn();
    assert_has(model_request(1), js("'reasoning':'hm'"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(calls_run_however_the_server_marks_them),
        CONFINED(reasoning_and_signatures_go_back_as_they_came),
        CONFINED(invalid_arguments_are_neither_run_nor_replayed),
        CONFINED(binary_output_makes_a_valid_request),
        CONFINED(what_may_pass_is_retried_and_no_tool_runs_twice),
        CONFINED(retries_end_and_some_errors_get_none),
        CONFINED(the_wait_is_counted_down_and_can_be_interrupted),
        CONFINED(the_limit_is_renamed_or_dropped_when_the_server_says_so),
        CONFINED(a_loop_of_failing_calls_is_stopped_but_not_a_cycle_with_progress),
        CONFINED(the_connection_is_reused),
        CONFINED(a_redirect_is_not_followed_and_a_proxy_is_used),
        CONFINED(the_users_certificate_authority_is_trusted),
        CONFINED(json_lines_tell_the_whole_turn),
        CONFINED(piped_input_has_a_limit_and_a_prompt_is_needed),
        CONFINED(no_call_of_a_reply_that_was_cut_short_runs),
        CONFINED(reasoning_goes_back_under_its_other_name_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
