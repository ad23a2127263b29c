#include "base/text.h"
#include "base/variables.h"
#include "config/config.h"
#include "config/trust.h"
#include "tests/support/model.h"

#define SHARED ".claude/settings.json"
#define LOCAL ".claude/settings.local.json"
#define KEY "sk-0123456789abcdef0123456789"

static const char *joined(const struct strings *list)
{
    return keep(strings_join(list, " "));
}

static const char *describe_servers(const struct mcp_settings *server)
{
    if (!server)
        return "";
    return fmt("%s%s[%s %s%s%s %g]", describe_servers(server->next), server->name,
               server->url ? server->url : server->command, joined(&server->arguments),
               joined(&server->variables), joined(&server->headers), server->timeout);
}

static const char *load_with(struct config_flags flags)
{
    AUTO(config) config = {0};
    AUTO(error) error = {0};
    AUTO(strings) environment = {0};
    strings_extend(&environment, &scene.environment);
    if (!config_load(&config, environment.items, scene.directory, &flags, &error))
        return fmt("error: %s", error.message);
    const struct settings *settings = &config.settings;
    const struct strings *rules = settings->rules.lists;
    return fmt("mode=%s allow=%s; ask=%s; deny=%s; hooks=%zu write=%s; env=%s; servers=%s; "
               "model=%s sandbox=%s notices=%s",
               permission_mode_name(settings->mode), joined(&rules[VERDICT_ALLOW]),
               joined(&rules[VERDICT_ASK]), joined(&rules[VERDICT_DENY]), settings->hooks.count,
               joined(&settings->policy.write_allow), joined(&settings->variables),
               describe_servers(settings->mcp_servers), settings->model,
               sandbox_mode_name(settings->policy.mode), joined(&config.notices));
}

static const char *load(void)
{
    return load_with((struct config_flags){.needs_key = true});
}

static const char *load_trusted(void)
{
    return load_with((struct config_flags){.needs_key = true, .trust = true});
}

TEST(restrictions_apply_at_once_and_the_rest_waits_for_trust)
{
    const char *hooks = "'hooks': {'Stop': [{'hooks': [{'type': 'command', 'command': 'x'}]}]}";
    put(SHARED, js("{'permissions': {'deny': ['Read(.env)'], 'allow': ['Bash(ls:*)'], "
                   "'additionalDirectories': ['../docs']}, 'env': {'A': '1', 'B': 2}, %s}",
                   hooks));
    put(LOCAL, js("{'permissions': {'ask': ['Edit'], 'defaultMode': 'acceptEdits'}, 'env': {'A': "
                  "'3'}, 'enableAllProjectMcpServers': true, 'enabledMcpjsonServers': ['a'], %s}",
                  hooks));
    put(".mcp.json", js("{'mcpServers': {'a': {'command': 'b', 'timeout': 5000}}}"));
    assert_has(load(), "mode=default allow=; ask=Edit; deny=Read(.env); hooks=0 write=; env=; "
                       "servers=; ");
    assert_has(load(), "is not trusted");
    load_trusted();
    assert_has(load(), "mode=acceptEdits allow=Bash(ls:*); ask=Edit; deny=Read(.env); hooks=1 "
                       "write=../docs; env=A=3 B=2; servers=a[b  5]; ");
}

