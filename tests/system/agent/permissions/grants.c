/* File tools get from a path grant what commands get, and no more. */
#include "tests/support/model.h"

#define UNASKED "nobody to ask"

static const char *reading(const char *mode, const char *path)
{
    return tool_gives(ARGS("--mode", mode), "read_file", fmt("{'path': '%s'}", path));
}

static const char *writing(const char *mode, const char *path)
{
    return tool_gives(ARGS("--mode", mode), "write_file",
                      fmt("{'path': '%s', 'content': 'new'}", path));
}

static void grant_folders(void)
{
    put("~/manuals/page", "the manual");
    put("~/out/kept", "");
    configure("'sandbox_read_allow': ['~/manuals', '~/.config'], 'sandbox_write_allow': ['~/out'], "
              "'permissions': {'deny': ['Read(*.key)']}");
}

TEST(a_read_grant_reads_in_every_mode_and_writes_in_none)
{
    put("~/manuals/page", "the manual");
    assert_has(reading("auto", "~/manuals/page"), UNASKED);
    grant_folders();
    assert_has(reading("plan", "~/manuals/page"), "the manual");
    assert_has(reading("default", "~/manuals/page"), "the manual");
    assert_has(writing("auto", "~/manuals/new"), UNASKED);
    put("~/manuals/a.key", CANARY);
    assert_has(reading("auto", "~/manuals/a.key"), "the deny rule");
    on_host("ln -s ~/private/notes ~/manuals/link");
    assert_has(reading("auto", "~/manuals/link"), UNASKED);
}

TEST(a_write_grant_follows_the_mode_but_not_into_what_other_programs_obey)
{
    grant_folders();
    assert_has(writing("default", "~/out/new"), "pass --mode acceptEdits, or add");
    writing("confined", "~/out/new");
    assert_string_equal(get("~/out/new"), "new");
    assert_has(writing("auto", "~/out/other/.git/hooks/pre-commit"), UNASKED);
    assert_has(model_last_message(-1), fmt("Denied: %s", at("~/out/other/.git")));
    assert_has(writing("auto", "~/out/other/.envrc"), UNASKED);
    assert_false(exists("~/out/other"));
}

TEST(credentials_inside_a_grant_stay_covered)
{
    put("~/.config/gh/hosts.yml", "token: " CANARY "\n");
    put("~/.config/tool/settings", "token: none\n");
    grant_folders();
    assert_has(reading("auto", "~/.config/gh/hosts.yml"), UNASKED);
    const char *search = "{'pattern': 'token', 'path': '~/.config'}";
    const char *found = tool_gives(AUTO_MODE, "grep", search);
    assert_has(found, "token: none");
    assert_lacks(found, CANARY);
    assert_has(tool_gives(ARGS("--mode", "auto", "--sandbox", "off"), "grep", search), CANARY);
}

TEST(a_sub_agent_has_the_grants_but_not_the_project_inside_one)
{
    put("~/code/library/page", "the library");
    put("~/manuals/page", "the manual");
    put("ignored", CANARY);
    configure("'sandbox_read_allow': ['~/manuals', '~/code']");
    model_select("a");
    model_calls("read_file", "{'path': '~/code/library/page'}");
    model_calls("write_file", "{'path': '~/manuals/new', 'content': ''}");
    model_calls("read_file", fmt("{'path': '%s'}", at("ignored")));
    model_calls("grep", "{'pattern': 'canary|library', 'path': '~/code'}");
    model_says("done");
    model_select("");
    model_starts_tasks(ARGS("a"));
    model_says("finished");
    assert_int_equal(dgc("", ARGS("--mode", "auto", "-p", "go")).status, 0);
    model_select("a");
    assert_has(model_last_message(1), "the library");
    assert_has(model_last_message(2), "can only read");
    assert_has(model_last_message(4), "the library");
    assert_lacks(model_request(-1), CANARY);
}

TEST(a_write_grant_does_not_reach_the_rules_that_are_linked_into_it)
{
    grant_folders();
    on_host("mkdir ~/out/rules; ln -s ~/out/rules ~/.dgc/project-settings");
    assert_has(writing("auto", "~/out/rules/new"), UNASKED);
    inside("touch ~/out/beside; ! touch ~/out/rules/new");
    on_host("touch ~/out/rules/new");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(a_read_grant_reads_in_every_mode_and_writes_in_none),
        CONFINED(a_write_grant_follows_the_mode_but_not_into_what_other_programs_obey),
        CONFINED(a_write_grant_does_not_reach_the_rules_that_are_linked_into_it),
        CONFINED(credentials_inside_a_grant_stay_covered),
        CONFINED(a_sub_agent_has_the_grants_but_not_the_project_inside_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
