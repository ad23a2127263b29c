#include "config/trust.h"
#include "config/config.h"
#include "tests/support/model.h"

static void load(struct config *config, bool trust)
{
    AUTO(strings) environment = {0};
    strings_extend(&environment, &scene.environment);
    const struct config_flags flags = {.trust = trust, .needs_key = true};
    assert_true(config_load(config, environment.items, scene.directory, &flags, NULL));
}

static bool launch_is_trusted(bool trust)
{
    AUTO(config) config = {0};
    load(&config, trust);
    return project_settings_trusted_now(&config.project, NULL);
}

TEST(an_edit_or_a_new_file_in_any_covered_place_ends_trust_at_once)
{
    static const char *const files[] = {".dgc/commands/a.md",          ".claude/settings.json",
                                        ".claude/settings.local.json", ".mcp.json",
                                        ".claude/hooks/guard.sh",      ".claude/commands/team/a.md",
                                        ".claude/skills/a/SKILL.md",   ".agents/skills/a/SKILL.md"};
    put(".claude/commands/first.md", "text");
    for (size_t i = 0; i < 2 * COUNT_OF(files); i++) {
        assert_true(launch_is_trusted(true));
        AUTO(config) running = {0};
        load(&running, false);
        put(".claude/notes.txt", fmt("%zu", i));
        assert_true(project_settings_trusted_now(&running.project, NULL));
        put(files[i / 2], i % 2 ? "{ }" : "{}");
        assert_false(project_settings_trusted_now(&running.project, NULL));
        assert_false(launch_is_trusted(false));
    }
}

TEST(restoring_the_files_does_not_bring_an_ended_trust_back)
{
    static const char *const changes[] = {"echo more >> .claude/commands/a.md", "rm -r .claude"};
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        put(".claude/commands/a.md", "text");
        assert_true(launch_is_trusted(true));
        on_host(changes[i]);
        assert_false(launch_is_trusted(false));
        put(".claude/commands/a.md", "text");
        assert_false(launch_is_trusted(false));
    }
}

TEST(links_between_folders_of_skills_are_trusted_with_their_targets)
{
    put("shared/a/SKILL.md", "text");
    on_host("mkdir .claude .agents; ln -s ../shared .agents/skills; "
            "ln -s ../.agents/skills .claude/skills; ln -s gone shared/broken; "
            "ln -s . shared/loop; ln -s ~ shared/outside");
    assert_true(launch_is_trusted(true));
    assert_true(launch_is_trusted(false));
    put("shared/a/SKILL.md", "other");
    assert_false(launch_is_trusted(false));
    assert_true(launch_is_trusted(true));
    put("shared/gone", "text");
    assert_false(launch_is_trusted(false));
}

TEST(a_skill_that_appears_after_the_launch_cannot_be_trusted_unseen)
{
    AUTO(config) config = {0};
    AUTO(error) error = {0};
    load(&config, false);
    put(".claude/skills/a/SKILL.md", "text");
    assert_false(config_trust_project(&config, &error));
    assert_has(error.message, "Restart dgc");
}

TEST(the_digest_of_a_lone_dgc_folder_is_that_of_the_first_release)
{
    put(".dgc/config.json", "{\"mode\": \"auto\"}");
    put(".dgc/commands/a.md", "text");
    assert_string_equal(keep(trust_digest(scene.directory, TRUST_ALL, NULL)),
                        "49bbc4d52e1da8193216514c4d43b179e716d9e91380166112736a7cafae8a5a");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(an_edit_or_a_new_file_in_any_covered_place_ends_trust_at_once),
        CASE(restoring_the_files_does_not_bring_an_ended_trust_back),
        CASE(links_between_folders_of_skills_are_trusted_with_their_targets),
        CASE(a_skill_that_appears_after_the_launch_cannot_be_trusted_unseen),
        CASE(the_digest_of_a_lone_dgc_folder_is_that_of_the_first_release),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
