/* Messages and Responses, moving between wires, and what is done when a model refuses something. */
#include "tests/support/wires.h"
#include "base/text.h"
#include "config/connection.h"
#include "tests/support/pane.h"

#define EACH_WIRE(wire) for (enum scripted_wire wire = MESSAGES; (wire) <= RESPONSES; (wire)++)
#define sent(index, text) assert_has(model_request(index), js("%s", text))
#define withheld(index, text) assert_lacks(model_request(index), js("%s", text))

static void says(enum scripted_wire wire, const char *text)
{
    wire_replies(wire, text, NULL, ENDS_WHOLE);
}

static void runs(enum scripted_wire wire, const char *command)
{
    wire_replies(wire, NULL, command, ENDS_WHOLE);
}

static void refuses(int status, const char *message)
{
    model_sends(status, js("{'error': {'message': '%s'}}", message), false);
}

/* Asserts that the turn ends in the answer "over", and returns its notices. */
static const char *turn(const char *const *arguments)
{
    struct outcome outcome = dgc("", arguments);
    assert_has(outcome.all, "over\n");
    assert_int_equal(outcome.status, 0);
    return outcome.err;
}

static const char *saved_file(void)
{
    return keep(text_trimmed(on_host("ls ~/.dgc/conversations/*/*.jsonl")));
}

static void start_from(const char *records)
{
    if (!exists("~/.dgc/conversations")) {
        configure("");
        model_says("over");
        turn(ARGS("-p", "go"));
    }
    put(saved_file(), records);
}

TEST(a_turn_sends_the_reasoning_back_and_counts_cached_tokens)
{
    set_variable("DGC_API_KEY", CANARY);
    EACH_WIRE(wire)
    {
        model_forget();
        wire_configure(wire, "'max_tokens': 0");
        wire_replies(wire, "First this.", "echo é $((1+1))", ENDS_WHOLE);
        wire_replies(wire, "\n", "false", ENDS_WHOLE);
        says(wire, "over");
        struct outcome outcome = dgc("", ARGS("-p", "go", "--output-format", "json"));
        assert_has(outcome.out,
                   js("'usage':{'prompt_tokens':300,'completion_tokens':60,"
                      "'total_tokens':360,'cached_tokens':180},'ok':true,'text':'over'"));
        assert_has(outcome.out, js("'type':'reasoning'"));
        assert_has(model_headers(0), wire == MESSAGES ? "x-api-key: " CANARY : "Bearer " CANARY);
        sent(2, "seal-0");
        sent(2, "seal-1");
        sent(2, "First this.");
        sent(2, "é 2");
        sent(2, wire == MESSAGES ? "'is_error':true" : "'phase':'final_answer'");
    }
}

TEST(the_cache_is_asked_for_unless_that_is_turned_off)
{
    const char *mark = js(",'cache_control':{'type':'ephemeral'}");
    wire_configure(MESSAGES, "");
    runs(MESSAGES, "echo one");
    runs(MESSAGES, "echo two");
    says(MESSAGES, "over");
    turn(ARGS("-p", "go"));
    assert_int_equal(count_in(model_request(2), mark), 3);
    sent(2, fmt("one\\n[exit code 0]'}]%s", mark));
    sent(2, fmt("two\\n[exit code 0]'}]%s", mark));
    wire_configure(RESPONSES, "");
    says(RESPONSES, "over");
    turn(ARGS("-p", "go"));
    sent(-1, "'prompt_cache_key':'dgc-");
    configure("'prompt_cache_key': 'mine', 'provider_state': 'server'");
    model_says("over");
    assert_has(turn(ARGS("-p", "go")), "counts as stateless");
    sent(-1, "'prompt_cache_key':'mine'");
    EACH_WIRE(wire)
    {
        wire_configure(wire, "'prompt_cache': false");
        says(wire, "over");
        turn(ARGS("-p", "go"));
        withheld(-1, wire == MESSAGES ? "cache_control" : "prompt_cache_key");
    }
}

