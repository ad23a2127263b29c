/*
 * Tests with programs that nobody here wrote, which fetch.sh has put in $DGC_REAL. The MCP servers
 * are server-filesystem and server-everything, and both use the handshake. The model is
 * SmolLM2-360M on llama-server: it shows that the wire works, not that the model is useful.
 */
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/model.h"

static void serve(const char *name, const char *arguments, bool confined)
{
    const char *packages = fmt("%s/mcp/node_modules", getenv("DGC_REAL"));
    add_to_path(fmt("%s/.bin", packages));
    configure(fmt("'sandbox_read_allow': ['%s'], 'mcp_servers': {'%s': {'command': "
                  "'mcp-server-%s', 'args': [%s], 'sandbox': %s}}",
                  packages, name, name, arguments, confined ? "true" : "false"));
    const char *listing = in_shell("/mcp\n");
    assert_has(listing, confined ? "ready, confined" : "ready, UNCONFINED");
    printf("%s", listing);
}

TEST(the_filesystem_server_reaches_only_what_its_sandbox_shows)
{
    for (int confined = 0; confined < 2; confined++) {
        serve("filesystem", fmt("'%s'", scene.home), confined);
        tool_gives(AUTO_MODE, "mcp__filesystem__write_file",
                   fmt("{'path': '%s', 'content': '%d'}", at("made"), confined));
        assert_string_equal(get("made"), fmt("%d", confined));
        const char *result = tool_gives(AUTO_MODE, "mcp__filesystem__read_text_file",
                                        fmt("{'path': '%s'}", at("~/private/notes")));
        assert_has(result, confined ? "the tool reports an error" : CANARY);
    }
}

TEST(the_everything_server_answers_and_is_cancelled)
{
    for (int confined = 0; confined < 2; confined++) {
        serve("everything", "'stdio'", confined);
        assert_has(tool_gives(AUTO_MODE, "mcp__everything__get-sum", "{'a': 40, 'b': 2}"), "42");
        assert_has(tool_gives(AUTO_MODE, "mcp__everything__get-tiny-image", "{}"),
                   "[image: not shown]");
        on_host("sed -i 's/\"sandbox\":/\"timeout\": 1, &/' ~/.dgc/config.json");
        model_calls("mcp__everything__trigger-long-running-operation",
                    "{'duration': 60, 'steps': 2}");
        assert_has(tool_gives(AUTO_MODE, "mcp__everything__echo", "{'message': 'still here'}"),
                   "still here");
        assert_has(model_last_message(-2), "timed out");
    }
}

TEST(a_real_models_call_runs_confined_and_its_result_is_accepted)
{
    const char *cache = getenv("DGC_REAL");
    int port = 0;
    fd_close(&(int){listen_on_loopback(&port)});
    start(ARGS("/bin/sh", "-c",
               fmt("exec '%s/llama/bin/llama-server' -m '%s/model.gguf' --jinja -c 8192 -np 1 "
                   "--host 127.0.0.1 --port %d > ~/server.log 2>&1",
                   cache, cache, port)));
    await(fmt("curl -fs http://127.0.0.1:%d/health", port));
    configure("'temperature': 0, 'max_tokens': 200, 'context_size': 8192");
    const char *script = "readlink /proc/self/ns/net > where.txt";
    struct outcome outcome =
        dgc("", ARGS("-p", fmt("Run this with the bash tool: %s", script), "--mode", "auto",
                     "--output-format", "json", "--base-url", fmt("http://127.0.0.1:%d/v1", port)));
    printf("%s", strstr(outcome.out, "{\"type\":\"result\""));
    assert_has(outcome.out, js("'tool':'bash','subject':'%s','where':'sandboxed'", script));
    assert_int_equal(outcome.status, 0);
    assert_has(strstr(outcome.out, "tool_end"), js("{'type':'text'"));
    assert_has(get("where.txt"), "net:[");
    assert_string_not_equal(get("where.txt"), on_host("readlink /proc/self/ns/net"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(the_filesystem_server_reaches_only_what_its_sandbox_shows),
        CONFINED(the_everything_server_answers_and_is_cancelled),
        CONFINED(a_real_models_call_runs_confined_and_its_result_is_accepted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
