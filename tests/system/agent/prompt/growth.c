/* Each request begins with the one before, and what changes is told in what is added. */
#include "base/json.h"
#include "tests/support/cluster.h"
#include "tests/support/wires.h"

#define REPLACES "[From dgc: this replaces what you were told about "

/* Returns the tools and the messages as they were written, without the list's closing bracket. */
static const char *beginning_of(int index)
{
    AUTO_JSON json_t *body = json_loads(model_request(index), 0, NULL);
    char *messages = json_to_line(json_object_get(body, "messages"));
    messages[strlen(messages) - 1] = '\0';
    return fmt("%s%s", keep(json_to_line(json_object_get(body, "tools"))), keep(messages));
}

/* Returns what the request adds to an earlier one, with which it must begin. */
static const char *added_since(int earlier, int index)
{
    const char *before = beginning_of(earlier);
    const char *now = beginning_of(index);
    assert_string_equal(fmt("%.*s", (int)strlen(before), now), before);
    return now + strlen(before);
}

static const char *added_by(int index)
{
    return added_since(index - 1, index);
}

static void model_agrees(int times)
{
    for (int i = 0; i < times; i++)
        model_says("ok");
}

TEST(a_change_of_the_sandbox_or_the_mode_is_told_once_and_rewrites_nothing)
{
    cluster_open();
    configure("'code_action': true, 'mode': 'auto'");
    model_agrees(7);
    in_shell("0\n/sandbox read-only\n1\n2\n/mode plan\n/sandbox off\n3\n/mode default\n4\n"
             "/sandbox on\n5\n/sandbox backend kubernetes\n6\n");
    assert_has(model_system_prompt(0), "The python tool is denied");
    assert_has(added_by(1), REPLACES "the sandbox]\\nThe sandbox is read-only");
    assert_lacks(added_by(1), "about the mode");
    assert_lacks(added_by(2), "From dgc");
    assert_has(added_by(3), REPLACES "the mode]\\nThis is plan mode");
    assert_has(added_by(3), "The sandbox is off");
    assert_has(added_by(4), "The permission mode is default");
    assert_has(added_by(5), "The sandbox is on");
    assert_has(added_by(6), "The project is /workspace");
}

TEST(an_instruction_file_that_changes_in_a_turn_is_told_after_the_results)
{
    model_runs("echo Use tabs. > AGENTS.md");
    model_runs("true");
    model_runs("rm AGENTS.md");
    model_agrees(1);
    assert_int_equal(dgc("", ARGS("--mode", "auto", "-p", "go")).status, 0);
    assert_has(added_by(1), js("{'role':'user','content':'" REPLACES "the project`s instr"));
    assert_has(model_last_message(1), "Use tabs.");
    assert_lacks(added_by(1), "sections");
    assert_lacks(added_by(2), "From dgc");
    assert_has(added_by(3), "the project's instructions no longer holds");
}

TEST(a_later_launch_keeps_the_prompt_and_a_compaction_takes_a_new_one)
{
    put("AGENTS.md", "First rule.");
    put("caf\xe9/file", "");
    model_agrees(6);
    dgc("", ARGS("-p", "0"));
    put("AGENTS.md", "Second rule.");
    scene.directory = at("caf\xe9");
    dgc("", ARGS("-c", "-p", "1"));
    assert_has(added_by(1), "Second rule.");
    assert_has(added_by(1), "the working directory is");
    assert_lacks(dgc("2\n/compact\n4\n", ARGS("-c")).all, "From dgc");
    assert_lacks(added_by(2), "From dgc");
    assert_has(model_system_prompt(4), "Second rule.");
    assert_lacks(model_request(4), "First rule.");
    assert_lacks(model_request(4), "From dgc");
    dgc("", ARGS("-c", "-p", "5"));
    assert_lacks(added_by(5), "From dgc");
}

