/* Learning the size of the model's context, and keeping every request within it. */
#include <signal.h>
#include <sys/socket.h>

#include "base/json.h"
#include "tests/support/model.h"

#define LIST(entry) "{'data': [{'id': 'other', 'max_model_len': 999}, {'id': 'm', " entry "}]}"
#define OLLAMA_END "'done': true, 'done_reason': 'stop', 'prompt_eval_count': 900, 'eval_count': 9"

static struct outcome turn(void)
{
    return dgc("", ARGS("-p", "THE-JOB", "--mode", "auto", "--model", "m"));
}

/* Each line is about 12 tokens. */
static void put_long(const char *name, int lines)
{
    on_host(fmt("{ echo TOP-%s; yes 'some plain words that fill a line of the file' | head -n %d; "
                "echo END-%s; } > %s",
                name, lines, name, name));
}

static void model_reads(const char *const *names)
{
    AUTO(buffer) calls = {0};
    for (int i = 0; names[i]; i++)
        buffer_format(&calls,
                      "%s{'index': %d, 'id': '%s', 'function': {'name': 'read_file', "
                      "'arguments': {'path': '%s'}}}",
                      i ? ", " : "", i, names[i], names[i]);
    model_sends(200,
                js("data: {'choices': [{'delta': {'tool_calls': [%s]}, 'finish_reason': "
                   "'tool_calls'}]}\n\n",
                   calls.data),
                false);
}

static void be_ollama(int trained, int loaded)
{
    model_publishes("/v1/models", "{'data': [{'id': 'm:latest', 'owned_by': 'library'}]}");
    model_publishes("/api/version", "{'version': '0.24.0'}");
    model_publishes("/api/show", fmt("{'model_info': {'general.architecture': 'q', "
                                     "'q.context_length': %d}}",
                                     trained));
    model_publishes("/api/ps",
                    fmt("{'models': [{'name': 'm:latest', 'context_length': %d}]}", loaded));
}

static void ollama_says(const char *text)
{
    model_sends(200, js("{'message': {'content': '%s'}, " OLLAMA_END "}\n", text), false);
}

TEST(each_servers_size_holds_over_a_larger_setting)
{
    static const char *const pages[][2] = {
        {"/v1/models", LIST("'meta': {'n_ctx': 7000, 'n_ctx_train': 131072}")},
        {"/v1/models", LIST("'max_model_len': 7000")},
        {"/v1/models", LIST("'max_input_tokens': 7000")},
        {"/v1/models", LIST("'context_length': 8000, 'top_provider': {'context_length': 7000}")},
        {"/props", "{'default_generation_settings': {'n_ctx': 7000}}"},
        {"/api/v1/models", "{'models': [{'key': 'm', 'max_context_length': 131072, "
                           "'loaded_instances': [{'config': {'context_length': 7000}}]}]}"},
    };
    configure("'context_size': 9000");
    for (size_t i = 0; i < COUNT_OF(pages); i++) {
        model_forget();
        model_publishes(pages[i][0], pages[i][1]);
        model_says("over");
        assert_has(turn().err, "a context of only 7000 tokens");
        /* vLLM and OpenRouter would refuse a limit that the context has no room for. */
        assert_int_equal(count_in(model_request(0), "max_tokens"), i != 1 && i != 3);
    }
}

TEST(anthropic_is_asked_with_its_own_headers_and_limits_the_reply)
{
    configure("'api_mode': 'anthropic', 'context_size': 9000");
    model_publishes("/v1/models/m", "{'max_input_tokens': 7000, 'max_tokens': 4096}");
    assert_has(turn().err, "a context of only 7000 tokens");
    assert_has(model_probes(), "anthropic-version");
    assert_has(model_request(0), js("'max_tokens':4096"));
}

TEST(a_larger_size_holds_over_the_default_but_not_over_a_setting)
{
    model_publishes("/v1/models", LIST("'max_model_len': 200000"));
    put_long("a", 1100);
    put_long("b", 1100);
    put_long("c", 1100);
    for (int is_set = 0; is_set < 2; is_set++) {
        configure(is_set ? "'context_size': 32768" : "");
        model_reads(ARGS("a", "b", "c"));
        model_says("over");
        assert_string_equal(turn().out, "over\n");
        assert_int_equal(count_in(model_request(-1), "is shortened"), is_set ? 3 : 0);
    }
}

