/* Skills and custom commands, from their files to the model. */
#include "tests/support/model.h"

static void put_skill(const char *folder, const char *header, const char *body)
{
    put(fmt("%s/SKILL.md", folder), fmt("---\n%s\n---\n%s\n", header, body));
}

TEST(each_skill_is_listed_once_and_each_fault_named_once)
{
    static const char *const places[] = {".dgc",   ".agents",   ".claude",
                                         "~/.dgc", "~/.agents", "~/.claude"};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        put_skill(fmt("%s/skills/s%zu", places[i], i), fmt("description: about-%zu\nmodel: x", i),
                  "body-text");
    put_skill("~/.claude/skills/s1", "description: the-loser", "x");
    put_skill(".claude/skills/broken", "user-invocable: perhaps", "x");
    put_skill(".claude/skills/mine", "description: hidden-one\ndisable-model-invocation: true",
              "x");
    put_skill(".claude/skills/its", "description: d\nuser-invocable: false", "x");
    put_skill("~/private", "description: " CANARY, "x");
    put_skill(".agents/skills/codex", "description: for-codex", "x");
    put(".agents/skills/codex/agents/openai.yaml", "policy:\n  allow_implicit_invocation: false\n");
    put(".agents/skills/s1/agents/openai.yaml", "interface:\n  display_name: One\n");
    put(".claude/skills/empty/notes", "");
    put(".claude/commands/a.md", "---\nname: First Title\n---\nx");
    put(".claude/commands/b.md", "---\nname: Second Title\n---\nx");
    on_host(
        "ln -s ../../.agents/skills/s1 .claude/skills/linked; ln -s ~/private .claude/skills/out");
    model_calls("skill", "{'name': 'mine'}");
    model_says("one");
    model_says("two");
    const char *shown = in_shell("go\n/its\nmore\n/skills\n");
    const char *prompt = model_system_prompt(0);
    for (size_t i = 0; i < COUNT_OF(places); i++)
        assert_int_equal(count_in(prompt, fmt("- s%zu: about-%zu\n", i, i)), 1);
    static const char *const absent[] = {"body-text", "the-loser", "hidden-one",
                                         "for-codex", "linked",    CANARY};
    for (size_t i = 0; i < COUNT_OF(absent); i++)
        assert_lacks(prompt, absent[i]);
    static const char *const told[] = {
        "has the name s1",
        "must be true or false",
        "Not used: model, name in ",
        "/a.md, for you only\n  not used: \"name\"\n",
        "/codex\n  for-codex\n  .agents/skills/codex/SKILL.md, for you only\n",
        "empty is not used",
        "outside the project",
        "only the model can load it",
        "mine/SKILL.md, for you only"};
    for (size_t i = 0; i < COUNT_OF(told); i++)
        assert_int_equal(count_in(shown, told[i]), 1);
    assert_has(model_last_message(1), "only the user can run mine");
}

TEST(many_skills_keep_to_a_budget_and_share_a_mount)
{
    for (int i = 0; i < 100; i++)
        put_skill(fmt("~/.agents/skills/s%d", i),
                  "description: Does one of very many things, and says so at much greater length "
                  "than the list of a small context has room for",
                  "steps");
    configure("'context_size': 32000");
    model_runs("grep -c /skills /proc/self/mountinfo; tail -1 ~/.agents/skills/s99/SKILL.md");
    model_says("ok");
    assert_has(dgc("", ARGS("--mode", "auto", "-p", "go")).err, "gets it shortened");
    assert_has(model_system_prompt(0), "- s99: Does one");
    assert_lacks(model_system_prompt(0), "room for");
    assert_has(model_last_message(1), "1\nsteps");
    put("~/.agents/skills/notes", CANARY);
    const char *script = "cat ~/.agents/skills/notes ~/.agents/skills/s99/SKILL.md || true";
    assert_has(on_host(script), CANARY);
    assert_lacks(inside(script), CANARY);
    assert_has(inside(script), "steps");
}

