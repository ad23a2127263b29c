/*
 * Tests with real model servers, which fetch.sh has put in $DGC_REAL. The model is a small one: it
 * shows that a wire works, not that the model is useful.
 */
#include <stdio.h>
#include <stdlib.h>

#include "base/json.h"
#include "tests/support/model.h"

#define FIX "sed -i s/teh/the/ a.txt"

static int free_port(void)
{
    int port = 0;
    fd_close(&(int){listen_on_loopback(&port)});
    return port;
}

/* Returns its base_url. Threads that wait for each other crawl on a busy machine, so it has one. */
static const char *start_llama_cpp(void)
{
    const char *cache = getenv("DGC_REAL");
    int port = free_port();
    start(ARGS("/bin/sh", "-c",
               fmt("exec '%s/llama/bin/llama-server' -m '%s/model.gguf' --jinja -c 4096 -np 1 -t 1 "
                   "--verbose --host 127.0.0.1 --port %d > ~/server.log 2>&1",
                   cache, cache, port)));
    await(fmt("curl -fs http://127.0.0.1:%d/health", port));
    return fmt("http://127.0.0.1:%d/v1", port);
}

/* Returns its base_url. It has its default settings, and the model "small". */
static const char *start_ollama(void)
{
    const char *cache = getenv("DGC_REAL");
    const char *host = fmt("127.0.0.1:%d", free_port());
    const char *ollama =
        fmt("env OLLAMA_HOST=%s OLLAMA_NO_CLOUD=1 '%s/ollama/bin/ollama'", host, cache);
    /* A test ends by killing the shell and closing its input. Ollama must get a gentler signal, or
     * it leaves the process that runs the model behind. */
    start(ARGS("/bin/sh", "-c",
               fmt("exec 3<&0 > ~/server.log 2>&1; %s serve & { read -r _ <&3; kill $!; } & wait",
                   ollama)));
    await(fmt("curl -fs http://%s/api/version", host));
    on_host(fmt("%s create small -f '%s/Modelfile'", ollama, cache));
    return fmt("http://%s/v1", host);
}

static struct outcome ask(const char *url, const char *settings, const char *prompt)
{
    configure(fmt("'temperature': 0, 'max_tokens': 100, %s", settings));
    return dgc("", ARGS("-p", prompt, "--mode", "auto", "--output-format", "json", "--base-url",
                        url, "--model", "small"));
}

static const char *result_of(struct outcome outcome)
{
    assert_has(outcome.out, js("{'type':'result'"));
    return strstr(outcome.out, js("{'type':'result'"));
}

static json_int_t prompt_tokens_in(const char *text)
{
    AUTO_JSON json_t *value = json_loads(text, 0, NULL);
    return json_get_integer(json_object_get(value, "usage"), "prompt_tokens");
}

static void fixes_its_file(const char *url, const char *api_mode)
{
    put("a.txt", "teh end\n");
    struct outcome outcome =
        ask(url, fmt("'api_mode': '%s'", api_mode), "Run this with the bash tool: " FIX);
    printf("%s: %s", api_mode, result_of(outcome));
    assert_has(outcome.out, js("'tool':'bash','subject':'" FIX "','where':'sandboxed'"));
    assert_string_equal(get("a.txt"), "the end\n");
    assert_has(strstr(outcome.out, "tool_end"), js("{'type':'text'"));
    assert_int_equal(outcome.status, 0);
    assert_true(prompt_tokens_in(result_of(outcome)) > 0);
}

/* Each digit is a token. */
static const char *long_prompt(void)
{
    return fmt("%04200d\nSay OK.", 0);
}

TEST(llama_cpp_fixes_a_file_over_each_wire)
{
    static const char *const api_modes[] = {"chat_completions", "responses", "anthropic"};
    static const char *const paths[] = {"chat/completions", "responses", "messages"};
    const char *url = start_llama_cpp();
    for (size_t i = 0; i < COUNT_OF(api_modes); i++) {
        fixes_its_file(url, api_modes[i]);
        on_host(fmt("grep -aq 'POST /v1/%s .* 200' ~/server.log", paths[i]));
        const char *settings = fmt("'api_mode': '%s', 'context_size': 9000", api_modes[i]);
        struct outcome outcome = ask(url, settings, long_prompt());
        assert_has(outcome.all, "a context of only 4096 tokens");
        assert_has(outcome.all, "cannot be made to fit");
        assert_int_equal(outcome.status, 1);
    }
}

TEST(ollama_fixes_a_file_over_its_own_api)
{
    fixes_its_file(start_ollama(), "auto");
    assert_has(get("~/server.log"), "/api/chat");
    assert_lacks(get("~/server.log"), "/v1/chat/completions");
}

TEST(ollama_cuts_no_request)
{
    const char *url = start_ollama();
    /* Another client's request of that length loses its first message, with status 200. */
    put("~/request", js("{'model': 'small', 'max_tokens': 1, 'messages': [{'role': 'user', "
                        "'content': '%04200d'}, {'role': 'assistant', 'content': 'Yes?'}, "
                        "{'role': 'user', 'content': 'Say OK.'}]}",
                        0));
    assert_in_range(
        prompt_tokens_in(on_host(fmt("curl -fs %s/chat/completions -d @$HOME/request", url))), 1,
        100);

    struct outcome outcome = ask(url, "'max_turns': 1", long_prompt());
    printf("auto: %s", result_of(outcome));
    assert_in_range(prompt_tokens_in(result_of(outcome)), 4200, 8192);

    /* The model is still loaded with the larger context, which this API would take away. */
    outcome = ask(url, "'api_mode': 'chat_completions'", long_prompt());
    assert_has(outcome.all, "a context of only 4096 tokens");
    assert_has(outcome.all, "so it was not sent");
    assert_int_equal(outcome.status, 1);

    outcome = ask(url, "'context_size': 2048", long_prompt());
    assert_has(outcome.all, "cannot be made to fit");
    assert_int_equal(outcome.status, 1);
    assert_lacks(get("~/server.log"), "truncating input");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(llama_cpp_fixes_a_file_over_each_wire),
        CONFINED(ollama_fixes_a_file_over_its_own_api),
        CONFINED(ollama_cuts_no_request),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
