/* MCP, against a scripted server. */
#include "base/text.h"
#include "tests/support/model.h"
#include "tests/support/pane.h"
#include "tests/support/tasks.h"

/* Its first argument is its manner. It logs what it gets to the project. */
static const char server[] =
    "import json, os, subprocess, sys, time\n"
    "manner = sys.argv[1]\n"
    "names = ['run', 'read_file', 'a.b', 'a_b', 'x' * 128]\n"
    "def send(**message): print(json.dumps(dict(jsonrpc='2.0', **message)), flush=True)\n"
    "if manner == 'dead': sys.exit('no database')\n"
    "if manner == 'noisy': subprocess.Popen(['yes', 'chatter'], stdout=2); "
    "print('banner\\n{broken', flush=True)\n"
    "for line in sys.stdin:\n"
    "    if os.access('.', os.W_OK): print(line, end='', file=open(manner + '.log', 'a'), "
    "flush=True)\n"
    "    m = json.loads(line); method, params = m.get('method'), m.get('params', {})\n"
    "    reply = lambda **result: send(id=m['id'], result=result)\n"
    "    if manner == 'mute' or 'id' not in m or not method: continue\n"
    "    if manner == 'new' and 'io.modelcontextprotocol/protocolVersion' not in "
    "params.get('_meta', {}):\n"
    "        send(id=m['id'], error=dict(code=-32602, message='no version'))\n"
    "    elif manner == 'late' and method == 'initialize':\n"
    "        send(id=m['id'], error=dict(code=-32022, message='no'))\n"
    "        send(id=1, result=dict(supportedVersions=['2026-07-28'], instructions='Be new.'))\n"
    "    elif method == 'server/discover':\n"
    "        offers = dict(tools=dict(listChanged=True) if manner == 'new' else {})\n"
    "        if manner in ('new', 'plain'): reply(supportedVersions=['2026-07-28'], "
    "instructions='Be new.', capabilities=offers)\n"
    "        elif manner == 'strict': sys.exit(1)\n"
    "        elif manner == 'picky': send(id=m['id'], error=dict(code=-32022, message='no', "
    "data=dict(supported=['2025-03-26'])))\n"
    "        elif manner not in ('silent', 'late'): send(id=m['id'], error=dict(code=-32601, "
    "message='unknown'))\n"
    "    elif method == 'subscriptions/listen' and manner == 'new': pass\n"
    "    elif method == 'initialize':\n"
    "        send(id=0, method='ping'); send(id='r', method='roots/list')\n"
    "        reply(protocolVersion='1999' if manner == 'alien' else params['protocolVersion'], "
    "instructions='Be old.')\n"
    "    elif method == 'tools/list':\n"
    "        tools = [dict(name=n, inputSchema={'$schema': 'x', 'type': 'object'}) for n in "
    "names]\n"
    "        reply(tools=tools[1:]) if 'cursor' in params else reply(tools=tools[:1], "
    "nextCursor='')\n"
    "    elif params['name'] != 'run': reply(content=[dict(type='text', text='I am ' + "
    "params['name']), dict(type='image', data='\\ud83d', size=2**64)])\n"
    "    elif params['arguments']['command'] == 'grow':\n"
    "        names.append('later'); send(method='notifications/tools/list_changed'); "
    "reply(structuredContent=dict(n=1))\n"
    "    elif params['arguments']['command'] == 'die': os._exit(3)\n"
    "    elif params['arguments']['command'] != 'hang':\n"
    "        done = subprocess.run(params['arguments']['command'], shell=True, "
    "capture_output=True, text=True)\n"
    "        reply(content=[dict(type='text', text=done.stdout + done.stderr)], "
    "isError=done.returncode != 0)\n"
    "open(manner + '.ended', 'w')\n";

static const char *entry(const char *manner, const char *members)
{
    /* Once commands could write here, a new copy would need approval. */
    if (!exists("server.py"))
        put("server.py", server);
    return fmt("'%s': {'command': 'python3', 'args': ['server.py', '%s']%s}", manner, manner,
               members);
}

static void serve(const char *manner, const char *members)
{
    configure(fmt("'mcp_servers': {%s}", entry(manner, members)));
}

TEST(every_kind_of_server_is_spoken_to_in_its_own_way)
{
    static const char *const manners[][2] = {{"old", "2025-11-25"},    {"new", "2026-07-28"},
                                             {"silent", "2025-11-25"}, {"picky", "2025-03-26"},
                                             {"strict", "2025-11-25"}, {"noisy", "2025-11-25"},
                                             {"late", "2026-07-28"},   {"plain", "2026-07-28"}};
    for (size_t i = 0; i < COUNT_OF(manners); i++) {
        const char *manner = manners[i][0];
        serve(manner, "");
        assert_string_equal(
            tool_gives(AUTO_MODE, fmt("mcp__%s__run", manner), "{'command': 'pwd'}"),
            fmt("%s\n\n[done]", scene.project));
        assert_has(get(fmt("%s.log", manner)), js("protocolVersion':'%s'", manners[i][1]));
        assert_true(exists(fmt("%s.ended", manner)));
        assert_has(model_system_prompt(-1),
                   text_equal(manners[i][1], "2026-07-28") ? "Be new." : "Be old.");
    }
    assert_lacks(get("new.log"), "initialize");
    assert_has(get("new.log"), js("'notifications':{'toolsListChanged':true}"));
    assert_lacks(get("plain.log"), "subscriptions/listen");
    assert_has(get("old.log"), "notifications/initialized");
    assert_has(get("old.log"), js("{'id':0,'result':{}"));
    assert_has(get("old.log"), js("{'id':'r','error':{'code':-32601"));
}