TEST(probes_wait_for_a_prompt_only_read_and_follow_the_model)
{
    model_publishes("/v1/models",
                    LIST("'max_model_len': 'many', 'meta': [], 'context_length': -1"));
    model_publishes("/api/version", "<html>");
    in_shell("/help\n");
    assert_string_equal(model_probes(), "");
    for (int i = 0; i < 3; i++)
        model_says("fine");
    assert_lacks(in_shell("/model m\none\ntwo\n/model next\nthree\n"), "context");
    assert_int_equal(model_request_count(), 3);
    assert_int_equal(count_in(model_probes(), "GET /v1/models "), 2);
    assert_lacks(model_probes(), "POST");
}

TEST(lm_studio_is_asked_again_once_it_has_loaded_the_model)
{
    model_publishes("/api/v1/models", "{'models': [{'key': 'm', 'loaded_instances': []}]}");
    model_runs("true");
    model_runs("true");
    model_says("over");
    assert_string_equal(turn().out, "over\n");
    assert_int_equal(count_in(model_probes(), "GET /api/v1/models "), 2);
}

TEST(a_silent_server_can_be_interrupted_while_it_is_probed)
{
    int port = 0;
    AUTO_CLOSE int listener = listen_on_loopback(&port);
    const char *url = fmt("http://127.0.0.1:%d/v1", port);
    put("file.txt", "changed\n");
    const char *const *commands[] = {ARGS("-p", "go", "--base-url", url),
                                     ARGS("review", "--base-url", url)};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        struct process *process = start_without_input(dgc_argv(commands[i]));
        AUTO_CLOSE int connection = accept(listener, NULL, NULL);
        kill(process->pid, SIGINT);
        assert_has(finish(process).all, "nterrupted");
    }
}

TEST(a_sub_agent_and_a_review_get_their_own_size)
{
    model_publishes("/v1/models", LIST("'max_model_len': 4000"));
    configure("'subagent_model': 'm', 'context_size': 9000");
    model_starts_tasks(ARGS("a"));
    model_says("over");
    model_select("a");
    model_says("did it");
    assert_has(dgc("", ARGS("-p", "go", "--mode", "auto")).all, "m a context of only 4000");
    put_long("left", 80);
    put_long("right", 80);
    assert_has(dgc("", ARGS("review", "--model", "m")).all, "part 1 of 2");
}

TEST(ollama_is_known_by_its_answers_and_gets_its_own_api)
{
    configure("'thinking': 'xhigh', 'temperature': 0.5");
    be_ollama(40960, 4096);
    model_sends(
        200,
        js("{'message': {'thinking': 'hm'}}\n{'message': {'tool_calls': [{'id': 'x', 'function': "
           "{'name': 'read_file', 'arguments': {'path': 'file.txt'}}}]}}\n{" OLLAMA_END "}"),
        false);
    ollama_says("over");
    struct outcome outcome = turn();
    assert_string_equal(outcome.out, "over\n");
    assert_lacks(outcome.err, "context");
    assert_lacks(model_probes(), "/api/generate");
    assert_has(model_headers(1), "POST /api/chat ");
    assert_has(model_request(1), js("'truncate':false,'shift':false,'options':{'num_ctx':32768,"
                                    "'num_predict':16384,'temperature':0.5}"));
    assert_has(model_request(1), js("'think':'high'"));
    assert_has(model_request(1), js("'thinking':'hm','tool_calls':[{'id':'x','function':{'name':"
                                    "'read_file','arguments':{'path':'file.txt'}}}]"));
    assert_has(model_request(1), js("'tool_call_id':'x','tool_name':'read_file'"));
    ollama_says("over");
    assert_has(in_shell("/model m\ngo\n/model\n"), "(API: ollama)");
}

TEST(ollamas_context_is_raised_as_far_as_the_model_allows_and_never_lowered_unasked)
{
    static const struct {
        const char *settings;
        int trained, loaded, wanted;
    } cases[] = {{"", 8192, 4096, 8192},
                 {"", 262144, 65536, 65536},
                 {"'context_size': 16000", 262144, 65536, 16000},
                 {"'context_size': 100000, 'api_mode': 'ollama'", 40960, 4096, 40960}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        configure(cases[i].settings);
        be_ollama(cases[i].trained, cases[i].loaded);
        ollama_says("over");
        struct outcome outcome = turn();
        assert_has(model_request(-1), js("'num_ctx':%d,", cases[i].wanted));
        assert_int_equal(count_in(outcome.err, "choose a model with a larger context"),
                         cases[i].wanted == cases[i].trained);
    }
}

