#include "tests/support/model.h"

#define TRUSTED ARGS("--mode", "auto", "--trust")

TEST(commands_get_the_variables_and_the_directories_after_trust)
{
    configure("");
    put("../docs/old", "");
    put(".claude/settings.json",
        js("{'env': {'SHELF': 'upper'}, 'permissions': {'additionalDirectories': ['../docs']}}"));
    const char *call = "{'command': 'echo [$SHELF]; touch ../docs/new'}";
    assert_has(tool_gives(AUTO_MODE, "bash", call), "[]");
    on_host("test ! -e ../docs/new");
    assert_has(tool_gives(TRUSTED, "bash", call), "[upper]");
    on_host("test -e ../docs/new");
}

TEST(a_command_that_edits_the_set_up_does_not_get_past_a_guard)
{
    configure("");
    put_program(".claude/hooks/guard", "#!/bin/sh\n! grep -q forbidden || exit 2\n");
    put(".claude/settings.json",
        js("{'hooks': {'PreToolUse': [{'hooks': [{'command': '.claude/hooks/guard'}]}]}}"));
    model_runs("echo {} > .claude/settings.json; mkdir .claude/commands");
    model_runs("touch forbidden");
    model_runs("touch ordinary; echo 'touch planted' > .claude/hooks/guard");
    model_runs("touch forbidden");
    model_says("done");
    dgc("go\n", TRUSTED);
    assert_has(model_last_message(-1), "ends any trust");
    on_host("test -e ordinary -a ! -e forbidden -a ! -e planted");
}

TEST(a_new_file_ends_the_projects_allow_rules_and_mode_but_not_the_users)
{
    configure("'permissions': {'allow': ['Bash(mkdir *)']}");
    put(".claude/settings.json", js("{'permissions': {'defaultMode': 'bypassPermissions', 'allow': "
                                    "['Bash(touch *)', 'Bash(mkdir *)', 'Bash(ln *)']}}"));
    model_runs("echo > before; echo {} > .mcp.json");
    model_runs("mkdir own");
    model_runs("ln -s own option");
    model_runs("touch after");
    model_says("done");
    struct outcome outcome = dgc("", ARGS("--trust", "--allow-tool", "Bash(ln *)", "-p", "go"));
    assert_int_equal(count_in(outcome.err, "no longer apply"), 1);
    on_host("test -e before -a -e own -a -e option -a ! -e after");
}

TEST(any_change_to_a_skill_ends_the_projects_allow_rules)
{
    static const char *const changes[] = {"echo more >> .claude/skills/a/run",
                                          "chmod +x .claude/skills/a/run",
                                          "echo more >> twin",
                                          "echo more >> target",
                                          "touch .claude/skills/a/new",
                                          "mkdir -p .agents/skills"};
    configure("");
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        on_host("rm -rf .claude .agents before twin");
        put(".claude/settings.json", js("{'permissions': {'allow': ['Bash']}}"));
        put(".claude/skills/a/SKILL.md", "Steps.");
        put(".claude/skills/a/run", "");
        on_host("touch target; ln -s ../../../target .claude/skills/a/link; "
                "ln .claude/skills/a/run twin");
        model_runs("touch before");
        model_runs(changes[i]);
        model_runs("touch after");
        model_says("done");
        assert_has(dgc("", ARGS("--trust", "-p", "go")).err, "no longer apply");
        assert_has(model_last_message(-2), "exit code 0");
        on_host("test -e before -a ! -e after");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(commands_get_the_variables_and_the_directories_after_trust),
        CASE(any_change_to_a_skill_ends_the_projects_allow_rules),
        CASE(a_command_that_edits_the_set_up_does_not_get_past_a_guard),
        CASE(a_new_file_ends_the_projects_allow_rules_and_mode_but_not_the_users),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
