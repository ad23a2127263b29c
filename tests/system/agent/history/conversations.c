/* Saving a conversation as it happens, and going on with it. */
#include <signal.h>
#include <string.h>

#include "base/text.h"
#include "tests/support/model.h"

static const char *saved_file(void)
{
    return keep(text_trimmed(on_host("ls ~/.dgc/conversations/*/*.jsonl")));
}

static const char *saved_id(void)
{
    return keep(text_trimmed(on_host(fmt("basename '%s' .jsonl", saved_file()))));
}

static void talk(const char *const *arguments, const char *reply)
{
    model_says(reply);
    assert_string_equal(dgc("", arguments).out, fmt("%s\n", reply));
}

TEST(it_is_private_versioned_and_only_appended_to)
{
    talk(ARGS("-p", "first question"), "first answer");
    const char *before = get(saved_file());
    assert_non_null(text_after(before, js("{'format':'dgc-conversation','version':2,")));
    assert_string_equal(on_host(fmt("stat -c %%a '%s'", saved_file())), "600\n");
    talk(ARGS("-c", "-p", "second question"), "second answer");
    assert_has(model_request(-1), "first answer");
    assert_non_null(text_after(get(saved_file()), before));
    talk(ARGS("--resume", saved_id(), "-p", "third"), "third answer");
    assert_has(model_request(-1), "second answer");

    const char *id = saved_id();
    model_says("other");
    model_says("back");
    assert_has(in_shell(fmt("new topic\n/resume\n/resume %s\nagain\n", id)), "first question");
    assert_lacks(model_request(-2), "first answer");
    assert_has(model_request(-1), "third answer");
    assert_lacks(model_request(-1), "new topic");
}

TEST(what_cannot_be_resumed_is_a_usage_error_and_stays_untouched)
{
    assert_int_equal(dgc("", ARGS("-c", "-p", "x")).status, 2);
    assert_has(dgc("", ARGS("--resume", "../x", "-p", "x")).err, "no conversation \"../x\"");
    talk(ARGS("-p", "x"), "y");
    struct process *holder = start(dgc_argv(ARGS("-c")));
    expect(holder, "Resumed");
    assert_has(dgc("", ARGS("-c", "-p", "x")).err, "open in another dgc");
    finish(holder);
    const char *later = js("{'format':'dgc-conversation','version':3}\n");
    put(saved_file(), later);
    assert_has(dgc("", ARGS("-c", "-p", "x")).err, "Upgrade dgc");
    assert_string_equal(get(saved_file()), later);
    assert_int_equal(model_request_count(), 1);
}

TEST(a_crash_loses_at_most_the_last_record)
{
    model_runs("echo early result");
    model_runs(sleeper());
    struct process *turn = start_without_input(dgc_argv(ARGS("--mode", "auto", "-p", "the task")));
    await(sleeper_runs());
    kill(turn->pid, SIGKILL);
    finish(turn);
    on_host(fmt("printf '{\"type\":\"mess' >> '%s'", saved_file()));
    talk(ARGS("-c", "-p", "go on"), "fine");
    assert_has(model_request(-1), "the task");
    assert_has(model_request(-1), "early result\\n");
    assert_has(model_request(-1), "It may or may not have run");
    assert_lacks(dgc("", ARGS("-c")).err, "damaged");
}

/* Jansson passes over a NUL that follows a number, so such a header counts as valid. */
TEST(a_nul_in_the_header_loses_no_record)
{
    talk(ARGS("-p", "the task"), "fine");
    on_host(fmt("sed -i '1s/\"version\":[0-9]*/&\\x00/' '%s'", saved_file()));
    assert_string_equal(on_host(fmt("tr -dc '\\0' < '%s' | wc -c", saved_file())), "1\n");
    talk(ARGS("-c", "-p", "go on"), "fine");
    assert_has(model_request(-1), "the task");
}

TEST(a_damaged_prompt_makes_no_call)
{
    talk(ARGS("-p", "first"), "fine");
    const char *record = js("{'message':{'role':'user','content':'odd','calls':[{'id':'stray'}]}}");
    put(saved_file(), fmt("%s%s\n", get(saved_file()), record));
    talk(ARGS("-c", "-p", "go on"), "fine");
    assert_has(model_request(-1), "odd");
    assert_lacks(model_request(-1), "stray");
}