TEST(ollamas_failures_are_failures)
{
    configure("'thinking': 'low'");
    be_ollama(40960, 4096);
    model_sends(400, js("{'error': 'm does not support thinking'}"), false);
    model_sends(200,
                js("{'message': {'tool_calls': [{'function': {'name': 'bash', 'arguments': "
                   "{'command': 'touch ran'}}}]}, 'done': true, 'done_reason': 'length'}\n"),
                false);
    assert_int_equal(turn().status, 1);
    assert_lacks(model_request(1), js("'think'"));
    assert_false(exists("ran"));
    model_sends(200, js("{'message': {'content': 'a'}}\n{'error': 'the runner has stopped'}\n"),
                false);
    assert_has(turn().err, "the runner has stopped");
}

TEST(ollama_is_asked_for_less_when_it_has_no_memory)
{
    be_ollama(40960, 4096);
    model_sends(500, js("{'error': 'model requires more system memory (9 GiB) than is available'}"),
                false);
    ollama_says("over");
    assert_has(turn().err, "so dgc asks for 16384");
    assert_has(model_request(1), js("'num_ctx':16384"));
}

TEST(ollama_gets_an_image_only_for_a_model_that_can_see)
{
    on_host(
        "echo R0lGODlhAQABAIAAAP///wAAACH5BAEAAAAALAAAAAABAAEAAAICRAEAOw== | base64 -d > a.gif");
    be_ollama(40960, 4096);
    for (int sees = 0; sees < 2; sees++) {
        model_publishes("/api/show", fmt("{'model_info': {'general.architecture': 'q', "
                                         "'q.context_length': 40960}, 'capabilities': ['%s']}",
                                         sees ? "vision" : "tools"));
        model_sends(200,
                    js("{'message': {'tool_calls': [{'function': {'name': 'read_file', "
                       "'arguments': {'path': 'a.gif'}}}]}, " OLLAMA_END "}"),
                    false);
        ollama_says("over");
        struct outcome outcome = turn();
        assert_string_equal(outcome.out, "over\n");
        assert_int_equal(count_in(outcome.err, "An image is not sent, because"), !sees);
        assert_has(model_request(-1), sees ? js("'images':['R0lG") : "this model takes none");
    }
}

TEST(a_reply_that_runs_into_the_end_of_the_context_is_asked_for_again)
{
    model_publishes("/v1/models", LIST("'meta': {'n_ctx': 9000}"));
    put_long("left", 400);
    model_reads(ARGS("left"));
    model_sends(200,
                js("data: {'choices': [{'delta': {'content': 'ov'}, 'finish_reason': 'length'}], "
                   "'usage': {'prompt_tokens': 7500, 'completion_tokens': 1500}}\n\n"),
                false);
    model_says("over");
    assert_int_equal(turn().status, 0);
    assert_has(model_last_message(2), "is shortened");
}

TEST(images_that_do_not_fit_are_left_out_with_a_sentence)
{
    configure("'context_size': 6000");
    on_host("for name in a b; do echo R0lGODlhAQABAIAAAP///wAAACH5BAEAAAAALAAAAAABAAEAAAICRAEAOw== "
            "| base64 -d > $name; done; cp a c");
    model_reads(ARGS("a", "b", "c"));
    model_says("over");
    assert_string_equal(turn().out, "over\n");
    assert_has(model_request(1), "Images are left out here");
    assert_in_range(count_in(model_request(1), "R0lG"), 0, 2);
}

TEST(ollama_over_another_api_is_never_sent_more_than_it_keeps)
{
    configure("'api_mode': 'chat_completions'");
    be_ollama(40960, 4096);
    on_host("seq 100000 102000 > numbers");
    model_reads(ARGS("numbers"));
    model_says("over");
    struct outcome outcome = turn();
    assert_string_equal(outcome.out, "over\n");
    assert_has(outcome.err, "only 4096 tokens");
    assert_has(outcome.err, "OLLAMA_CONTEXT_LENGTH");
    assert_has(model_probes(), "POST /api/generate ");
    assert_in_range(strlen(model_last_message(1)), 500, 3000);
    AUTO_JSON json_t *request = json_loads(model_request(1), 0, NULL);
    assert_in_range(json_get_integer(request, "max_tokens"), 400, 1000);

    /* A proxy may show nothing of Ollama but its list of models. */
    model_forget();
    configure("");
    model_publishes("/v1/models", "{'data': [{'id': 'm:latest', 'owned_by': 'library'}]}");
    outcome = dgc("", ARGS("--model", "m", "-p", fmt("%04000d", 0)));
    assert_has(outcome.err, "so it was not sent");
    assert_int_equal(outcome.status, 1);
    assert_int_equal(model_request_count(), 0);
    configure("'context_size': 9000");
    model_says("over");
    assert_has(turn().err, "relies on");
}