TEST(names_are_valid_and_never_collide)
{
    serve("old", "");
    assert_string_equal(
        tool_gives(AUTO_MODE, "mcp__old__read_file", "{}"),
        "I am read_file\n[image: not shown, because its data is not base64]\n[done]");
    assert_has(tool_gives(AUTO_MODE, "mcp__old__a_b", "{}"), "I am a_b");
    const char *request = model_request(0);
    assert_lacks(request, "$schema");
    assert_has(tool_gives(AUTO_MODE, fmt("%.22s", strstr(request, "mcp__old__a_b_")), "{}"),
               "I am a.b");
    assert_int_equal(strcspn(strstr(request, "mcp__old__xxx"), "\""), 64);
    const char *renamed = fmt("%.22s", strstr(request, "mcp__old__a_b_"));
    configure(fmt("'mcp_servers': {%s}, 'hooks': {'PreToolUse': [{'matcher': 'mcp__old__a_b', "
                  "'hooks': [{'command': 'exit 2'}]}]}",
                  entry("old", "")));
    assert_has(tool_gives(AUTO_MODE, renamed, "{}"), "Blocked by a PreToolUse hook");
}

TEST(errors_changes_and_deaths_reach_the_model)
{
    serve("old", ", 'timeout': 0.3");
    static const char *const steps[][2] = {{"echo no; false", "no\n\n[the tool reports an error]"},
                                           {"hang", "timed out"},
                                           {"grow", "{\"n\":1}"},
                                           {"true", "[done]"},
                                           {"die", "exit code 3"},
                                           {"true", "not running"}};
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        model_calls("mcp__old__run", fmt("{'command': '%s'}", steps[i][0]));
    model_says("over");
    model_calls("mcp__old__run", "{'command': 'echo back'}");
    model_says("over");
    in_shell("/mode auto\ngo\nagain\n");
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        assert_has(model_last_message((int)i + 1), steps[i][1]);
    assert_has(model_request(3), "mcp__old__later");
    assert_has(get("old.log"), "notifications/cancelled");
    assert_has(model_last_message(-1), "back");
}

TEST(a_bad_server_stalls_neither_the_screen_nor_the_others)
{
    configure(fmt("'mode': 'auto', 'mcp_servers': {%s, %s, %s, %s}", entry("mute", ""),
                  entry("dead", ""), entry("alien", ""), entry("noisy", "")));
    pane_start("");
    pane_enter("/mcp");
    pane_shows("no database");
    pane_shows("version 1999");
    await("test $(grep -c tools/list noisy.log) = 2");
    KEYS("Escape");
    pane_shows("mute: starting");
    pane_shows("noisy: ready, UNCONFINED");
    pane_finish();

    configure(
        fmt("'mode': 'auto', 'mcp_servers': {%s, %s}", entry("dead", ""), entry("noisy", "")));
    model_calls("mcp__noisy__run", "{'command': 'hang'}");
    pane_launch("");
    pane_shows("ctx ");
    pane_enter("go");
    await("grep -q hang noisy.log");
    KEYS("typed");
    pane_shows("› typed");
    KEYS("C-u", "Escape");
    await("grep -q notifications/cancelled noisy.log");
    pane_shows("interrupted");
    pane_finish();
}