TEST(a_full_disk_stops_the_turn_and_loses_nothing_once_emptied)
{
    model_says("first answer");
    model_runs(fmt("touch ran # %020000d", 0));
    model_says("third answer");
    put("~/.dgc/conversations/.keep", "");
    put("~/lines", "first\n!cat /dev/zero > ~/.dgc/conversations/filler\nsecond\n"
                   "!rm ~/.dgc/conversations/filler\nthird\n");
    struct outcome outcome = unconfined(fmt(
        "bwrap --unshare-user --dev-bind / / --size 200000 --tmpfs ~/.dgc/conversations sh -c "
        "'%s --sandbox off --mode auto < ~/lines && cat ~/.dgc/conversations/*/*.jsonl > ~/saved'",
        dgc_path()));
    if (strstr(outcome.err, "Unknown option --size"))
        skip_because("this bubblewrap cannot make a small file system");
    assert_has(outcome.err, "the conversation cannot be saved");
    assert_has(outcome.err, "No space left");
    assert_false(exists("ran"));
    assert_string_equal(on_host("python3 -c 'import json, sys\n"
                                "for l in sys.stdin:\n if \"message\" in json.loads(l): "
                                "print(json.loads(l)[\"message\"][\"content\"][:7])' < ~/saved"),
                        "first\nfirst a\nsecond\n\nNot run\nthird\nthird a\n");
}

TEST(resuming_restores_neither_the_sandbox_nor_the_mode)
{
    model_runs("cat ~/private/notes > copy");
    talk(ARGS("--sandbox", "off", "--network", "on", "--mode", "auto", "-p", "x"), "y");
    assert_string_equal(get("copy"), CANARY);
    const char *output = dgc("/sandbox\n/mode\n!cat ~/private/notes\n", ARGS("-c")).all;
    assert_has(output, "Sandbox: on (backend bwrap, network off)");
    assert_has(output, "Mode: default");
    assert_lacks(output, CANARY);
}

TEST(a_compacted_conversation_resumes_from_its_summary)
{
    model_says("long answer");
    model_says("the gist");
    assert_has(in_shell("question\n/compact\n"), "Compacted 2 messages");
    talk(ARGS("-c", "-p", "next"), "fine");
    assert_has(model_request(-1), "the gist");
    assert_lacks(model_request(-1), "long answer");
}

TEST(a_prompt_that_fills_the_context_is_compacted_once)
{
    configure("'context_size': 8000");
    put("big.txt", fmt("%030000d", 0));
    model_calls("glob", "{'pattern': '*'}");
    model_says("the gist");
    model_calls("glob", "{'pattern': 'file*'}");
    model_says("done");
    in_shell("read @big.txt\n");
    assert_int_equal(model_request_count(), 4);
    assert_string_equal(model_last_message(3), "file.txt\n");
    assert_has(model_request(3), "read @big.txt");
}

TEST(hooks_learn_of_a_resumption)
{
    configure("'hooks': {'SessionStart': [{'matcher': 'resume', 'hooks': [{'type': 'command', "
              "'command': 'cat > payload'}]}]}");
    talk(ARGS("-p", "x"), "y");
    assert_false(exists("payload"));
    talk(ARGS("-c", "-p", "x"), "y");
    assert_has(get("payload"), js("'source':'resume'"));
    assert_has(get("payload"), js("'session_id':'%s'", saved_id()));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(it_is_private_versioned_and_only_appended_to),
        CONFINED(what_cannot_be_resumed_is_a_usage_error_and_stays_untouched),
        CONFINED(a_crash_loses_at_most_the_last_record),
        CONFINED(a_nul_in_the_header_loses_no_record),
        CONFINED(a_damaged_prompt_makes_no_call),
        CONFINED(a_full_disk_stops_the_turn_and_loses_nothing_once_emptied),
        CONFINED(resuming_restores_neither_the_sandbox_nor_the_mode),
        CONFINED(a_compacted_conversation_resumes_from_its_summary),
        CONFINED(a_prompt_that_fills_the_context_is_compacted_once),
        CONFINED(hooks_learn_of_a_resumption),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