TEST(results_that_fill_the_context_are_shortened_and_stay_so)
{
    configure("'context_size': 12000");
    put_long("left", 1000);
    put_long("right", 1000);
    model_reads(ARGS("left", "file.txt", "right"));
    model_sends(400, "no", false);
    assert_has(turn().err, "Shortened 2 results");
    assert_int_equal(model_request_count(), 2);
    const char *sent = model_request(1);
    assert_in_range(strlen(sent), 25000, 48000);
    for (const char *const *word =
             ARGS("TOP-left", "END-left", "TOP-right", "END-right", "1\\tone");
         *word; word++)
        assert_has(sent, *word);

    configure("'context_size': 100000");
    model_says("over");
    dgc("", ARGS("-c", "-p", "more", "--model", "m"));
    assert_has(model_request(2), keep(xstrndup(sent, (size_t)(strstr(sent, "END-right") - sent))));
}

TEST(a_new_prompt_does_not_shorten_what_was_sent)
{
    configure("'context_size': 12000");
    put_long("left", 1000);
    model_reads(ARGS("left"));
    model_sends(400, "no", false);
    model_says("over");
    in_shell(fmt("go\n%0200d\n", 0));
    const char *sent = model_request(1);
    assert_has(model_request(2), keep(xstrndup(sent, (size_t)(strstr(sent, "END-left") - sent))));
}

TEST(a_summary_replaces_only_what_the_model_has_seen)
{
    configure("'context_size': 12000");
    put_long("old", 400);
    put_long("new", 400);
    model_reads(ARGS("old"));
    model_reads(ARGS("new"));
    model_says("the gist");
    model_says("over");
    assert_string_equal(turn().out, "over\n");
    assert_has(model_request(2), "TOP-old");
    assert_lacks(model_request(2), "TOP-new");
    model_says("again");
    dgc("", ARGS("-c", "-p", "more"));
    for (int i = 3; i < 5; i++) {
        assert_has(model_request(i), "the gist");
        assert_has(model_request(i), "THE-JOB");
        assert_lacks(model_request(i), "TOP-old");
        assert_int_equal(count_in(model_request(i), "some plain words"), 400);
    }
}

TEST(a_call_that_fills_the_context_is_shortened_with_the_summary)
{
    configure("'context_size': 8000");
    model_calls("write_file", fmt("{'path': 'made', 'content': '%09000d'}", 0));
    model_says("the gist");
    model_says("over");
    assert_string_equal(turn().out, "over\n");
    assert_int_equal(strlen(get("made")), 9000);
    assert_has(model_request(2), "bytes left out");
    assert_has(model_request(2), js("{\\'path\\':\\'made\\',"));
}

TEST(a_shortened_read_does_not_count_as_knowing_the_file)
{
    configure("'context_size': 8000");
    model_reads(ARGS("file.txt"));
    model_thinks_during("yes 'some plain words that fill a line' | head -n 1200 > file.txt");
    model_reads(ARGS("file.txt"));
    model_calls("write_file", "{'path': 'file.txt', 'content': 'lost'}");
    model_says("the gist");
    model_says("over");
    turn();
    assert_has(model_request(2), "is shortened");
    assert_has(get("file.txt"), "some plain words");
}

TEST(an_overflow_shortens_unseen_results_and_teaches_the_size)
{
    put_long("left", 1000);
    model_reads(ARGS("left"));
    model_sends(200,
                js("event: error\ndata: {'error': {'message': 'Cannot truncate prompt with "
                   "n_keep (15000) >= n_ctx (12000)'}}\n\n"),
                false);
    model_sends(413, "", false);
    model_reads(ARGS("left"));
    model_says("the gist");
    model_says("over");
    struct outcome outcome = turn();
    assert_string_equal(outcome.out, "over\n");
    assert_true(strlen(model_request(3)) < strlen(model_request(2)));
    assert_true(strlen(model_request(2)) < strlen(model_request(1)));
    assert_has(model_last_message(3), "TOP-left");
    assert_int_equal(count_in(outcome.err, "the context of 12000 tokens"), 2);
}