TEST(no_call_runs_from_a_reply_that_is_not_whole)
{
    EACH_WIRE(wire)
    {
        wire_configure(wire, "");
        wire_replies(wire, NULL, "echo overloaded >> log", ENDS_OVERLOADED);
        wire_replies(wire, NULL, "echo cut >> log", ENDS_CUT_OFF);
        model_answers("HTTP/1.1 200 X\r\nretry-after-ms: 1\r\n\r\ndata: [DONE]\n\n");
        runs(wire, "echo whole >> log");
        wire_replies(wire, "Half", "echo limit >> log", ENDS_AT_LIMIT);
        struct outcome outcome = dgc("", ARGS("-p", "go"));
        assert_int_equal(outcome.status, 1);
        assert_has(outcome.err, "reached max_tokens");
        assert_string_equal(on_host("cat log; rm log"), "whole\n");
        says(wire, "over");
        turn(ARGS("-c", "-p", "go on"));
        sent(-1, "Half");
    }
}

TEST(an_empty_reply_after_results_is_no_answer)
{
    EACH_WIRE(wire)
    {
        wire_configure(wire, "");
        runs(wire, "true");
        says(wire, NULL);
        runs(wire, "true");
        says(wire, "\n\n");
        says(wire, "over");
        assert_has(turn(ARGS("-p", "go")), "dgc asks for an answer");
        assert_int_equal(count_in(model_request(-1), "not answered yet"), 2);
        runs(wire, "true");
        says(wire, NULL);
        says(wire, NULL);
        struct outcome outcome = dgc("", ARGS("-p", "go"));
        assert_int_equal(outcome.status, 1);
        assert_has(outcome.err, "dgc: the model's reply was empty");
        says(wire, "over");
        turn(ARGS("-c", "-p", "again"));
        sent(-1, "exit code 0");
    }
}

TEST(a_paused_reply_is_sent_back_but_not_for_ever)
{
    wire_configure(MESSAGES, "");
    wire_replies(MESSAGES, NULL, NULL, ENDS_PAUSED);
    wire_replies(MESSAGES, "So far", NULL, ENDS_PAUSED);
    wire_replies(MESSAGES, NULL, "echo ran >> log", ENDS_PAUSED);
    says(MESSAGES, "over");
    turn(ARGS("-p", "go"));
    sent(2, "'signature':'seal-1'},{'type':'text','text':'So far'}");
    assert_string_equal(get("log"), "ran\n");
    for (int i = 0; i < 9; i++)
        wire_replies(MESSAGES, "More", NULL, ENDS_PAUSED);
    struct outcome outcome = dgc("", ARGS("-p", "go"));
    assert_int_equal(outcome.status, 1);
    assert_has(outcome.err, "paused the reply again and again");
}

TEST(an_interrupted_reply_goes_back_as_its_text_alone)
{
    wire_configure(MESSAGES, "");
    model_sends(
        200,
        js("data: {'type':'content_block_start','index':0,'content_block':{'type':'thinking',"
           "'thinking':'hm','signature':'half'}}\n\n"
           "data: {'type':'content_block_start','index':1,'content_block':{'type':'text',"
           "'text':'Begun'}}\n\n"),
        true);
    says(MESSAGES, "finished");
    pane_start("");
    pane_enter("go");
    pane_shows("Begun");
    KEYS("Escape");
    pane_shows("interrupted");
    pane_enter("again");
    pane_shows("finished");
    pane_finish();
    sent(1, "Begun");
}

