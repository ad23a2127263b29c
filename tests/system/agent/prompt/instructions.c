/* Which instruction files reach the model, when, and which never do. */
#include "agent/agent.h"
#include "tests/support/tasks.h"

/* Returns what dgc said during one prompt. */
static const char *launch(void)
{
    model_says("ok");
    struct outcome outcome = dgc("", ARGS("--mode", "auto", "-p", "go"));
    assert_int_equal(outcome.status, 0);
    return outcome.err;
}

static void model_reads(const char *path)
{
    model_calls("read_file", fmt("{'path': '%s'}", path));
}

static void assert_once_in_order(const char *text, const char *const *parts)
{
    for (const char *rest = text; *parts; parts++) {
        assert_has(rest, *parts);
        assert_int_equal(count_in(text, *parts), 1);
        rest = strstr(rest, *parts);
    }
}

TEST(each_kind_comes_once_with_the_nearest_last)
{
    put("~/.dgc/AGENTS.md", "=own @~/.claude/CLAUDE.md");
    put("~/.claude/CLAUDE.md", "=claudes");
    put("~/.dgc/DGC.md", "=dgc");
    put("AGENTS.md", "\xEF\xBB\xBF=agents\r\n=next\r=last");
    put("DGC.md", "=agents\n=next\n=last");
    on_host("ln -s AGENTS.md CLAUDE.md");
    put(".claude/CLAUDE.md", "=dotted @../AGENTS.md");
    put(".claude/rules/deep/b.md", "---\ndescription: Hidden\n---\n=rule");
    put("CLAUDE.local.md", "=local");
    put("a/AGENTS.md", "=overridden");
    put("a/AGENTS.override.md", "=override");
    put("a/b/AGENTS.override.md", "\n");
    put("a/b/AGENTS.md", "=nearest");
    put("a/b/c/AGENTS.md", "=deeper");
    scene.directory = at("a/b");
    const char *said = launch();
    const char *prompt = model_system_prompt(0);
    assert_once_in_order(prompt, ARGS("=own", "=claudes", "=dgc", "=agents", "=dotted", "=rule",
                                      "=local", "=override", "=nearest"));
    assert_has(prompt, ":\n\n=agents\n=next\n=last\n");
    assert_lacks(prompt, "=overridden");
    assert_lacks(prompt, "=deeper");
    assert_lacks(prompt, "description");
    assert_has(said, "a/AGENTS.md is not read: AGENTS.override.md takes its place");
    assert_int_equal(count_in(said, "is not"), 1);
}

TEST(imports_start_at_their_file_and_nest_four_deep)
{
    put("~/.codex/AGENTS.md", CANARY);
    put("CLAUDE.md", "See (@docs/1.md#top), @types/node, @docs and @gone.md.\n"
                     "Or\u00A0@a.md\u00A0too. 詳細は@設計.mdを参照。[@b.md](docs/b.md)");
    put("a.md", "=blank");
    put("設計.md", "=japanese");
    put("b.md", "=linked");
    for (int i = 1; i <= 5; i++)
        put(fmt("docs/%d.md", i), fmt("=depth%d @%d.md @../CLAUDE.md", i, i + 1));
    put("docs/AGENTS.md", "=unmet");
    const char *said = launch();
    assert_once_in_order(model_request(0),
                         ARGS("See (", "=depth1", "=blank", "=japanese", "=linked", "=depth4"));
    assert_lacks(model_request(0), "=depth5");
    assert_lacks(model_request(0), "=unmet");
    assert_lacks(model_request(0), CANARY);
    assert_has(said, "docs/5.md is not read: imports nest only 4 deep");
    assert_has(said, "CLAUDE.md imports what does not exist: gone.md.");
    assert_has(said, "docs is not imported: it is a folder");
    assert_has(said, "~/.codex/AGENTS.md is not read. To use it");
}

