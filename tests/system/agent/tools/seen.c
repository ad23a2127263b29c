/* No tool drops a change that the model has not seen. A command stands in for the user's editor. */
#include "base/json.h"
#include "tests/support/tasks.h"

#define STALE "has changed since you last saw it"
#define READ "read_file", "{'path': 'file.txt'}"
#define WRITE "write_file", "{'path': 'file.txt', 'content': 'whole\\n'}"
#define SAVE "echo mine >> file.txt"

/* Runs the queued calls in one turn, and returns the last result. */
static const char *go(const char *const *arguments)
{
    model_says("over");
    assert_int_equal(dgc("", arguments).status, 0);
    return model_last_message(-1);
}

#define GO(...) go(ARGS("--mode", "auto", "-p", __VA_ARGS__))

/* Queues one reply with two calls. */
static void model_calls_both(const char *first, const char *first_arguments, const char *second,
                             const char *second_arguments)
{
    AUTO_JSON json_t *event =
        json_pack("{s[{ss s{s[{si ss s{ss ss}} {si ss s{ss ss}}]}}]}", "choices", "finish_reason",
                  "tool_calls", "delta", "tool_calls", "index", 0, "id", "a", "function", "name",
                  first, "arguments", js("%s", first_arguments), "index", 1, "id", "b", "function",
                  "name", second, "arguments", js("%s", second_arguments));
    model_sends(200, fmt("data: %s\n\ndata: [DONE]\n\n", keep(json_to_line(event))), false);
}

TEST(only_what_would_drop_the_difference_is_refused)
{
    static const char *const calls[][3] = {
        {WRITE, STALE},
        {"apply_patch", "{'path': 'file.txt', 'patch': '*** Delete File: file.txt'}", STALE},
        {"edit_file",
         "{'path': 'file.txt', 'old_string': 'ne', 'new_string': '', 'replace_all': true}", STALE},
        {"edit_file", "{'path': 'file.txt', 'old_string': 'one', 'new_string': 'two'}", "Changed"},
        {"apply_patch", "{'path': 'file.txt', 'patch': '@@\\n-two\\n+three'}", "Changed"},
        {WRITE, STALE},
        {READ, "1\tthree\n2\tmine\n"},
        {"edit_file", "{'path': 'file.txt', 'old_string': 'three', 'new_string': '4'}", "Changed"},
        {WRITE, "Changed"},
        {"bash", "{'command': '" SAVE "'}", ""},
        {WRITE, STALE},
        {"write_file", "{'path': 'file.txt', 'content': 'whole\\nmine\\n'}", "Changed"},
        {"bash", "{'command': 'rm file.txt'}", ""},
        {WRITE, "Created"},
    };
    put("file.txt", "one\n");
    model_calls(READ);
    model_runs(SAVE);
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        model_calls(calls[i][0], calls[i][1]);
    GO("go");
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        assert_has(model_last_message((int)i + 3), calls[i][2]);
}

TEST(a_newer_version_is_known_only_when_all_its_lines_were_shown)
{
    put("file.txt", "a\nb\nc\n");
    model_calls("read_file", "{'path': 'file.txt', 'limit': 1}");
    model_runs(SAVE);
    model_calls("read_file", "{'path': 'file.txt', 'limit': 2}");
    model_calls("read_file", "{'path': 'file.txt', 'offset': 4}");
    model_calls(WRITE);
    model_calls("read_file", "{'path': 'file.txt', 'offset': 3}");
    model_calls(WRITE);
    assert_has(GO("go"), "Changed");
    assert_has(model_last_message(5), STALE);
}

TEST(a_read_does_not_vouch_for_a_call_of_the_same_reply)
{
    model_calls(READ);
    model_runs(SAVE);
    model_calls_both(READ, WRITE);
    model_runs(SAVE);
    model_calls_both(READ, "edit_file",
                     "{'path': 'file.txt', 'old_string': 'one', 'new_string': '1'}");
    model_calls(WRITE);
    put("file.txt", "one\n");
    assert_has(GO("go"), "Changed");
    assert_has(model_last_message(3), STALE);
}