TEST(a_conversation_moves_and_its_reasoning_stays_with_the_model_that_gave_it)
{
    wire_configure(MESSAGES, "");
    runs(MESSAGES, "echo result $((1+1))");
    says(MESSAGES, "first answer");
    says(RESPONSES, "second answer");
    model_says("third answer");
    says(MESSAGES, "fourth answer");
    says(MESSAGES, "over");
    const char *output =
        in_shell("/model a\nfirst prompt\n/model a responses\n2\n/model a auto\n3\n"
                 "/model b anthropic\n4\n/model a\n5\n/model a nonsense\n");
    assert_has(output, "(API: responses)");
    assert_has(output, "/model [NAME [auto");
    assert_has(get("~/.dgc/config.json"), js("'api_mode': 'anthropic'"));
    for (int i = 2; i <= 4; i++) {
        sent(i, "first prompt");
        sent(i, "result 2");
        sent(i, "first answer");
        withheld(i, "seal-");
        withheld(i, "hm, é");
    }
    sent(5, "seal-1");
    assert_int_equal(count_in(model_request(5), "seal-"), 2);
    assert_has(output, "over");
}

TEST(signed_thinking_is_left_out_once_what_came_before_it_has_changed)
{
    wire_configure(MESSAGES, "");
    says(MESSAGES, "over");
    says(MESSAGES, "over");
    turn(ARGS("-p", "go"));
    turn(ARGS("-c", "-p", "go"));
    sent(-1, "seal-0");
    on_host(fmt("sed -i 's/\"content\":\"go\"/\"content\":\"other\"/' '%s'", saved_file()));
    runs(MESSAGES, "true");
    says(MESSAGES, "over");
    turn(ARGS("-c", "-p", "go"));
    assert_int_equal(count_in(model_request(-1), "seal-"), 1);
    sent(-1, "seal-2");
}

TEST(reasoning_that_is_refused_is_left_out_for_good)
{
    EACH_WIRE(wire)
    {
        model_forget();
        wire_configure(wire, "");
        runs(wire, "true");
        refuses(400, wire == MESSAGES ? "Invalid signature in thinking block"
                                      : "The encrypted content is not valid");
        says(wire, "over");
        assert_has(turn(ARGS("-p", "go")), "without the reasoning of earlier replies");
        says(wire, "over");
        turn(ARGS("-c", "-p", "go"));
        withheld(-1, "seal-0");
        sent(-1, "seal-2");
    }
}