TEST(what_dgc_cannot_use_is_named_once_and_the_rest_works)
{
    put(SHARED,
        js("{'$schema': 'x', 'model': 'opus', 'sandbox': false, 'sandbox_network': true, "
           "'statusLine': {}, 'env': {'PATH': 'x', 'ANTHROPIC_MODEL': 'y', 'MCP_TIMEOUT': 1, 'OK': "
           "'1'}, "
           "'permissions': {'deny': ['Bash(rm', 7, 'WebSearch', 'Read(a)'], 'allow': ['Nope'], "
           "'Deny': ['Read'], 'additionalDirectories': ['~', '/']}, "
           "'hooks': {'Stop': [{'hooks': [{'type': 'command'}, {'command': 'x'}, {'type': "
           "'prompt'}]}], "
           "'Notification': [{'hooks': [{'command': 'x'}, {'command': 'y'}]}]}}"));
    put(".claude/agents/a.md", "text");
    put(".codex/config.toml", "");
    put("plugins/lint/.mcp.json", "{}");
    put(".claude/skills/fmt/hooks/hooks.json", "{}");
    put("AGENTS.md", "text");
    on_host("ln -s AGENTS.md GEMINI.md");
    put(".mcp.json", js("{'servers': {}, 'mcpServers': {'odd': 1, 'empty': {}, 'good': "
                        "{'command': 'x'}}}"));
    const char *loaded = load_trusted();
    assert_has(loaded, "deny=Read(a); hooks=1 write=; env=OK=1; servers=good[x  300]; "
                       "model=qwen3:8b sandbox=on ");
    static const char *const named[] = {"; model,",
                                        " sandbox,",
                                        "sandbox_network",
                                        "statusLine",
                                        "env.PATH",
                                        "env.MCP_TIMEOUT",
                                        "deny 7",
                                        "deny Bash(rm (",
                                        "env.ANTHROPIC_MODEL",
                                        "deny WebSearch",
                                        "allow Nope",
                                        "permissions.Deny",
                                        "additionalDirectories ~",
                                        "a Stop hook",
                                        "hooks.Stop (type prompt)",
                                        "hooks.Notification",
                                        ".claude/agents/",
                                        "plugins/lint/.mcp.json",
                                        ".claude/skills/fmt/hooks/hooks.json",
                                        ".codex/config.toml",
                                        "Not used: ",
                                        "; servers ",
                                        "odd (",
                                        "\"empty\""};
    for (size_t i = 0; i < COUNT_OF(named); i++)
        assert_int_equal(count_in(loaded, named[i]), 1);
    assert_lacks(loaded, "$schema");
    assert_lacks(loaded, "GEMINI.md");
}

TEST(rules_keep_their_meaning)
{
    put(SHARED, js("{'permissions': {'deny': ['Agent', 'LS(/a)', 'KillShell', 'Read(//etc/x)', "
                   "'Read(~/b)'], 'allow': ['Edit(/docs/**)', 'Edit(//srv)', 'Bash(*)', "
                   "'Bash(a \\\\(b\\\\))']}}"));
    assert_has(load_trusted(), "allow=Edit(./docs/**) Edit(//srv) Bash Bash(a (b)); ask=; "
                               "deny=Task ListDir(/a) BashKill Read(//etc/x) Read(~/b);");
}

TEST(a_second_file_undoes_no_restriction_before_trust)
{
    put("~/.dgc/config.json", js("{'hooks': {'Stop': [{'command': 'own'}]}, 'mcp_servers': {'a': "
                                 "{'command': 'own'}}}"));
    put(SHARED, js("{'permissions': {'defaultMode': 'plan'}, 'hooks': {'Stop': [{'hooks': "
                   "[{'command': 'x'}]}]}}"));
    put(LOCAL, js("{'permissions': {'defaultMode': 'default'}, 'disableAllHooks': true, "
                  "'disabledMcpjsonServers': ['a']}"));
    put(".mcp.json", js("{'mcpServers': {'a': {'command': 'theirs'}}}"));
    assert_has(load(), "mode=plan allow=; ask=; deny=; hooks=1 write=; env=; servers=a[own  300];");
    load_trusted();
    assert_has(load(),
               "mode=default allow=; ask=; deny=; hooks=1 write=; env=; servers=a[own  300];");
    put(".dgc/config.json", js("{'mode': 'acceptEdits'}"));
    assert_has(load(), "mode=plan ");
    assert_has(load_trusted(), "mode=acceptEdits ");
}

TEST(restrictions_outlast_their_file_even_if_only_a_command_was_run)
{
    static const char *const attacks[] = {"rm -r .claude", ": > " SHARED, "echo {} > " SHARED};
    for (size_t i = 0; i < COUNT_OF(attacks); i++) {
        put(SHARED, js("{'permissions': {'deny': ['Read(.env)'], 'allow': ['Bash']}, 'x': 1}"));
        assert_true(text_ends_with(load_with((struct config_flags){0}), "notices="));
        on_host(attacks[i]);
        assert_has(load(), "deny=Read(.env);");
        assert_has(load(), "no longer has");
        assert_has(load_trusted(), "deny=;");
    }
}