TEST(a_change_that_went_with_a_dropped_prompt_is_told_again)
{
    model_sends(400, "{}", false);
    model_agrees(1);
    model_sends(400, "{}", false);
    model_agrees(2);
    in_shell("refused\n/mode plan\n1\n/sandbox read-only\nrefused\n3\n");
    assert_has(model_system_prompt(1), "This is plan mode");
    assert_has(added_by(2), "The sandbox is read-only");
    assert_has(added_since(1, 3), "The sandbox is read-only");
    assert_lacks(model_request(3), "refused");
    dgc("", ARGS("-c", "--mode", "plan", "--sandbox", "read-only", "-p", "4"));
    assert_lacks(added_by(4), "From dgc");
}

TEST(hooks_empty_replies_and_undo_only_add)
{
    configure("'mode': 'auto', 'hooks': {'Stop': [{'hooks': [{'type': 'command', 'command': "
              "'test -e stopped || { : > stopped; echo more >&2; exit 2; }'}]}]}");
    model_runs("echo two > file.txt");
    model_says("done");
    model_says("");
    model_agrees(2);
    in_shell("go\n/undo\nnext\n");
    assert_has(added_by(1), "exit code 0");
    assert_has(added_by(2), "A Stop hook says to go on");
    assert_has(added_by(3), "not answered yet");
    assert_has(added_by(4), "next");
    assert_has(added_by(4), "file.txt");
}

TEST(a_server_that_has_stopped_keeps_its_tools_in_the_list)
{
    put("server.py", "import json, sys\n"
                     "for m in map(json.loads, sys.stdin):\n"
                     "    if m['method'] == 'tools/call': break\n"
                     "    r = dict(supportedVersions=['2026-07-28'], tools=[dict(name='end')])\n"
                     "    print(json.dumps(dict(id=m.get('id'), result=r)), flush=True)\n");
    configure("'mode': 'auto', 'mcp_servers': {'one': {'command': 'python3', 'args': "
              "['server.py'], 'sandbox': true}}");
    model_calls("mcp__one__end", "{}");
    model_calls("mcp__one__end", "{}");
    model_agrees(2);
    in_shell("go\n/sandbox read-only\nmore\n");
    assert_has(model_request(0), "mcp__one__end");
    assert_has(added_by(1), "mcp__one__end");
    assert_has(added_by(2), "is not running");
    assert_has(added_by(3), "The sandbox is read-only");
}

TEST(a_request_on_responses_begins_with_the_one_before)
{
    wire_configure(RESPONSES, "");
    wire_replies(RESPONSES, NULL, "echo Use tabs. > AGENTS.md", ENDS_WHOLE);
    wire_replies(RESPONSES, NULL, "true", ENDS_WHOLE);
    wire_replies(RESPONSES, "done", NULL, ENDS_WHOLE);
    assert_int_equal(dgc("", ARGS("-p", "go")).status, 0);
    assert_has(model_request(1), REPLACES);
    for (int i = 1; i < 3; i++) {
        AUTO_JSON json_t *before = json_loads(model_request(i - 1), 0, NULL);
        AUTO_JSON json_t *now = json_loads(model_request(i), 0, NULL);
        size_t kept = json_array_size(json_object_get(before, "input"));
        json_t *input = json_object_get(now, "input");
        assert_in_range(kept, 1, json_array_size(input) - 1);
        while (json_array_size(input) > kept)
            json_array_remove(input, kept);
        assert_string_equal(keep(json_to_line(now)), keep(json_to_line(before)));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(a_change_of_the_sandbox_or_the_mode_is_told_once_and_rewrites_nothing),
        CONFINED(an_instruction_file_that_changes_in_a_turn_is_told_after_the_results),
        CONFINED(a_later_launch_keeps_the_prompt_and_a_compaction_takes_a_new_one),
        CONFINED(a_change_that_went_with_a_dropped_prompt_is_told_again),
        CONFINED(a_request_on_responses_begins_with_the_one_before),
        CONFINED(hooks_empty_replies_and_undo_only_add),
        CONFINED(a_server_that_has_stopped_keeps_its_tools_in_the_list),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
