/* /init, /model and /compact. */
#include <unistd.h>

#include "tests/support/pane.h"

static void model_writes_the_file(void)
{
    model_calls("write_file", "{'path': 'AGENTS.md', 'content': 'Run make.'}");
    model_says("done");
}

TEST(init_writes_only_with_the_usual_permission)
{
    model_writes_the_file();
    in_shell("/init\n");
    assert_has(model_last_message(0), "Draft an AGENTS.md for this project.");
    assert_has(model_last_message(0), at("AGENTS.md"));
    assert_false(exists("AGENTS.md"));
    model_writes_the_file();
    dgc("/init In French.\n", AUTO_MODE);
    assert_has(model_last_message(2), "In French.");
    assert_string_equal(get("AGENTS.md"), "Run make.");
}

TEST(init_improves_the_file_that_is_there)
{
    static const char *const names[] = {"CLAUDE.md", "AGENTS.md"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        put(names[i], fmt("The rule of %s.\n", names[i]));
        model_says("done");
        in_shell("/init\n");
        assert_has(model_last_message(-1), fmt("Improve %s for this project.", names[i]));
        assert_has(model_last_message(-1), "Do not replace it.");
        assert_has(model_system_prompt(-1), fmt("The rule of %s.", names[i]));
    }
}

TEST(init_only_shows_its_draft_where_nothing_can_be_written)
{
    model_says("the draft");
    assert_has(dgc("/init\n", ARGS("--mode", "plan")).all, "type /mode default");
    assert_has(model_last_message(-1), "give the text in your reply");
    model_says("the draft");
    assert_has(in_shell("/sandbox read-only\n/init\n"), "type /sandbox on");
    assert_has(model_last_message(-1), "give the text in your reply");
}

TEST(the_focus_reaches_one_summary_and_the_nested_hooks)
{
    configure("'hooks': {'PreCompact': [{'command': 'cat >> flat'}, "
              "{'hooks': [{'type': 'command', 'command': 'cat >> nested'}]}]}");
    for (int i = 0; i < 4; i++)
        model_says("words");
    in_shell("one\n/compact the \"parser\" bug\ntwo\n/compact\n");
    assert_has(model_system_prompt(1), "keep above all:\nthe \"parser\" bug");
    assert_lacks(model_request(3), "parser");
    assert_int_equal(count_in(get("nested"), "\"custom_instructions\":\"the \\\"parser\\\" bug\""),
                     1);
    assert_string_equal(get("flat"), js("{'messages':2}\n{'messages':3}\n"));
}

static void lists_many_models(void)
{
    AUTO(buffer) list = {0};
    for (int i = 100; i < 500; i++)
        buffer_format(&list, "{'id': 'model-%d'}, ", i);
    model_sends(200, js("{'data': [%s{'id': 'zeta'}]}", list.data), false);
}

TEST(model_offers_the_list_with_the_current_one_selected)
{
    assert_has(in_shell("/model zeta\n/model\n"), "Model: zeta at ");
    assert_string_equal(model_probes(), "");
    assert_int_equal(model_connection_count(), 0);

    lists_many_models();
    pane_start("");
    pane_enter("/model");
    assert_has(pane_shows("▸ zeta  (current)\n  model-100\n"), "1 of 401");
    KEYS("L-43x");
    pane_shows("Nothing matches");
    KEYS("BSpace", "Down");
    pane_shows("  model-430\n▸ model-431\n");
    KEYS("Enter");
    pane_shows("Model: model-431 at ");
    assert_has(get("~/.dgc/config.json"), "model-431");

    model_sends(200, js("{'data': []}"), false);
    pane_enter("/model");
    assert_has(pane_shows("it lists no model"), "Type /model NAME");

    model_sends(200, "", true);
    pane_enter("/model");
    pane_shows("Asking for the models");
    KEYS("Escape");
    pane_lacks("Asking for the models");
    assert_has(get("~/.dgc/config.json"), "model-431");
    pane_finish();
}

TEST(model_names_the_cause_when_the_endpoint_is_down)
{
    int port = 0;
    close(listen_on_loopback(&port));
    pane_start(fmt("--base-url http://127.0.0.1:%d/v1 --model mine", port));
    pane_enter("/model");
    const char *screen = pane_shows("Start the server and type /model again");
    assert_has(screen, "Model: mine at ");
    assert_has(screen, "The endpoint gave no list of models: ");
    pane_enter("a prompt");
    assert_lacks(pane_shows("cannot reach a model"), "Where is your model?");
    pane_finish();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(init_writes_only_with_the_usual_permission),
        CASE(init_improves_the_file_that_is_there),
        CONFINED(init_only_shows_its_draft_where_nothing_can_be_written),
        CONFINED(the_focus_reaches_one_summary_and_the_nested_hooks),
        CONFINED(model_offers_the_list_with_the_current_one_selected),
        CONFINED(model_names_the_cause_when_the_endpoint_is_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
