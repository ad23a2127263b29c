/*
 * Tests with real MCP servers, which fetch.sh has put in $DGC_REAL. They are server-filesystem and
 * server-everything, and both use the handshake.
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(the_filesystem_server_reaches_only_what_its_sandbox_shows),
        CONFINED(the_everything_server_answers_and_is_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
