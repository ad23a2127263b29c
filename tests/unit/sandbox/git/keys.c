/* The allowlist takes what git writes by itself, and nothing that names a program. */
#include "sandbox/git/keys.h"

#include "tests/support/scene.h"

TEST(a_key_is_listed_only_with_a_fitting_value)
{
    static const struct {
        const char *key;
        const char *value;
        enum git_key_kind kind;
    } cases[] = {
        {"core.filemode", "true", GIT_KEY_FORMAT},
        {"extensions.refstorage", "files:///elsewhere", GIT_KEY_UNLISTED},
        {"user.name", "A \"B\" é", GIT_KEY_PREFERENCE},
        {"user.name", "A\n[core]", GIT_KEY_UNLISTED},
        {"user.signingkey", "key", GIT_KEY_UNLISTED},
        {"core.fsmonitor", "true", GIT_KEY_UNLISTED},
        {"some.newkey", "true", GIT_KEY_UNLISTED},
        {"branch.a/b.c.remote", "origin", GIT_KEY_REMOTE},
        {"branch.main.remote", "../other", GIT_KEY_UNLISTED},
        {"remote.origin.fetch", "+refs/heads/*:refs/remotes/origin/*", GIT_KEY_REMOTE},
        {"remote.origin.url", "https://example.org/a/b.git", GIT_KEY_REMOTE},
        {"remote.origin.url", "git@example.org:a/b.git", GIT_KEY_REMOTE},
        {"remote.origin.url", "/srv/a b", GIT_KEY_LOCAL_URL},
        {"remote.origin.url", "file:///srv/a", GIT_KEY_LOCAL_URL},
        {"remote.origin.url", "ext::program", GIT_KEY_UNLISTED},
        {"remote.origin.url", "helper://example.org", GIT_KEY_UNLISTED},
        {"remote.origin.url", "ssh://-option/a", GIT_KEY_UNLISTED},
        {"remote.https://example.org/.url", "https://example.net/", GIT_KEY_UNLISTED},
        {"submodule.a.update", "rebase", GIT_KEY_REMOTE},
        {"submodule.a.update", "!program", GIT_KEY_UNLISTED},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        if (git_key_classify(cases[i].key, cases[i].value) != cases[i].kind)
            fail_msg("wrong kind for %s = %s", cases[i].key, cases[i].value);
    }
}

static bool first_is_harmless(const char *text)
{
    AUTO(git_config) config = {.skips_includes = true};
    assert_true(git_config_read(&config, put("config", text), NULL));
    return git_key_is_harmless(&config, &config.settings[0]);
}

TEST(missing_objects_come_only_from_the_network)
{
    assert_true(
        first_is_harmless("[remote \"a\"]\npromisor = true\nurl = https://example.org/a\n"));
    assert_false(first_is_harmless("[remote \"a\"]\npromisor = true\n"));
    assert_false(first_is_harmless(
        "[remote \"a\"]\npromisor = true\nurl = a\nurl = https://example.org/a\n"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_key_is_listed_only_with_a_fitting_value),
        CASE(missing_objects_come_only_from_the_network),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
