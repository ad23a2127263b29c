/*
 * Tests with real MCP servers, which fetch.sh has put in $DGC_REAL. They are server-filesystem and
 * server-everything, which use the handshake, and sdk_server.py, which speaks both forms.
 */
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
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
        tool_gives(AUTO_MODE, "mcp__everything__get-tiny-image", "{}");
        assert_has(model_request(-1), "data:image/png;base64,iVBOR");
        on_host("sed -i 's/\"sandbox\":/\"timeout\": 1, &/' ~/.dgc/config.json");
        model_calls("mcp__everything__trigger-long-running-operation",
                    "{'duration': 60, 'steps': 2}");
        assert_has(tool_gives(AUTO_MODE, "mcp__everything__echo", "{'message': 'still here'}"),
                   "still here");
        assert_has(model_last_message(-2), "timed out");
    }
}

static const char *sdk_entry(const char *form, const char *replies)
{
    const char *python = fmt("%s/sdk/bin/python", getenv("DGC_REAL"));
    const char *script = fmt("%s/sdk/server.py", getenv("DGC_REAL"));
    if (text_equal(replies, "stdio"))
        return fmt("'command': '%s', 'args': ['%s', 'stdio']", python, script);
    long port = strtol(expect(start(ARGS(python, script, form, replies)), "listens"), NULL, 10);
    /* The SDK redirects a path with a final slash. */
    return fmt(
        "'url': 'http://127.0.0.1:%ld/mcp/', 'headers': {'Authorization': 'Bearer sdk-token'}",
        port);
}

TEST(the_python_sdk_is_understood_in_every_form)
{
    static const char *const forms[][3] = {{"new", "stream", "2026-07-28"},
                                           {"new", "json", "2026-07-28"},
                                           {"old", "stream", "2025-11-25"},
                                           {"old", "json", "2025-11-25"},
                                           {"new", "stdio", "2026-07-28"}};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        configure(fmt("'mode': 'auto', 'mcp_servers': {'sdk': {%s, 'timeout': 1}}",
                      sdk_entry(forms[i][0], forms[i][1])));
        model_forget();
        model_calls("mcp__sdk__grow", "{}");
        model_calls("mcp__sdk__wait", "{'seconds': 60}");
        model_calls("mcp__sdk__greet", "{'name': 'Zoë'}");
        model_says("over");
        assert_has(in_shell("go\n/mcp\n"), fmt("MCP %s, 4 tools", forms[i][2]));
        assert_has(model_system_prompt(0), "Greet everybody.");
        assert_has(model_last_message(2), "timed out");
        assert_has(model_last_message(3), "hello Zoë");
        assert_has(model_request(3), "mcp__sdk__later");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(the_filesystem_server_reaches_only_what_its_sandbox_shows),
        CONFINED(the_everything_server_answers_and_is_cancelled),
        CONFINED(the_python_sdk_is_understood_in_every_form),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
