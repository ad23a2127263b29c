/* The model's keys stay out of the log. */
#include "sandbox/report/log.h"
#include "config/connection.h"
#include "tests/support/model.h"

#define LOG "~/.dgc/sandbox.jsonl"

TEST(no_key_is_logged_wherever_it_was_configured)
{
    configure("'api_key': 'in-config-1', 'subagent_api_key': 'tiny'");
    put("~/.dgc/secrets.json", js("{'endpoint_keys': {'a': 'in-secrets-1'}}"));
    put(".dgc/config.json", js("{'api_key': 'in-project-1'}"));
    set_variable("DGC_API_KEY", "in-variable-1");
    set_variable("DGC_SUBAGENT_API_KEY_FILE", put("~/key", "in-file-1\n"));
    inside(": in-config-1 tiny in-secrets-1 xin-project-1x in-variable-1 in-file-1 destiny");
    assert_has(get(LOG), ": *** *** *** x***x *** *** destiny");
}

TEST(no_part_of_a_key_is_left_where_a_long_command_is_cut)
{
    set_variable("DGC_API_KEY", "QQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQ");
    inside(fmt(": %01970d QQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQ", 0));
    assert_has(get(LOG), "000 ***");
    assert_lacks(get(LOG), "QQ");
}

TEST(a_grant_and_the_projects_path_are_masked_too)
{
    set_variable("DGC_API_KEY", "project");
    set_variable("DGC_SUBAGENT_API_KEY", "in-variable-1");
    const char *shown = in_shell("/sandbox network allow in-variable-1.test\n/sandbox log\n");
    assert_has(shown, "sandbox_network_allow ***.test");
    assert_lacks(get(LOG), "in-variable-1");
    assert_lacks(get(LOG), "/project");
}

TEST(a_key_that_is_given_later_is_masked_for_a_running_sub_agent_too)
{
    AUTO(config) config = {0};
    AUTO(host) sub_agent = {0};
    char *no_variables[] = {NULL};
    assert_true(config_load(&config, strings_vector(&scene.environment), scene.project,
                            &(struct config_flags){0}, NULL));
    host_copy(&sub_agent, &config.host);
    sub_agent.parent = &config.host;
    const struct connection connection = {model_url(), "model", "Given-Later", true, API_AUTO};
    assert_true(connection_adopt(&config, &connection, no_variables, NULL));
    log_grant(&config.host, true, "sandbox_read_allow", "/Given-Later");
    log_grant(&sub_agent, true, "sandbox_network_allow", "given-later.test");
    assert_has(get(LOG), "/***");
    assert_has(get(LOG), "***.test");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(no_key_is_logged_wherever_it_was_configured),
        CONFINED(no_part_of_a_key_is_left_where_a_long_command_is_cut),
        CONFINED(a_grant_and_the_projects_path_are_masked_too),
        CASE(a_key_that_is_given_later_is_masked_for_a_running_sub_agent_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