TEST(a_personal_folder_is_readable_and_nothing_beside_it)
{
    static const char *const folders[] = {"~/.dgc/skills/own", "~/.claude/skills/plain",
                                          "~/dotfiles/linked", "~/dotfiles/other"};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        put_skill(folders[i], "description: d", "Run ${CLAUDE_SKILL_DIR}/run $ARGUMENTS");
        put_program(fmt("%s/run", folders[i]), "#!/bin/sh\necho ran\n");
        put(fmt("%s/../beside", folders[i]), CANARY);
    }
    put("~/.claude/.credentials.json", CANARY);
    on_host("ln -s ~/dotfiles/linked ~/.claude/skills/; ln -s ~/dotfiles/other ~/.dgc/skills/");
    const char *script = "for s in ~/.dgc/skills/o* ~/.claude/skills/[lp]*; do $s/run; "
                         "cat $s/../beside; touch $s/new && echo wrote; done; cat ~/.claude/.c*";
    model_calls("skill", "{'name': 'own', 'args': 'now'}");
    model_runs(script);
    model_thinks_during("sed -i s/ran/edited/ ~/.dgc/skills/own/run");
    model_runs("~/.dgc/skills/own/run");
    model_calls("grep", "{'pattern': 'echo', 'path': '~/.dgc/skills/own'}");
    model_calls("read_file", "{'path': '~/.claude/skills/linked/run'}");
    model_calls("read_file", "{'path': '~/.claude/skills/beside'}");
    model_calls("write_file", "{'path': '~/.claude/skills/plain/new', 'content': 'x'}");
    model_says("ok");
    assert_int_equal(dgc("", ARGS("--mode", "auto", "-p", "go")).status, 0);
    assert_has(model_last_message(1), fmt("Run %s/run now", at(folders[0])));
    assert_int_equal(count_in(model_last_message(2), "ran\n"), 4);
    assert_lacks(model_last_message(2), "wrote");
    assert_has(model_last_message(3), "edited");
    assert_has(model_last_message(4), "echo edited");
    assert_has(model_last_message(5), "echo ran");
    assert_has(model_last_message(7), "Denied");
    assert_lacks(model_request(-1), CANARY);
    assert_int_equal(count_in(on_host(script), CANARY), 5);
    assert_int_equal(count_in(on_host(script), "wrote"), 4);
}

TEST(a_link_that_commands_could_change_shows_nothing)
{
    put_skill("~/private", "description: d", CANARY);
    put_skill("~/.ssh", "description: d", CANARY);
    on_host(
        "mkdir -p ~/.agents/skills; ln -s ~/private way; ln -s $PWD/way ~/.ssh ~/.agents/skills;"
        "mv ~/.agents/skills/.ssh ~/.agents/skills/keys");
    const char *script =
        "cat ~/.agents/skills/*/SKILL.md ~/private/SKILL.md ~/.ssh/SKILL.md || true";
    assert_has(on_host(script), CANARY);
    assert_lacks(inside(script), CANARY);
}

TEST(rules_last_one_turn_and_only_those_that_tighten_need_no_trust)
{
    put_skill(".claude/skills/s", "allowed-tools: Bash(touch *)\ndisallowed-tools: Read", "steps");
    put("AGENTS.md", "Be brief.");
    for (int is_trusted = 0; is_trusted < 2; is_trusted++) {
        model_forget();
        model_calls("skill", "{'name': 's'}");
        for (int turn = 0; turn < 2; turn++) {
            model_runs(fmt("touch made-%d", turn));
            model_calls("read_file", "{'path': 'file.txt'}");
            model_says("ok");
        }
        const char *shown = in_shell(is_trusted ? "/trust yes\ngo\nmore\n" : "/trust\ngo\nmore\n");
        assert_int_equal(exists("made-0"), is_trusted);
        assert_false(exists("made-1"));
        assert_has(model_last_message(3), "the deny rule Read");
        assert_lacks(model_last_message(6), "Denied");
        assert_lacks(model_request(-1), "no longer holds");
        assert_int_equal(count_in(shown, "wait for trust"), !is_trusted);
        assert_int_equal(count_in(shown, "for its turn, \"Bash(touch *)\""), !is_trusted);
    }
}

TEST(a_command_gets_arguments_and_files)
{
    put(".claude/commands/web/fix.md",
        "---\nargument-hint: [file]\narguments: file\n---\nFix @$file by @docs/how.md, @~/key.md");
    put("~/.dgc/commands/say.md", "Say it. @$0");
    put("~/.claude/commands/clear.md", "My own clear");
    put("docs/how.md", "how-text");
    put("a.c", "source-text");
    put("~/key.md", CANARY);
    model_says("ok");
    assert_has(dgc("", ARGS("-p", "/web:fix a.c")).err, "key.md is not read");
    assert_has(model_last_message(0), "Fix @a.c by");
    assert_has(model_last_message(0), "how-text");
    assert_has(model_last_message(0), "source-text");
    model_says("ok");
    model_says("ok");
    model_says("ok");
    const char *shown = in_shell("/fix a.c\n/say ~/key.md\n/skills clear it\n/help\n/clear\n");
    assert_has(model_last_message(1), "source-text");
    assert_lacks(model_request(-1), CANARY);
    assert_has(model_last_message(3), "My own clear\n\nARGUMENTS: it");
    assert_has(shown, "run it with /skills clear");
    assert_has(shown, "/web:fix      [file]  Fix");
    assert_has(shown, "Started a new conversation");
}