TEST(an_overflow_of_what_was_seen_is_summarised_in_a_request_that_fits)
{
    model_says(fmt("%05000d", 0));
    model_sends(400, js("{'error': {'code': 'context_length_exceeded'}}"), false);
    model_sends(413, "", false);
    model_says("the gist");
    model_says("over");
    assert_has(in_shell("FIRST\nSECOND\n"), "over");
    assert_true(strlen(model_request(3)) < strlen(model_request(2)));
    assert_has(model_request(3), "FIRST");
    assert_has(model_last_message(4), "the gist");
    assert_has(model_last_message(4), "SECOND");
}

TEST(a_prompt_that_can_never_fit_fails_with_the_fix_and_costs_no_history)
{
    model_says("FIRST-ANSWER");
    model_sends(400, "prompt is too long: 9000 tokens > 5000 maximum", false);
    model_says("over");
    const char *output = in_shell(fmt("first\n%07000d\nthird\n", 0));
    assert_has(output, "takes to be 5000 tokens");
    assert_has(output, "Fix: shorten the prompt");
    assert_has(model_request(2), "FIRST-ANSWER");
    assert_string_equal(model_last_message(2), "third");
}

TEST(a_server_that_refuses_everything_is_given_up_on)
{
    model_runs("true");
    for (int i = 0; i < 20; i++)
        model_sends(413, "", false);
    assert_int_equal(turn().status, 1);
    assert_in_range(model_request_count(), 3, 8);
}

TEST(an_ollama_that_cannot_be_told_not_to_cut_is_sent_nothing_too_long)
{
    be_ollama(8192, 4096);
    for (int is_old = 0; is_old < 2; is_old++) {
        model_publishes("/api/version", is_old ? "{'version': '0.9.6'}" : "{'version': '0.24.0'}");
        ollama_says("over");
        struct outcome outcome = dgc("", ARGS("--model", "m", "-p", fmt("%09000d", 0)));
        assert_int_equal(count_in(outcome.err, "so it was not sent"), is_old);
        assert_int_equal(model_request_count(), 1);
    }
    assert_string_equal(turn().out, "over\n");
    assert_has(model_request(1), js("'num_ctx':8192,"));
}

TEST(a_system_prompt_that_can_never_fit_is_named_and_costs_no_history)
{
    put_long("AGENTS.md", 400);
    model_says("FIRST-ANSWER");
    dgc("", ARGS("-p", "first"));
    model_publishes("/v1/models", LIST("'meta': {'n_ctx': 4096}"));
    model_sends(413, "", false);
    struct outcome outcome = dgc("", ARGS("-c", "-p", "second", "--model", "m"));
    assert_has(outcome.err, "the system prompt and the tools alone take about");
    assert_int_equal(model_request_count(), 2);
    model_says("over");
    assert_string_equal(dgc("", ARGS("-c", "-p", "third", "--model", "large")).out, "over\n");
    assert_has(model_request(2), "FIRST-ANSWER");
}

TEST(the_users_words_reach_a_summary_whole_however_long_the_work_was)
{
    put_long("a", 30);
    AUTO(buffer) lines = {0};
    for (int i = 0; i < 30; i++) {
        buffer_format(&lines, "%0*d RULE-%d %0*d\n", i ? 1 : 400, 0, i, i ? 1 : 400, 0);
        model_reads(ARGS("a"));
        model_says(fmt("ANSWER-%d", i));
    }
    in_shell(lines.data);
    configure("'context_size': 5000");
    model_says("the gist");
    dgc("/compact\n", ARGS("-c"));
    for (int i = 0; i < 30; i++)
        assert_has(model_request(60), fmt(" RULE-%d ", i));
    assert_has(model_request(60), "ANSWER-29");
    assert_in_range(strlen(model_request(60)), 3000, 10000);
}

TEST(a_summary_that_is_cut_short_is_not_taken_in_silence)
{
    static const char *const endings[][2] = {{"content_filter", "was not compacted"},
                                             {"length", "its end is missing"}};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        model_says("FIRST-ANSWER");
        model_sends(
            200,
            js("data: {'choices': [{'delta': {'content': 'the gi'}, 'finish_reason': '%s'}]}\n\n",
               endings[i][0]),
            false);
        model_says("over");
        assert_has(in_shell("first\n/compact\nsecond\n"), endings[i][1]);
        assert_has(model_request(-1), i ? "the gi" : "FIRST-ANSWER");
    }
}