TEST(no_link_or_import_leaves_the_project_or_passes_a_rule)
{
    const char *const *guarded = ARGS("denied.md", "asked.md", "hidden.md");
    for (const char *const *name = guarded; *name; name++)
        put(*name, fmt(CANARY "%s", *name));
    put("~/private/rules/a.md", CANARY);
    put(".git/token", CANARY);
    put("CLAUDE.md", "@inner.md");
    put("inner.md", fmt("=inner @~/private/notes @%s @out/rules/a.md @denied.md @alias.md "
                        "@asked.md @hidden.md @.git/token @pipe",
                        at("~/private/notes")));
    put("sub/file", "");
    on_host("ln -s ~/private out; ln -s denied.md alias.md; mkfifo pipe; mkdir .claude; "
            "ln -s ~/private/rules .claude/rules; ln -s ~/private/notes sub/CLAUDE.md");
    configure("'permissions': {'deny': ['Read(denied.md)'], 'ask': ['Read(asked.md)']}, "
              "'sandbox_hide': ['hidden.md']");
    model_reads("sub/file");
    const char *said = launch();
    assert_has(model_request(1), "=inner");
    assert_lacks(model_request(1), CANARY);
    assert_once_in_order(
        said, ARGS("~/private/notes is not read: it is outside the project",
                   "out/rules/a.md is not read: it is a link to",
                   "denied.md is not read: the deny rule", "alias.md is not read: the deny rule",
                   "asked.md is not read: the ask rule", "hidden.md is not read: the sandbox hides",
                   ".git/token is not read", "pipe is not a regular file",
                   ".claude/rules is not read", "sub/CLAUDE.md is not read"));
    configure("");
    launch();
    for (const char *const *name = guarded; *name; name++)
        assert_has(model_request(2), fmt(CANARY "%s", *name));
}

TEST(a_personal_file_that_a_command_could_change_has_only_the_projects_rights)
{
    put("~/.dgc/AGENTS.md", "@~/dotfiles/own.md @~/dotfiles/link.md @~/secret.md");
    put("~/dotfiles/own.md", "=own");
    put("~/secret.md", CANARY);
    put("shared.md", "=shared @~/private/notes");
    on_host(fmt("ln -s %s ~/.dgc/DGC.md", at("shared.md")));
    configure("'sandbox_hide': ['~/secret.md'], 'mode': 'plan'");
    dgc("", ARGS("run", "true"));
    model_says("ok");
    dgc("", ARGS("-p", "go"));
    assert_once_in_order(model_request(0), ARGS("=own", "=shared"));
    assert_lacks(model_request(0), CANARY);

    configure("'sandbox_write_allow': ['~/dotfiles']");
    inside("echo =planted > ~/dotfiles/own.md; ln -s ~/private/notes ~/dotfiles/link.md");
    put("~/secret.md", "");
    configure("");
    const char *said = launch();
    assert_lacks(model_request(1), "=planted");
    assert_lacks(model_request(1), CANARY);
    assert_has(said, "~/dotfiles/own.md is not read: a sandboxed command could have changed it");
    assert_has(said, "~/dotfiles/link.md is not read");
}

TEST(a_folders_file_comes_with_the_first_file_beneath_it_and_again_after_a_summary)
{
    put("api/CLAUDE.md", "=api");
    put("api/src/AGENTS.md", "=source");
    put("api/src/a.c", "");
    put("api/b.c", "");
    model_reads("api/src/a.c");
    model_reads("api/b.c");
    assert_has(launch(), "Loaded api/CLAUDE.md, api/src/AGENTS.md for api/src/a.c.");
    assert_lacks(model_request(0), "=api");
    assert_once_in_order(model_last_message(1), ARGS("=api", "=source"));

    model_reads("api/b.c");
    for (int i = 0; i < 3; i++)
        model_says("ok");
    model_reads("api/b.c");
    model_runs("echo =changed > api/CLAUDE.md");
    model_runs("rm api/CLAUDE.md");
    model_says("ok");
    dgc("again\n/compact\nrest\nmore\n", ARGS("-c", "--mode", "auto"));
    assert_int_equal(count_in(model_request(4), "=api"), 1);
    assert_lacks(model_request(7), "=api");
    assert_has(model_last_message(8), "=api");
    assert_lacks(model_request(8), "=source");
    assert_has(model_last_message(9), "=changed");
    assert_has(model_last_message(10), "that came with api/b.c no longer hold");
}