static const char *sent_for(const char *line)
{
    model_forget();
    model_says("ok");
    assert_int_equal(dgc("", ARGS("-p", line)).status, 0);
    return model_last_message(0);
}

TEST(an_attached_path_may_hold_spaces_and_an_argument_adds_no_other)
{
    put(".dgc/commands/see.md", "See @my\\ notes.md, @a.c and @$ARGUMENTS");
    put_skill(".agents/skills/s", "description: d", "See @topics/$0.md");
    put(".agents/skills/s/topics/one.md", "topic-text");
    put("my notes.md", "notes-text");
    put("a.c", "source-text");
    put("b c", "spaced-text");
    put("other.c", CANARY);
    const char *sent = sent_for("/see a.c @other.c !`touch ran`");
    assert_has(sent, "notes-text");
    assert_has(sent, "@other.c !`touch ran`");
    assert_int_equal(count_in(sent, "source-text"), 1);
    assert_lacks(sent, CANARY);
    assert_has(sent_for("/see \"b c\""), "spaced-text");
    assert_has(sent_for("/see @other.c"), CANARY);
    assert_has(sent_for("/s one"), "topic-text");
    model_says("ok");
    assert_has(dgc("", ARGS("-p", "/sea a.c")).err, "names no skill or custom command");
}

TEST(a_commands_shell_is_confined_needs_a_rule_and_waits_for_trust)
{
    const char *script = "cat ~/key; cat output; touch ran";
    put("~/key", CANARY);
    put("output", "@file.txt !`touch again` $ARGUMENTS");
    put(".claude/commands/state.md", fmt("---\nallowed-tools: Bash\n---\nNow: !`%s`.", script));
    put("~/.claude/commands/unlisted.md", "!`touch ran`");
    put("~/.claude/commands/fails.md", "---\nallowed-tools: Bash(false)\n---\n!`false`");
    const char *shown = in_shell("/state\n/unlisted\n/fails\n/mode auto\n/state\n");
    assert_int_equal(count_in(shown, "wait for trust"), 2);
    assert_has(shown, "never asks");
    assert_has(shown, "its command `false`: exit code 1");
    assert_false(exists("ran"));
    assert_int_equal(model_request_count(), 0);
    model_thinks_during("echo >> .claude/commands/state.md");
    model_says("ok");
    shown = in_shell("/trust yes\n/state x\n/state\n");
    assert_true(exists("ran"));
    assert_false(exists("again"));
    assert_has(model_last_message(0), "@file.txt !`touch again` $ARGUMENTS.");
    assert_lacks(model_request(0), "attached");
    assert_lacks(model_request(0), CANARY);
    assert_has(shown, "wait for trust");
    assert_int_equal(model_request_count(), 1);
    assert_has(on_host(script), CANARY);
}

TEST(compaction_keeps_loaded_skills_also_after_resuming)
{
    put_skill(".agents/skills/one", "description: d", "first-steps");
    put_skill("~/.agents/skills/two", "description: d\nallowed-tools: Bash",
              "second-steps !`echo 42`");
    model_calls("skill", "{'name': 'two'}");
    model_says("ok");
    in_shell("/one\n");
    model_says("a summary");
    assert_has(dgc("/compact\n", ARGS("-c")).all, "Compacted");
    model_forget();
    model_says("ok");
    dgc("", ARGS("-c", "-p", "more"));
    assert_has(model_request(0), "a summary");
    assert_int_equal(count_in(model_request(0), "first-steps"), 1);
    assert_int_equal(count_in(model_request(0), "second-steps 42"), 1);
}

TEST(the_screen_completes_and_runs_a_command)
{
    put(".dgc/commands/grumble.md", "---\ndescription: Finds fault\n---\nGrumble at {{args}}");
    model_says("done-now");
    struct process *screen = start_on_terminal(dgc_argv(NO_ARGS));
    expect(screen, "›");
    type(screen, "/gru");
    expect(screen, "Finds fault");
    type(screen, "\tit\r");
    expect(screen, "done-now");
    assert_has(model_last_message(0), "Grumble at it");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(each_skill_is_listed_once_and_each_fault_named_once),
        CONFINED(many_skills_keep_to_a_budget_and_share_a_mount),
        CONFINED(a_personal_folder_is_readable_and_nothing_beside_it),
        CONFINED(a_link_that_commands_could_change_shows_nothing),
        CONFINED(rules_last_one_turn_and_only_those_that_tighten_need_no_trust),
        CONFINED(a_command_gets_arguments_and_files),
        CONFINED(an_attached_path_may_hold_spaces_and_an_argument_adds_no_other),
        CONFINED(a_commands_shell_is_confined_needs_a_rule_and_waits_for_trust),
        CONFINED(compaction_keeps_loaded_skills_also_after_resuming),
        CONFINED(the_screen_completes_and_runs_a_command),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
