/* A launch with no model set. The default address is dialled, so this has a network of its own. */
#include "tests/support/mounts.h"
#include "tests/support/pane.h"

static void start_without_model(void)
{
    if (!make_network_private())
        skip_because("no network namespace can be made, and the default address must not be asked");
    /* The scene's server was started outside the new network. */
    model_close();
    model_open();
    put("~/.dgc/config.json", "{}");
}

static const char *packet_counts(void)
{
    return on_host("cat /proc/net/snmp /proc/net/snmp6 2>/dev/null; true");
}

TEST(a_launch_is_silent_and_the_first_prompt_leads_into_connect)
{
    start_without_model();
    model_sends(200, js("{'data': [{'id': 'small'}]}"), false);
    model_says("hello there");
    const char *before = packet_counts();
    pane_start("");
    pane_enter("/status");
    assert_lacks(pane_shows("none is set, so"), "Esc cancels");
    assert_string_equal(packet_counts(), before);

    KEYS("first line", "C-j", "second line", "Enter");
    assert_has(pane_shows("Where is your model?"), "Your prompt is kept");
    assert_string_not_equal(packet_counts(), before);
    KEYS("Escape");
    pane_shows("Nothing was changed.");
    pane_shows("─\n› first line\n  second line\n");
    assert_string_equal(get("~/.dgc/config.json"), "{}");

    KEYS("Enter");
    pane_shows("Where is your model?");
    pane_enter("another");
    pane_enter(model_url());
    pane_shows("▸ small");
    KEYS("Enter");
    pane_shows("Connected to small");
    pane_shows("─\n› first line\n  second line\n");
    assert_int_equal(model_request_count(), 1);
    KEYS("Enter");
    pane_shows("hello there");
    assert_string_equal(model_last_message(-1), "first line\nsecond line");
    pane_finish();
}

TEST(line_mode_keeps_the_draft_on_a_terminal_and_asks_nothing_of_a_pipe)
{
    start_without_model();
    const char *piped = in_shell("hello\n");
    assert_has(piped, "cannot reach a model at");
    assert_lacks(piped, "Where is your model?");

    struct process *shell = start_on_terminal(dgc_argv(ARGS("--classic", "my draft")));
    expect(shell, "Where is your model?");
    type(shell, "\n");
    expect(shell, "Nothing was changed.");
    expect(shell, "my draft");
    type(shell, "\025/exit\n");
    assert_int_equal(finish(shell).status, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(a_launch_is_silent_and_the_first_prompt_leads_into_connect),
        CONFINED(line_mode_keeps_the_draft_on_a_terminal_and_asks_nothing_of_a_pipe),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