TEST(attachments_and_instructions_count_as_seen)
{
    model_says("seen");
    in_shell("see @file.txt\n");
    on_host(SAVE);
    model_calls(WRITE);
    assert_has(GO("go", "--continue"), STALE);
    model_calls(WRITE);
    model_says("over");
    dgc("see @file.txt\n", ARGS("--continue", "--mode", "auto"));
    assert_has(model_last_message(-1), "Changed");
    put("AGENTS.md", "Be brief.\n");
    model_calls_both("bash", "{'command': 'echo Mine. >> AGENTS.md'}", "write_file",
                     "{'path': 'AGENTS.md', 'content': 'Other.'}");
    GO("go");
    assert_has(model_request(-1), STALE);
}

TEST(a_prompt_that_was_dropped_showed_nothing)
{
    model_calls(READ);
    GO("go");
    on_host(SAVE);
    model_sends(400, "{}", false);
    assert_has(dgc("see @file.txt\n", ARGS("--continue")).all, "Attached file.txt");
    model_says("hello");
    dgc("", ARGS("--continue", "-p", "hello"));
    model_calls(WRITE);
    assert_has(GO("go", "--continue"), STALE);
}

TEST(what_was_seen_outlasts_a_summary_and_a_launch_but_not_the_conversation)
{
    model_calls(READ);
    model_says("read");
    model_says("a summary");
    in_shell("go\n/compact\n");
    assert_int_equal(model_request_count(), 3);
    on_host(SAVE);
    model_calls(WRITE);
    model_says("refused");
    model_calls(WRITE);
    model_says("written");
    dgc("go\n/clear\ngo\n", ARGS("--continue", "--mode", "auto"));
    assert_has(model_last_message(4), STALE);
    assert_has(model_last_message(6), "Changed");
}

TEST(a_sub_agent_knows_what_it_read_and_its_merge_is_news_to_the_parent)
{
    model_select("one");
    model_calls(READ);
    model_runs(SAVE);
    model_calls(WRITE);
    model_says("done");
    model_select("");
    model_calls(READ);
    model_starts_tasks(ARGS("one"));
    model_calls(WRITE);
    assert_has(GO("go"), STALE);
    assert_has(task_saw("one"), STALE);
    assert_has(get("file.txt"), "mine");
}

TEST(a_diff_removes_only_the_lines_that_it_lists)
{
    static const char *const hunks[] = {"", "@@\\n-a", "@@\\n-a\\n-b"};
    put("file.txt", "a\nb\n");
    for (size_t i = 0; i < COUNT_OF(hunks); i++)
        model_calls(
            "apply_patch",
            fmt("{'path': 'file.txt', 'patch': '--- a/file.txt\\n+++ /dev/null\\n%s'}", hunks[i]));
    assert_has(GO("go"), "Removed");
    assert_has(model_last_message(1), "not all of its lines");
    assert_has(model_last_message(2), "not all of its lines");
}

TEST(edits_of_several_processes_all_arrive_in_all_names)
{
    enum {
        EDITS = 12
    };
    static const char *const names[] = {"a", "b", "c"};
    struct process *running[COUNT_OF(names)];
    on_host(
        "{ for n in a b c; do seq -f \"$n%g open\" 0 11; done; seq 100000; } > a; ln a b; ln a c");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        model_select(names[i]);
        for (int n = 0; n < EDITS; n++)
            model_calls("edit_file",
                        fmt("{'path': '%s', 'old_string': '%s%d open', 'new_string': 'done'}",
                            names[i], names[i], n));
        model_says("over");
    }
    for (size_t i = 0; i < COUNT_OF(names); i++)
        running[i] =
            start_without_input(dgc_argv(ARGS("--mode", "auto", "-p", fmt("%s: go", names[i]))));
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_int_equal(finish(running[i]).status, 0);
    assert_string_equal(on_host("test a -ef b; test a -ef c; grep -c done a"), "36\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(only_what_would_drop_the_difference_is_refused),
        CONFINED(a_newer_version_is_known_only_when_all_its_lines_were_shown),
        CONFINED(a_read_does_not_vouch_for_a_call_of_the_same_reply),
        CONFINED(attachments_and_instructions_count_as_seen),
        CONFINED(a_prompt_that_was_dropped_showed_nothing),
        CONFINED(what_was_seen_outlasts_a_summary_and_a_launch_but_not_the_conversation),
        CONFINED(a_sub_agent_knows_what_it_read_and_its_merge_is_news_to_the_parent),
        CONFINED(a_diff_removes_only_the_lines_that_it_lists),
        CONFINED(edits_of_several_processes_all_arrive_in_all_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