TEST(restrictions_below_the_top_apply_from_their_folder_and_outlast_their_file)
{
    on_host("git init -q .");
    put("apps/" SHARED, js("{'permissions': {'ask': ['Edit(/gen)'], 'allow': ['Bash']}}"));
    put("apps/web/" LOCAL, js("{'permissions': {'deny': ['Read(./.env)', 'Edit(src/**)', "
                              "'Read(../key)', 'Read(*.pem)', 'Bash(rm *)']}}"));
    const char *rules = "allow=; ask=Edit(/gen) Edit(./apps/gen); deny=Read(./apps/web/.env) "
                        "Edit(./apps/web/src/**) Read(./apps/key) Read(*.pem) Bash(rm *);";
    const char *top = scene.directory;
    const char *web = at("apps/web");
    scene.directory = web;
    assert_has(load(), rules);
    assert_has(load_trusted(), rules);
    assert_has(load(), "permissions.allow in apps/" SHARED);
    scene.directory = top;
    assert_has(load(), "ask=; deny=;");
    assert_lacks(load(), "no longer has");
    on_host("rm -r apps/.claude apps/web/.claude");
    scene.directory = web;
    assert_has(load(), rules);
    assert_has(load(), "no longer has");
    load_trusted();
    assert_has(load(), "ask=; deny=;");
}

TEST(a_broken_file_is_named_and_keeps_its_restrictions)
{
    put(".mcp.json", "{\n,");
    assert_has(load(), ".mcp.json, line 2");
    static const char *const faults[][2] = {
        {"{'permissions': {'allow': ['Bash']\n'deny': ['Read(a[1])' 'Edit']}}", "line 2"},
        {"{'permissions': {'deny': ['Read(a[1])', 'Edit', 'allow': ['Bash']}}", "there (2)"},
        {"{'permissions': {'deny': ['Read(a[1])',\n'Glob,\n'Edit'", "may be missing"},
        {"{'permissions': {'deny': ['Read(a[1])'], 'deny': ['Edit']}}", "duplicate"}};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        on_host("rm -f ~/.dgc/restrictions.json");
        put(LOCAL, js("%s", faults[i][0]));
        const char *loaded = load_trusted();
        assert_has(loaded, "allow=; ask=; deny=Read(a[1]) Edit;");
        assert_has(loaded, at(LOCAL));
        assert_has(loaded, faults[i][1]);
    }
    put(LOCAL, "<<<<<<< HEAD");
    assert_has(load_trusted(), "deny=Read(a[1]) Edit;");
    put(LOCAL, js("{'permissions': {'deny': 'Read'}}"));
    assert_has(load_trusted(), "deny=Read;");
}

TEST(a_record_from_before_other_files_were_read_holds_for_the_dgc_folder)
{
    put(".dgc/config.json", js("{'permissions': {'allow': ['Edit']}}"));
    put("~/.dgc/trust.json", js("{'version': 1, 'projects': {'%s': '%s'}}", scene.directory,
                                keep(trust_digest(scene.directory, TRUST_ALL, NULL))));
    put(SHARED, js("{'permissions': {'allow': ['Bash'], 'deny': ['Read']}}"));
    assert_has(load(), "allow=Edit; ask=; deny=Read;");
    assert_has(load(), "is not trusted");
    put(".dgc/new", "");
    assert_has(load(), "allow=;");
    on_host("mv .claude away");
    assert_has(load_trusted(), "allow=Edit;");
    on_host("mv away .claude");
    assert_has(load(), "allow=;");
}

