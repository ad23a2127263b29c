/* A secret in the project's settings reaches neither commands nor tools. */
#include "tests/support/model.h"

#define KEY "sk-0123456789abcdefghij"

static void put_settings(const char *members)
{
    put(".dgc/config.json", js("{%s}", members));
}

TEST(commands_read_only_settings_that_hold_no_secret)
{
    static const char *const with_secret[] = {
        "'api_key': '" KEY "'",
        "'search_api_key': '" KEY "'",
        "/* 'api_key': '" KEY "' */",
        "'base_url': 'http://me:" KEY "@localhost/'",
        "'mcp_servers': {'a': {'command': 'a', 'env': {'PAT': '" KEY "'}}}",
        "'mcp_servers': {'a': {'command': 'a', 'args': ['--token', '" KEY "']}}",
        "'mcp_servers': {'a': {'command': 'a', 'args': ['--token=" KEY "']}}"};
    for (size_t i = 0; i < COUNT_OF(with_secret); i++) {
        put_settings(with_secret[i]);
        assert_has(on_host("cat .dgc/config.json"), KEY);
        struct outcome outcome = confined("cat .dgc/config.json; echo ran");
        assert_has(outcome.out, "ran");
        assert_lacks(outcome.all, KEY);
    }
    put_settings("'max_tokens': 9, 'api_key': '', 'permissions': {'deny': ['Read(*.key)']},"
                 "'mcp_servers': {'a': {'command': 'a', 'env': {'DEBUG': '1'}}}");
    assert_has(inside("cat .dgc/config.json"), "DEBUG");
}

TEST(git_stays_clean_unless_it_tracks_the_file_and_then_the_user_is_told)
{
    put_settings("'api_key': '" KEY "'");
    struct outcome outcome = confined("git add -A && git status --short");
    assert_int_equal(outcome.status, 0);
    assert_lacks(outcome.out, ".dgc");
    assert_lacks(outcome.err, "secret");
    on_host("git add .dgc");
    assert_has(confined("true").err, "What is committed stays readable");
}

TEST(trust_and_links_do_not_uncover_the_file)
{
    put("real.json", js("{'api_key': '" KEY "'}"));
    on_host("mkdir .dgc; ln -s ../real.json .dgc/config.json; cp real.json .dgc/config.json~");
    assert_lacks(confined("cat .dgc/* real.json").all, KEY);
    on_host("mv real.json .dgc/config.json");
    assert_lacks(tool_gives(ARGS("--trust", "--mode", "auto"), "bash", "{'command': 'cat .dgc/*'}"),
                 KEY);
    assert_has(model_headers(-1), KEY);
}

TEST(file_tools_keep_the_secret_even_without_a_sandbox)
{
    const char *const *off = ARGS("--sandbox", "off", "--mode", "auto");
    put_settings("'subagent_api_key': '" KEY "'");
    on_host("ln .dgc/config.json linked");
    assert_has(tool_gives(off, "read_file", "{'path': '.dgc/config.json'}"), "hold a secret");
    assert_has(tool_gives(off, "read_file", "{'path': 'linked'}"), "hold a secret");
    assert_has(tool_gives(off, "grep", "{'pattern': 'sk-'}"), "2 files were left out");
    assert_has(tool_gives(off, "edit_file",
                          "{'path': '.dgc/config.json', 'old_string': 'sk', 'new_string': 's'}"),
               "hold a secret");
}

TEST(neither_a_sub_agent_nor_a_review_gets_the_secret)
{
    put_settings("'api_key': '" KEY "'");
    model_starts_tasks(ARGS("a"));
    model_says("done");
    model_select("a");
    model_runs("cat .dgc/config.json; echo ran");
    model_calls("read_file", "{'path': '.dgc/config.json'}");
    model_says("done");
    dgc("", ARGS("--mode", "auto", "-p", "go"));
    assert_has(model_last_message(1), "ran");
    assert_has(model_last_message(2), "hold a secret");
    assert_lacks(model_request(2), KEY);

    model_forget();
    model_select("");
    put("file.txt", "changed\n");
    on_host("git add -A");
    model_says(js("{'findings': []}"));
    assert_has(dgc("", ARGS("review")).all, ".dgc/config.json");
    assert_has(model_request(0), "changed");
    assert_lacks(model_request(0), KEY);
}

TEST(a_backend_that_cannot_hide_says_so_and_still_runs)
{
    configure("'sandbox_backend': 'gate'");
    put_settings("'api_key': '" KEY "'");
    struct outcome outcome = confined("echo ran");
    assert_has(outcome.out, "ran");
    assert_has(outcome.err, "holds a secret, which gate cannot hide");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(commands_read_only_settings_that_hold_no_secret),
        CONFINED(git_stays_clean_unless_it_tracks_the_file_and_then_the_user_is_told),
        CONFINED(trust_and_links_do_not_uncover_the_file),
        CONFINED(neither_a_sub_agent_nor_a_review_gets_the_secret),
        CASE(file_tools_keep_the_secret_even_without_a_sandbox),
        CASE(a_backend_that_cannot_hide_says_so_and_still_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