TEST(a_request_that_was_too_long_is_not_counted)
{
    configure("'max_turns': 1");
    model_says("FIRST-ANSWER");
    model_sends(413, "", false);
    model_says("the gist");
    model_says("");
    assert_has(in_shell("first\nsecond\n"), "reply was empty");
    assert_int_equal(model_request_count(), 4);
}

TEST(ollama_is_known_even_when_one_of_its_pages_hangs_or_fails)
{
    configure("'request_timeout': 1");
    be_ollama(40960, 4096);
    model_publishes("/v1/models", PAGE_HANGS);
    ollama_says("over");
    assert_string_equal(turn().out, "over\n");
    assert_has(model_headers(0), "POST /api/chat ");

    model_publishes("/v1/models", "{'data': [{'id': 'm:latest', 'owned_by': 'someone'}]}");
    model_publishes("/api/show", PAGE_FAILS);
    assert_has(dgc("", ARGS("--model", "m", "-p", fmt("%04000d", 0))).err, "so it was not sent");
    assert_int_equal(model_request_count(), 1);
}

TEST(anthropics_stop_at_the_end_of_the_context_makes_room_without_a_published_size)
{
    put_long("left", 400);
    model_reads(ARGS("left"));
    model_sends(400, "no", false);
    turn();
    configure("'api_mode': 'anthropic'");
    for (const char *const *reason = ARGS("model_context_window_exceeded", "end_turn"); *reason;
         reason++)
        model_sends(200,
                    js("{'type': 'message', 'content': [{'type': 'text', 'text': '%s'}], "
                       "'stop_reason': '%s', "
                       "'usage': {'input_tokens': 7000, 'output_tokens': 90}}",
                       *reason, *reason),
                    false);
    struct outcome outcome = dgc("", ARGS("-c", "-p", "more"));
    assert_int_equal(outcome.status, 0);
    assert_has(model_request(3), "is shortened");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(each_servers_size_holds_over_a_larger_setting),
        CONFINED(anthropic_is_asked_with_its_own_headers_and_limits_the_reply),
        CONFINED(a_larger_size_holds_over_the_default_but_not_over_a_setting),
        CONFINED(probes_wait_for_a_prompt_only_read_and_follow_the_model),
        CONFINED(lm_studio_is_asked_again_once_it_has_loaded_the_model),
        CONFINED(a_silent_server_can_be_interrupted_while_it_is_probed),
        CONFINED(a_sub_agent_and_a_review_get_their_own_size),
        CONFINED(ollama_is_known_by_its_answers_and_gets_its_own_api),
        CONFINED(ollamas_context_is_raised_as_far_as_the_model_allows_and_never_lowered_unasked),
        CONFINED(ollamas_failures_are_failures),
        CONFINED(ollama_is_asked_for_less_when_it_has_no_memory),
        CONFINED(ollama_gets_an_image_only_for_a_model_that_can_see),
        CONFINED(a_reply_that_runs_into_the_end_of_the_context_is_asked_for_again),
        CONFINED(images_that_do_not_fit_are_left_out_with_a_sentence),
        CONFINED(ollama_over_another_api_is_never_sent_more_than_it_keeps),
        CONFINED(results_that_fill_the_context_are_shortened_and_stay_so),
        CONFINED(a_new_prompt_does_not_shorten_what_was_sent),
        CONFINED(a_summary_replaces_only_what_the_model_has_seen),
        CONFINED(a_call_that_fills_the_context_is_shortened_with_the_summary),
        CONFINED(a_shortened_read_does_not_count_as_knowing_the_file),
        CONFINED(an_overflow_shortens_unseen_results_and_teaches_the_size),
        CONFINED(an_overflow_of_what_was_seen_is_summarised_in_a_request_that_fits),
        CONFINED(a_prompt_that_can_never_fit_fails_with_the_fix_and_costs_no_history),
        CONFINED(a_server_that_refuses_everything_is_given_up_on),
        CONFINED(an_ollama_that_cannot_be_told_not_to_cut_is_sent_nothing_too_long),
        CONFINED(a_system_prompt_that_can_never_fit_is_named_and_costs_no_history),
        CONFINED(the_users_words_reach_a_summary_whole_however_long_the_work_was),
        CONFINED(a_summary_that_is_cut_short_is_not_taken_in_silence),
        CONFINED(a_request_that_was_too_long_is_not_counted),
        CONFINED(ollama_is_known_even_when_one_of_its_pages_hangs_or_fails),
        CONFINED(anthropics_stop_at_the_end_of_the_context_makes_room_without_a_published_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