TEST(the_effort_reaches_each_wire)
{
    static const char *const cases[][3] = {
        {"anthropic", "xhigh", "'display':'summarized'},'output_config':{'effort':'xhigh'}"},
        {"anthropic", "off", "'thinking':{'type':'disabled'}"},
        {"responses", "low", "'reasoning':{'effort':'low','summary':'auto'}"},
        {"responses", "none", "'reasoning':{'effort':'none'}"},
        {"auto", "HIGH",
         "'reasoning_effort':'high','chat_template_kwargs':{'enable_thinking':true"},
        {"auto", "off",
         "'reasoning_effort':'none','chat_template_kwargs':{'enable_thinking':false}"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        configure(fmt("'api_mode': '%s'", cases[i][0]));
        dgc("", ARGS("-p", "go", "--think", cases[i][1]));
        sent(-1, cases[i][2]);
    }
    assert_int_equal(dgc("", ARGS("-p", "go", "--think", "hard")).status, 2);
    configure("'thinking': 'hard'");
    assert_has(dgc("", ARGS("-p", "go")).err, "counts as default");
    withheld(-1, "effort");
    const char *output = in_shell("/effort\n/think medium\n/effort hard\n");
    assert_has(output, "Effort: default (the model decides)\nEffort: medium\n");
    assert_has(get("~/.dgc/config.json"), js("'thinking': 'medium'"));
}

TEST(what_a_model_refuses_is_dropped_with_one_notice_and_for_that_model_alone)
{
    wire_configure(RESPONSES, "'thinking': 'xhigh', 'temperature': 0.5, 'top_p': 0.25");
    refuses(400, "Unsupported parameter: temperature");
    refuses(400, "Unsupported value for reasoning.effort");
    for (int i = 0; i < 4; i++)
        says(RESPONSES, "over");
    const char *output = in_shell("1\n2\n/effort low\n3\n/model other\n4\n");
    assert_int_equal(count_in(output, "Going on without"), 2);
    withheld(3, "temperature");
    withheld(3, "xhigh");
    sent(3, "'top_p':0.25");
    sent(4, "'effort':'low'");
    sent(5, "'temperature':0.5");

    refuses(400, "deep-thinking does not exist");
    size_t before = model_request_count();
    assert_int_equal(dgc("", ARGS("-p", "go", "--model", "deep-thinking")).status, 1);
    assert_int_equal(model_request_count(), before + 1);
}

TEST(a_refusal_is_known_without_the_name_of_the_parameter)
{
    wire_configure(RESPONSES, "'thinking': 'low'");
    model_sends(400, "{\"error\": {\"message\": \"Unsupported value: 'low'\"}}", false);
    says(RESPONSES, "over");
    assert_has(turn(ARGS("-p", "go")), "without the level of effort");
    withheld(-1, "effort");
    start_from(js("{'format':'dgc-conversation','version':2}\n"
                  "{'type':'message','message':{'role':'user','content':'look','images':[{"
                  "'media_type':'image/png','data':'OLD0'}]}}\n"));
    refuses(415, "This model only supports text input.");
    says(RESPONSES, "over");
    assert_has(turn(ARGS("-c", "-p", "go")), "without images");
    withheld(-1, "OLD0");
}

TEST(an_older_claude_gets_a_budget_and_a_limit_that_it_takes)
{
    wire_configure(MESSAGES, "'thinking': 'high', 'max_tokens': 100000");
    refuses(400, "adaptive thinking is not supported on this model");
    refuses(400, "max_tokens: 100000 > 8192");
    refuses(400, "max_tokens: 32000 > 8192");
    refuses(400, "this model does not support thinking");
    says(MESSAGES, "over");
    turn(ARGS("-p", "go"));
    sent(1, "'thinking':{'type':'enabled','budget_tokens':16384}");
    sent(3, "'max_tokens':8192,'thinking':{'type':'enabled','budget_tokens':6144}");
    withheld(4, "'thinking':");
}

TEST(images_are_sent_on_every_wire_or_replaced_by_a_sentence)
{
    const char *records =
        js("{'format':'dgc-conversation','version':2}\n"
           "{'type':'message','message':{'role':'user','content':'look','images':[{'media_type':"
           "'image/png','data':'OLD0'}]}}\n"
           "{'type':'message','message':{'role':'assistant','content':'','calls':[{'id':'a','name':"
           "'x.y','arguments':'{}'},{'id':'b','name':'bash','arguments':'{}'}]}}\n"
           "{'type':'message','message':{'role':'tool','content':'','call_id':'a','images':[{"
           "'media_type':'image/gif','data':'NEW0'}]}}\n"
           "{'type':'message','message':{'role':'tool','content':'','call_id':'b'}}\n");
    start_from(records);
    refuses(400, "image dimensions exceed the maximum");
    refuses(500, "image input is not supported");
    model_says("over");
    assert_has(turn(ARGS("-c", "-p", "go")), "without images");
    sent(-3, "'tool_call_id':'b'},{'role':'user','content':[{'type':'text'");
    sent(-3, "'image_url':{'url':'data:image/gif;base64,NEW0'}");
    sent(-2, "OLD0");
    withheld(-2, "NEW0");
    sent(-1, "look\\n[An image is left out here, because this model takes none.]");
    withheld(-1, "OLD0");
    EACH_WIRE(wire)
    {
        wire_configure(wire, "");
        says(wire, "over");
        turn(ARGS("-c", "-p", "go"));
        sent(-1, "OLD0");
        sent(-1, wire == MESSAGES
                     ? "'type':'base64','media_type':'image/gif','data':'NEW0'"
                     : "'type':'input_image','image_url':'data:image/gif;base64,NEW0'");
    }
}

TEST(an_empty_reasoning_content_goes_back_and_is_added_where_it_is_demanded)
{
    configure("");
    model_sends(200,
                js("data: {'choices':[{'delta':{'reasoning_content':'','content':'over'},"
                   "'finish_reason':'stop'}]}\n\n"),
                false);
    model_says("over");
    model_says("over");
    refuses(400, "Missing reasoning_content field in the assistant message");
    model_says("over");
    in_shell("1\n2\n/model other\n3\n4\n");
    sent(1, "'reasoning_content':''");
    withheld(2, "reasoning_content");
    assert_int_equal(count_in(model_request(4), js("'reasoning_content':''")), 3);
}

static enum api_mode mode_of_sub_agents(const char *members)
{
    AUTO(config) config = {0};
    wire_configure(MESSAGES, members);
    assert_true(config_load(&config, strings_vector(&scene.environment), scene.project,
                            &(struct config_flags){0}, NULL));
    AUTO(endpoint) endpoint = connection_for_subagents(&config);
    return endpoint.api_mode;
}

TEST(a_saved_mode_holds_for_its_own_address_and_its_sub_agents)
{
    wire_configure(RESPONSES, "");
    dgc("", ARGS("-p", "go", "--base-url", fmt("%s/", model_url())));
    assert_has(model_headers(-1), "POST /v1/responses ");
    configure("'api_mode': 'grpc'");
    assert_has(dgc("", ARGS("-p", "go")).err, "counts as chat_completions");
    assert_has(model_headers(-1), "POST /v1/chat/completions ");

    assert_int_equal(mode_of_sub_agents(""), API_ANTHROPIC);
    assert_int_equal(mode_of_sub_agents("'subagent_base_url': 'http://other.test'"), API_UNSET);
    assert_int_equal(mode_of_sub_agents("'subagent_api_mode': 'Responses'"), API_RESPONSES);
}

TEST(a_chosen_mode_follows_to_another_address_that_serves_it)
{
    const char *other = fmt("%s/other", model_url());
    wire_configure(RESPONSES, "");
    says(RESPONSES, "over");
    turn(ARGS("-p", "go", "--base-url", other));
    assert_has(model_headers(-1), "POST /v1/other/responses ");

    refuses(404, "no such path");
    model_runs("true");
    model_says("over");
    const char *notices = turn(ARGS("-p", "go", "--base-url", other));
    assert_int_equal(count_in(notices, "without the saved api_mode"), 1);
    assert_has(model_headers(-1), "POST /v1/other/chat/completions ");
    refuses(404, "no such path");
    assert_int_equal(dgc("", ARGS("-p", "go")).status, 1);
    assert_has(model_headers(-1), "POST /v1/responses ");

    put("~/.dgc/config.json",
        js("{'base_url': 'https://api.anthropic.com/v1', 'api_mode': 'anthropic'}"));
    model_says("over");
    turn(ARGS("-p", "go", "--base-url", other));
    assert_has(model_headers(-1), "POST /v1/other/chat/completions ");
}

TEST(connect_reads_every_page_of_models_and_saves_the_wire)
{
    model_sends(200, js("{'data': [{'id': 'b/1'}], 'has_more': true, 'last_id': 'b/1'}"), false);
    model_sends(200, js("{'data': [{'id': 'c'}], 'has_more': true}"), false);
    model_sends(200, js("{'data': [{'id': 'a'}], 'has_more': false, 'last_id': 'a'}"), false);
    pane_start("");
    pane_enter("/connect anthropic");
    pane_shows("api.anthropic.com/v1");
    KEYS("C-u", model_url(), "Enter");
    pane_shows("Its key, unseen");
    pane_enter(CANARY);
    pane_shows("▸ a\n  b/1\n");
    KEYS("Enter");
    pane_shows("Connected to a");
    pane_finish();
    assert_has(model_headers(1), "GET /v1/models?after_id=b%2F1 ");
    assert_has(model_headers(2), "GET /v1/models?after_id=c ");
    assert_has(model_headers(1), "anthropic-version");
    assert_has(get("~/.dgc/config.json"), js("'api_mode': 'anthropic'"));
}

TEST(a_reply_that_the_server_gave_up_is_retried_and_one_in_parts_is_read)
{
    const char *head = "HTTP/1.1 200 X\r\nretry-after-ms: 1\r\n\r\ndata: ";
    configure("'mode': 'auto'");
    model_answers(js("%s{'choices':[{'delta':{'tool_calls':[{'function':{'name':'bash','arguments':"
                     "{'command':'touch ran'}}}]},'finish_reason':'insufficient_system_resource'}]}"
                     "\n\ndata: [DONE]\n\n",
                     head));
    model_answers(js("%s{'error':{'code':'slow_down','message':'Busy.'}}\n\n", head));
    model_answers(js("%s{'choices':[{'delta':{'content':[{'type':'thinking','thinking':[{'text':"
                     "'hm'}]},{'type':'text','text':'over'}]},'finish_reason':'stop'}]}\n\n",
                     head));
    struct outcome outcome = dgc("", ARGS("-p", "go"));
    assert_string_equal(outcome.out, "over\n");
    assert_has(outcome.err, "Retry 2 of 6");
    assert_false(exists("ran"));
}

TEST(the_server_decides_whether_to_retry)
{
    model_answers("HTTP/1.1 400 X\r\nx-should-retry: true\r\nretry-after: 0\r\n\r\n");
    model_answers("HTTP/1.1 409 X\r\nretry-after: 0\r\n\r\n");
    refuses(429, "Please try again in 2ms.");
    model_answers("HTTP/1.1 500 X\r\nX-Should-Retry: false\r\n\r\nlasting");
    const char *notices = dgc("", ARGS("-p", "go")).err;
    assert_has(notices, "Retry 3 of 6 in 0.002 s");
    assert_has(notices, "lasting");
    model_sends(429, js("{'error': {'details': {'error_code': 'enforced_spend_limit_reached'}}}"),
                false);
    assert_int_equal(dgc("", ARGS("-p", "go")).status, 1);
    assert_int_equal(model_request_count(), 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(a_turn_sends_the_reasoning_back_and_counts_cached_tokens),
        CONFINED(the_cache_is_asked_for_unless_that_is_turned_off),
        CONFINED(no_call_runs_from_a_reply_that_is_not_whole),
        CONFINED(an_empty_reply_after_results_is_no_answer),
        CONFINED(a_paused_reply_is_sent_back_but_not_for_ever),
        CONFINED(an_interrupted_reply_goes_back_as_its_text_alone),
        CONFINED(a_conversation_moves_and_its_reasoning_stays_with_the_model_that_gave_it),
        CONFINED(signed_thinking_is_left_out_once_what_came_before_it_has_changed),
        CONFINED(reasoning_that_is_refused_is_left_out_for_good),
        CONFINED(the_effort_reaches_each_wire),
        CONFINED(what_a_model_refuses_is_dropped_with_one_notice_and_for_that_model_alone),
        CONFINED(a_refusal_is_known_without_the_name_of_the_parameter),
        CONFINED(an_older_claude_gets_a_budget_and_a_limit_that_it_takes),
        CONFINED(images_are_sent_on_every_wire_or_replaced_by_a_sentence),
        CONFINED(an_empty_reasoning_content_goes_back_and_is_added_where_it_is_demanded),
        CONFINED(a_saved_mode_holds_for_its_own_address_and_its_sub_agents),
        CONFINED(a_chosen_mode_follows_to_another_address_that_serves_it),
        CONFINED(connect_reads_every_page_of_models_and_saves_the_wire),
        CONFINED(a_reply_that_the_server_gave_up_is_retried_and_one_in_parts_is_read),
        CONFINED(the_server_decides_whether_to_retry),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