TEST(a_rule_waits_for_a_matching_read_edit_or_attachment)
{
    put(".claude/rules/ts.md",
        "---\r\npaths:\r\n- src/**/*.{ts,tsx}\r\n- '!src/made'\r\n---\r\n=ts");
    put(".claude/rules/docs.md", "---\npaths: **/*.txt, ./docs/\n---\n=docs");
    put(".claude/rules/broken.md", "---\npaths: {a: b}\n---\n=broken");
    put(".claude/rules/cursor.md", "---\nglobs: src\n---\n=cursor");
    put(".claude/rules/other.mdc", "=other");
    put("web/.claude/rules/css.md", "---\npaths: '*.css'\n---\n=css");
    put("src/made/a.ts", "");
    put("src/a.tsx", "");
    put("docs/page", "");
    on_host("ln -s . .claude/rules/circle");
    model_reads("src/made/a.ts");
    model_reads("src/a.tsx");
    model_calls("write_file", "{'path': 'web/new.css', 'content': 'a {}'}");
    model_says("ok");
    const char *said = dgc("see @docs/page\n", AUTO_MODE).all;
    assert_once_in_order(model_request(0), ARGS("=broken", "=cursor", "=docs"));
    assert_lacks(model_request(1), "=ts");
    assert_has(model_last_message(2), "=ts");
    assert_lacks(model_request(2), "=css");
    assert_once_in_order(model_request(3), ARGS("=broken", "=docs", "=ts", "=css"));
    assert_has(said, "broken.md is used whole, and for every path");
    assert_has(said, "cursor.md is used without its globs");
    assert_has(said, "other.mdc is not read: its name does not end in .md");
}

TEST(a_sub_agent_gets_them_all_and_a_review_none)
{
    put("~/.dgc/AGENTS.md", "=own");
    put("CLAUDE.md", "=root");
    put("api/AGENTS.md", "=api");
    put("api/a.c", "");
    on_host("echo CLAUDE.local.md > .gitignore; git add .; git commit -qm x");
    put("CLAUDE.local.md", "=local @CLAUDE.md");
    model_select("one");
    model_reads("api/a.c");
    model_says("done");
    model_select("");
    run_tasks(ARGS("one"));
    assert_lacks(model_request(-1), "=api");
    model_select("one");
    assert_once_in_order(model_request(1), ARGS("=own", "=root", "=local", "=api"));

    model_select("");
    put("api/a.c", "change\n");
    model_reads("api/a.c");
    model_says("{\"findings\": []}");
    dgc("", ARGS("review"));
    assert_has(model_last_message(-1), "1\tchange");
    assert_lacks(model_request(-1), "instructions for");
    assert_lacks(model_request(-1), "=root");
}

TEST(what_only_other_agents_read_is_named_once)
{
    static const char *const files[] = {"../CLAUDE.md", "~/.claude/rules/a.md",
                                        "~/.codex/AGENTS.override.md",
                                        "web/.claude/skills/s/SKILL.md"};
    static const char *const told[] = {"CLAUDE.md is not read: it is above the project",
                                       "@~/.claude/rules/NAME.md", "override.md is not read",
                                       "web/.claude/skills is not used"};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        put(files[i], CANARY);
    put("web/src/a.c", "text");
    model_reads("web/src/a.c");
    model_reads("web/src/a.c");
    const char *said = launch();
    for (size_t i = 0; i < COUNT_OF(told); i++)
        assert_int_equal(count_in(said, told[i]), 1);
    assert_lacks(model_request(-1), CANARY);
    put("~/.dgc/AGENTS.md", fmt("@%s", at("../CLAUDE.md")));
    assert_lacks(launch(), "is not read");
    assert_has(model_request(-1), CANARY);
}

