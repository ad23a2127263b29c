/* A link is no way round a rule on a path, for the file tools or for the instructions. */
#include "tests/support/model.h"

static const char *const restrictions[] = {"'permissions': {'deny': ['Read(.env)']}",
                                           "'sandbox_hide': ['keys']"};

TEST(instructions_that_link_to_a_restricted_file_are_named_and_not_sent)
{
    static const char *const links[] = {"ln -f", "ln -sf"};
    put("keys/.env", CANARY);
    put("DGC.md", "Prefer short names.");
    on_host("ln DGC.md CLAUDE.md");
    for (size_t i = 0; i < COUNT_OF(restrictions) * COUNT_OF(links); i++) {
        configure(restrictions[i / COUNT_OF(links)]);
        on_host(fmt("rm -f AGENTS.md; %s keys/.env AGENTS.md", links[i % COUNT_OF(links)]));
        model_says("done");
        assert_has(dgc("", ARGS("-p", "go")).err, "AGENTS.md is not read");
        assert_lacks(model_request(-1), CANARY);
        assert_has(model_system_prompt(-1), "Prefer short names.");
    }
    configure("'mode': 'default'");
    model_says("done");
    dgc("", ARGS("-p", "go"));
    assert_has(model_system_prompt(-1), CANARY);
}

TEST(file_tools_do_not_read_a_restricted_file_by_another_name)
{
    put("keys/.env", CANARY);
    on_host("ln keys/.env notes");
    assert_has(tool_gives(AUTO_MODE, "read_file", "{'path': 'notes'}"), CANARY);
    for (size_t i = 0; i < COUNT_OF(restrictions); i++) {
        configure(restrictions[i]);
        assert_has(tool_gives(AUTO_MODE, "read_file", "{'path': 'notes'}"), "is a hard link to");
        assert_lacks(tool_gives(AUTO_MODE, "grep", "{'pattern': 'canary'}"), CANARY);
        assert_has(tool_gives(AUTO_MODE, "edit_file",
                              "{'path': 'notes', 'old_string': 'canary', 'new_string': 'x'}"),
                   "is a hard link to");
    }
}

TEST(a_rule_outside_the_project_and_an_ask_rule_hold_too)
{
    put("~/private/key", CANARY);
    on_host("ln ~/private/key notes");
    configure("'permissions': {'deny': ['Read(~/private/**)']}");
    assert_has(tool_gives(AUTO_MODE, "read_file", "{'path': 'notes'}"), "the deny rule");
    configure("'permissions': {'ask': ['Read(~/private)']}");
    assert_has(tool_gives(AUTO_MODE, "read_file", "{'path': 'notes'}"), "the ask rule");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(instructions_that_link_to_a_restricted_file_are_named_and_not_sent),
        CONFINED(file_tools_do_not_read_a_restricted_file_by_another_name),
        CONFINED(a_rule_outside_the_project_and_an_ask_rule_hold_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