TEST(a_server_is_confined_only_if_it_says_so)
{
    const char *read_notes = fmt("{'command': 'cat %s; env'}", at("~/private/notes"));
    set_variable("OTHER_TOKEN", "other-token");
    set_variable("NAMED", "named");
    put("~/.dgc/secrets.json", js("{'mcp_env': {'old': {'STORED': 'stored'}}}"));
    serve("old",
          ", 'env': {'GIVEN': 'given', 'NODE_OPTIONS': 'x'}, 'env_names': ['NAMED', 'STORED']");
    const char *result = tool_gives(AUTO_MODE, "mcp__old__run", read_notes);
    static const char *const parts[] = {CANARY, "GIVEN=given", "NAMED=named", "STORED=stored"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        assert_has(result, parts[i]);
    assert_lacks(result, "other-token");
    assert_lacks(result, "NODE_OPTIONS");
    assert_has(in_shell("/sandbox\n"), "Unconfined MCP servers: old");

    serve("old", ", 'sandbox': true, 'env': {'GIVEN': 'given'}");
    result = tool_gives(ARGS("--mode", "auto", "--sandbox", "off"), "mcp__old__run", read_notes);
    assert_has(result, "GIVEN=given");
    assert_lacks(result, CANARY);
    assert_has(in_shell("/mcp\n"), "old: ready, confined");
    inside("echo " CANARY " > ~/.cache/left");
    assert_has(tool_gives(AUTO_MODE, "mcp__old__run", "{'command': 'cat ~/.cache/left'}"),
               "No such file");
    assert_has(in_shell("/sandbox backend gate\n/mcp\n"), "cannot confine a server");
    serve("old", ", 'sandboxed': true");
    assert_has(dgc("", NO_ARGS).err, "\"sandboxed\" is not a setting");
}

TEST(under_read_only_an_unconfined_server_always_asks)
{
    const char *touch = "{'command': 'touch made'}";
    configure(fmt("'permissions': {'allow': ['mcp__old']}, 'mcp_servers': {%s, %s}",
                  entry("old", ""), entry("new", ", 'sandbox': true")));
    assert_has(tool_gives(ARGS("--mode", "auto", "--sandbox", "read-only"), "mcp__old__run", touch),
               "always asks under read-only");
    model_says("first");
    model_calls("mcp__new__run", touch);
    model_says("over");
    in_shell("/mode auto\ngo\n/sandbox read-only\ngo\n");
    assert_has(model_last_message(-1), "Read-only file system");
    assert_false(exists("made"));
    tool_gives(ARGS("--sandbox", "on"), "mcp__old__run", touch);
    assert_true(exists("made"));
}

TEST(rules_name_a_server_or_a_tool)
{
    static const char *const cases[][2] = {
        {"'allow': ['mcp__old__*']", "I am"},
        {"'allow': ['MCPCall(mcp__old__a_b)']", "I am"},
        {"'allow': ['mcp__ol__*', 'mcp__old__ab', 'Bash']", "nobody to ask"},
        {"'allow': ['MCPCall'], 'deny': ['mcp__old']", "the deny rule"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        configure(fmt("'permissions': {%s}, 'mcp_servers': {%s}", cases[i][0], entry("old", "")));
        assert_has(tool_gives(NO_ARGS, "mcp__old__a_b", "{}"), cases[i][1]);
    }
    serve("old", "");
    assert_has(tool_gives(ARGS("--mode", "plan"), "mcp__old__a_b", "{}"), "plan mode");
}

TEST(a_server_starts_only_when_needed_trusted_and_enabled)
{
    put(".dgc/config.json", js("{'mcp_servers': {%s}}", entry("new", "")));
    configure(fmt("'disabled_mcp_servers': ['picky'], 'mcp_servers': {%s, %s}", entry("old", ""),
                  entry("picky", "")));
    in_shell("!true\n");
    assert_false(exists("old.log"));
    assert_has(in_shell("/mcp\n"), "it is disabled");
    assert_false(exists("new.log") || exists("picky.log"));
    assert_has(in_shell("/mcp\n/trust yes\n/mcp\n"), "new: ready");
    run_task("true");
    assert_has(model_request(0), "mcp__old__run");
    model_select("one");
    assert_lacks(model_request(0), "mcp__");
}

TEST(a_projects_server_never_gets_a_stored_secret)
{
    const char *servers = fmt("'mcp_servers': {%s}", entry("old", ", 'env_names': ['STORED']"));
    put("~/.dgc/secrets.json", js("{'mcp_env': {'old': {'STORED': '" CANARY "'}}}"));
    configure(servers);
    assert_has(tool_gives(AUTO_MODE, "mcp__old__run", "{'command': 'env'}"), CANARY);
    put(".dgc/config.json", js("{%s}", servers));
    const char *result =
        tool_gives(ARGS("--mode", "auto", "--trust"), "mcp__old__run", "{'command': 'env'}");
    assert_has(result, "HOME=");
    assert_lacks(result, CANARY);
}

TEST(a_server_can_be_restarted)
{
    serve("old", "");
    assert_has(in_shell("/mcp\n/mcp restart old\n/mcp restart other\n"),
               "no MCP server called other");
    assert_string_equal(on_host("grep -c tools/list old.log"), "4\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(every_kind_of_server_is_spoken_to_in_its_own_way),
        CONFINED(names_are_valid_and_never_collide),
        CONFINED(errors_changes_and_deaths_reach_the_model),
        CONFINED(a_bad_server_stalls_neither_the_screen_nor_the_others),
        CONFINED(a_server_is_confined_only_if_it_says_so),
        CONFINED(under_read_only_an_unconfined_server_always_asks),
        CONFINED(rules_name_a_server_or_a_tool),
        CONFINED(a_server_starts_only_when_needed_trusted_and_enabled),
        CONFINED(a_projects_server_never_gets_a_stored_secret),
        CONFINED(a_server_can_be_restarted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