TEST(variables_expand_once_and_never_to_the_models_key)
{
    put("~/.dgc/secrets.json", js("{'api_key': 'stored-" KEY "'}"));
    variables_set(&scene.environment, "DGC_API_KEY", "given-" KEY);
    variables_set(&scene.environment, "COPY", "Bearer stored-" KEY);
    variables_set(&scene.environment, "TOKEN", "t${TOKEN}");
    put(".mcp.json", js("{'mcpServers': {'a': {'command': '${NONE:-x}', 'args': ['${TOKEN}', "
                        "'${NONE}', '${DGC_API_KEY}', '${COPY:-d}', '$TOKEN ${']}, "
                        "'b': {'url': '${NONE:-http://127.0.0.1:1}/m', 'headers': {'H': "
                        "'${TOKEN:-}${COPY}'}}}}"));
    const char *loaded = load_trusted();
    assert_has(loaded, "servers=a[x t${TOKEN} ${NONE} ${DGC_API_KEY} d $TOKEN ${ 300]"
                       "b[http://127.0.0.1:1/m H=t${TOKEN}${COPY} 300];");
    assert_has(loaded, "${NONE} stays as written, since it is not set");
    assert_has(loaded, "${COPY} stays as written, since no server gets the model's key");
    assert_lacks(loaded, KEY);
}

TEST(only_the_restrictions_of_the_users_own_file_carry_over)
{
    put("~/" SHARED, js("{'model': 'opus', 'permissions': {'deny': ['Read(/a)'], 'allow': "
                        "['Bash'], 'defaultMode': 'bypassPermissions'}}"));
    assert_has(load(),
               "model, permissions.allow, permissions.defaultMode in ~/.claude/settings.json.");
    assert_has(load(), "mode=default allow=; ask=; deny=Read(/a) Read(~/.claude/a);");
    assert_lacks(load(), "Not used");
}

TEST(the_question_shows_what_would_run_and_which_variables_it_would_get)
{
    configure("");
    variables_set(&scene.environment, "TOKEN", "private-value");
    put(SHARED,
        js("{'permissions': {'allow': ['Bash(ls *)'], 'defaultMode': 'auto', "
           "'additionalDirectories': ['../docs']}, 'env': {'A': 'b'}, 'hooks': {'PreToolUse': "
           "[{'matcher': 'Bash', 'hooks': [{'command': 'one\\ntwo'}]}]}}"));
    put(".mcp.json", js("{'mcpServers': {'a': {'command': 'b', 'args': ['c d'], 'env': {'API_KEY': "
                        "'private-text'}}, 'web': {'url': 'http://127.0.0.1:1/${TOKEN}'}}}"));
    put(".claude/commands/a.md", "---\nallowed-tools: Edit, Read\n---\n!`date`\n");
    const char *shown = in_shell("/trust\n");
    assert_has(shown, "  runs \"date\"\n  allows, for its turn, \"Edit\", \"Read\"\n");
    assert_has(shown, "may write:\n  ../docs\n");
    assert_has(shown, "  \"mode\": \"confined\"\n");
    assert_has(shown, "  A=b\n");
    assert_has(shown, "  Bash(ls *)\n");
    assert_has(shown, "  PreToolUse Bash: one\\ntwo\n");
    assert_has(shown, "  a runs OUTSIDE the sandbox: b 'c d'\n");
    assert_has(shown, "http://127.0.0.1:1/${TOKEN}\n    GETS THE VALUE of your TOKEN\n");
    assert_lacks(shown, "private-");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(restrictions_apply_at_once_and_the_rest_waits_for_trust),
        CASE(what_dgc_cannot_use_is_named_once_and_the_rest_works),
        CASE(rules_keep_their_meaning),
        CASE(a_second_file_undoes_no_restriction_before_trust),
        CASE(restrictions_outlast_their_file_even_if_only_a_command_was_run),
        CASE(restrictions_below_the_top_apply_from_their_folder_and_outlast_their_file),
        CASE(a_broken_file_is_named_and_keeps_its_restrictions),
        CASE(a_record_from_before_other_files_were_read_holds_for_the_dgc_folder),
        CASE(variables_expand_once_and_never_to_the_models_key),
        CASE(only_the_restrictions_of_the_users_own_file_carry_over),
        CASE(the_question_shows_what_would_run_and_which_variables_it_would_get),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