TEST(hiding_holds_for_a_new_file_and_with_the_sandbox_off)
{
    put("AGENTS.md", "@key.pem");
    configure("'sandbox_hide': ['*.pem']");
    model_thinks_during("echo " CANARY " >key.pem");
    model_says("ok");
    model_says("ok");
    assert_has(in_shell("one\ntwo\n"), "key.pem is not read: the sandbox hides");
    assert_lacks(model_request(-1), CANARY);
    for (int is_hidden = 1; is_hidden >= 0; is_hidden--) {
        configure(fmt("'sandbox': 'off', 'sandbox_hide': [%s]", is_hidden ? "'*.pem'" : ""));
        launch();
        assert_int_equal(count_in(model_request(-1), CANARY), !is_hidden);
    }
}

TEST(files_past_the_limits_are_named)
{
    on_host("mkdir -p .claude/rules; for i in $(seq 101 357); do echo =$i > .claude/rules/$i.md; "
            "done");
    configure("'context_size': 1000000");
    assert_has(launch(), "357.md is not read: the instructions have reached their limit");
    assert_has(model_request(0), "=356");
    on_host("for i in $(seq 101 108); do yes $i | head -c 65536 > .claude/rules/$i.md; done");
    assert_has(launch(), "109.md is not read");
    assert_has(model_request(1), "108\\n108");
}

static void ignore_event(void *data, const struct event *event)
{
    (void)data;
    (void)event;
}

TEST(the_agent_lists_the_files_that_a_conversation_carries)
{
    put("~/.dgc/AGENTS.md", "Own.");
    put("CLAUDE.md", "@style.md");
    put("style.md", "Tabs.");
    put("api/AGENTS.md", "Met.");
    put("web/AGENTS.md", "Not met.");
    model_reads(put("api/a.c", ""));
    launch();
    AUTO(config) config = {0};
    AUTO(strings) names = {0};
    assert_true(config_load(&config, strings_vector(&scene.environment), scene.project,
                            &(struct config_flags){0}, NULL));
    struct loop *loop = loop_new();
    struct agent *agent = agent_new(loop, &config, false, ignore_event, NULL);
    assert_true(agent_resume(agent, NULL, false, NULL));
    agent_list_instructions(agent, &names);
    agent_free(agent);
    loop_free(loop);
    assert_string_equal(keep(strings_join(&names, " ")),
                        "~/.dgc/AGENTS.md CLAUDE.md style.md api/AGENTS.md");
}

TEST(what_the_last_results_brought_outlasts_a_summary_within_the_turn)
{
    put("api/AGENTS.md", "=api");
    on_host("seq 3000 > first; seq 3000 > api/a.c");
    configure("'context_size': 12000");
    model_reads("first");
    model_reads("api/a.c");
    model_says("A summary.");
    assert_has(launch(), "Compacted");
    assert_has(model_request(-1), "A summary.");
    assert_int_equal(count_in(model_request(-1), "=api"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(each_kind_comes_once_with_the_nearest_last),
        CASE(imports_start_at_their_file_and_nest_four_deep),
        CASE(no_link_or_import_leaves_the_project_or_passes_a_rule),
        CONFINED(a_personal_file_that_a_command_could_change_has_only_the_projects_rights),
        CONFINED(a_folders_file_comes_with_the_first_file_beneath_it_and_again_after_a_summary),
        CASE(a_rule_waits_for_a_matching_read_edit_or_attachment),
        CONFINED(a_sub_agent_gets_them_all_and_a_review_none),
        CASE(what_only_other_agents_read_is_named_once),
        CASE(hiding_holds_for_a_new_file_and_with_the_sandbox_off),
        CASE(files_past_the_limits_are_named),
        CASE(the_agent_lists_the_files_that_a_conversation_carries),
        CASE(what_the_last_results_brought_outlasts_a_summary_within_the_turn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
