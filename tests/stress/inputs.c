/* Each input, past its limit. docs/limits.md lists them. */
#include <signal.h>

#include "tests/stress/watching.h"

/* dgc with the output of `producer` as its input. */
static struct outcome fed(const char *producer, const char *options)
{
    return unconfined(fmt("%s | '%s' %s", producer, dgc_path(), options));
}

TEST(a_line_or_a_pipe_of_100_megabytes)
{
    const char *line = "head -c 100M /dev/zero | tr -c a a";
    struct outcome outcome = fed(line, "");
    assert_has(outcome.err, "limit of 16 MiB");
    assert_int_not_equal(outcome.status, 0);
    assert_has(fed(line, "-p go").err, "limit of 2 MiB");
    assert_int_equal(model_request_count(), 0);
}

TEST(a_line_at_the_limit_is_taken_and_so_is_the_next)
{
    assert_has(in_shell(fmt("\n%*s\n!echo next-$((6 * 7))\n", 16 << 20, "")), "next-42");
}

static void paste(struct process *screen, size_t length)
{
    type(screen, fmt("\033[200~%s\033[201~", repeated("abcdefg ", length / 8)));
}

TEST(a_paste_and_a_draft_on_the_screen)
{
    struct process *screen = start_on_terminal(dgc_argv(NO_ARGS));
    expect(screen, "bwrap");
    paste(screen, 100 * MIB);
    expect(screen, "over 4 MiB");
    assert_memory_stayed_bounded(screen->pid);
    for (int i = 0; i < 2; i++)
        paste(screen, 4 * MIB - 8);
    expect(screen, "8 million");
    type(screen, "\003!echo alive-$((6 * 7))\r");
    expect(screen, "alive-42");
    assert_int_equal(model_request_count(), 0);
}

TEST(a_draft_from_the_users_editor)
{
    set_variable("EDITOR", "truncate -s 17M");
    struct process *screen = start_on_terminal(dgc_argv(NO_ARGS));
    expect(screen, "bwrap");
    type(screen, "\007");
    expect(screen, "limit of 16 MiB");
}

TEST(a_line_in_the_classic_editor)
{
    struct process *shell = start_on_terminal(dgc_argv(ARGS("--classic")));
    expect(shell, "dgc> ");
    type(shell, fmt("%s\r", repeated("a", 200000)));
    expect(shell, "limit of 100,000 characters");
    expect(shell, "dgc> ");
    type(shell, "!echo alive-$((6 * 7))\r");
    expect(shell, "alive-42");
    assert_int_equal(model_request_count(), 0);
}

TEST(attachments_and_instructions)
{
    AUTO(buffer) mentions = {0};
    for (int i = 0; i < 33; i++)
        buffer_format(&mentions, " @%s", put(fmt("note-%d", i), fmt("content-%d", i)));
    on_host("yes | head -c 17M > large; cp large AGENTS.md");
    for (int i = 0; i < 3; i++)
        model_says("finished");
    const char *shown = in_shell("see @large\n");
    assert_has(shown, "large is not attached");
    assert_has(shown, "limit of 16 MiB");
    assert_has(shown, "AGENTS.md is not read");
    assert_has(in_shell(fmt("see%s\n", mentions.data)), "limit of 32 files");
    assert_has(model_last_message(-1), "content-31");
    assert_lacks(model_last_message(-1), "content-32");
    assert_has(in_shell(fmt("see%s @note-0\n", repeated(" @someone", 256))), "first 256");
}

TEST(settings_are_not_saved_past_what_can_be_loaded)
{
    const char *before = get("~/.dgc/config.json");
    assert_has(in_shell(fmt("/model %s\n", repeated("m", 5 * MIB))), "limit of 4 MiB");
    assert_string_equal(get("~/.dgc/config.json"), before);
    on_host("mkdir .dgc; truncate -s 1G .dgc/config.json");
    assert_has(dgc("", NO_ARGS).err, "limit of 4 MiB");
}

TEST(a_huge_history_is_cut_back)
{
    on_host(
        "yes '{\"version\": 1, \"text\": \"earlier\"}' | head -n 3000000 > ~/.dgc/history.jsonl");
    struct process *shell = start_on_terminal(dgc_argv(ARGS("--classic")));
    expect(shell, "dgc> ");
    type(shell, "\033[A");
    expect(shell, "earlier");
    on_host("[ $(stat -c %s ~/.dgc/history.jsonl) -le $((2 << 20)) ]");
}

TEST(a_huge_saved_conversation)
{
    model_says("finished");
    assert_int_equal(dgc("", ARGS("-p", "go")).status, 0);
    on_host("truncate -s 2G ~/.dgc/conversations/*/*.jsonl");
    struct outcome outcome = dgc("", ARGS("-c", "-p", "again"));
    assert_has(outcome.err, "limit of 1024 MiB");
    assert_int_equal(outcome.status, 2);
}

static void reply_is_refused(const char *cause)
{
    struct outcome outcome = dgc("", ARGS("--mode", "auto", "-p", "go"));
    assert_has(outcome.err, cause);
    assert_int_equal(outcome.status, 1);
    assert_int_equal(model_request_count(), 1);
    model_forget();
}

TEST(a_models_reply)
{
    model_sends(200, fmt("data: %s", repeated("aaaaaaaa", 33 * MIB / 8)), true);
    reply_is_refused("32 MiB for one event");
    AUTO(buffer) calls = {0};
    for (int i = 0; i < 257; i++)
        buffer_add_text(&calls, js("data: {'choices': [{'delta': {'tool_calls': [{'index': %d, "
                                   "'id': '%d', 'function': {'name': 'list_dir'}}]}}]}\n\n",
                                   i, i));
    model_sends(200, calls.data, true);
    reply_is_refused("limit of 256 tool calls");
}

TEST(a_reply_without_end)
{
    put("server.py",
        "import socket, sys\n"
        "listener = socket.create_server(('127.0.0.1', 0))\n"
        "print(listener.getsockname()[1], flush=True)\n"
        "while (peer := listener.accept()[0]).recv(4) != b'POST': peer.close()\n"
        "peer.sendall(b'HTTP/1.1 200 X\\r\\nContent-Type: text/event-stream\\r\\n\\r\\n')\n"
        "for _ in range(400): peer.sendall(b': ' + b'a' * 2**20 + b'\\n\\n')\n");
    const char *port = expect(start(ARGS("/usr/bin/env", "python3", "server.py")), "\n");
    const char *url = fmt("http://127.0.0.1:%.*s/v1", (int)strlen(port) - 1, port);
    assert_has(dgc("", ARGS("--base-url", url, "-p", "go")).err, "limit of 256 MiB");
}

static const char *result_of(const char *tool, const char *arguments)
{
    model_forget();
    configure("'context_size': 100000000, 'checkpoints': false");
    const char *result = tool_gives(AUTO_MODE, tool, arguments);
    assert_in_range(strlen(result), 1, 64 * KIB);
    return result;
}

TEST(a_tools_arguments)
{
    const char *name = repeated("n", MIB);
    assert_has(result_of("bash", fmt("{'command': 'touch ran #%s'}", name)), "limit of 128 KiB");
    assert_false(exists("ran"));
    assert_has(result_of("read_file", fmt("{'path': '%s'}", name)), "limit of 4,096 bytes");
    assert_has(
        result_of("write_file", fmt("{'path': '%sf', 'content': ''}", repeated("d/", 100000))),
        "limit of 4,096 bytes");
    assert_false(exists("d"));
    assert_has(result_of("grep", fmt("{'pattern': '%s'}", name)), "too large");
    assert_has(result_of("glob", fmt("{'pattern': '%s'}", repeated("{a,b}", 100000))),
               "256 alternatives");
    assert_has(result_of("bash_output", fmt("{'id': '%s'}", name)), "job");
    assert_has(result_of(name, "{}"), "tool");
    assert_has(result_of("bash", repeated("[", MIB)), "JSON");
}

TEST(the_files_that_tools_read_and_write)
{
    on_host("head -c 100M /dev/zero | tr -c a a > large; head -c 1M large > wide");
    assert_has(result_of("read_file", "{'path': 'large'}"), "limit of 64 MiB");
    assert_has(result_of("read_file", "{'path': 'wide'}"), "aaaa");
    assert_has(result_of("edit_file", "{'path': 'large', 'old_string': 'a', 'new_string': 'b'}"),
               "limit of 64 MiB");
    assert_has(result_of("grep", "{'pattern': 'b'}"), "over 16 MiB");
    assert_has(
        result_of(
            "edit_file",
            fmt("{'path': 'wide', 'old_string': 'a', 'new_string': '%s', 'replace_all': true}",
                repeated("b", 200))),
        "limit of 64 MiB");
    assert_int_equal(strlen(get("wide")), MIB);
}

TEST(an_edit_that_is_slow_to_match_can_be_interrupted)
{
    on_host("head -c 32M /dev/zero | tr -c a a > large");
    configure("'context_size': 100000000, 'checkpoints': false");
    model_calls("edit_file", fmt("{'path': 'large', 'old_string': '%sb', 'new_string': ''}",
                                 repeated("a", MIB)));
    struct process *turn = start_without_input(dgc_argv(ARGS("--mode", "auto", "-p", "go")));
    expect(turn, "edit_file");
    /* Until the worker has read the file. */
    await(fmt("for p in $(cat /proc/%d/task/*/children); do cat /proc/$p/status; done | awk "
              "'/VmRSS/ && $2 > 64000 { found = 1 } END { exit !found }'",
              (int)turn->pid));
    kill(turn->pid, SIGINT);
    assert_int_not_equal(finish(turn).status, 0);
    assert_no_process_remains();
    assert_int_equal(strlen(get("large")), 32 * MIB);
}

TEST(a_hooks_input_and_output)
{
    const char *touch = "{'command': 'touch ran'}";
    configure("'context_size': 100000000, "
              "'hooks': {'PostToolUse': [{'command': 'yes | head -c 100M'}]}");
    assert_in_range(strlen(tool_gives(AUTO_MODE, "bash", "{'command': 'true'}")), 32 * KIB,
                    65 * KIB);
    configure("'context_size': 100000000, 'hooks': {'PreToolUse': [{'command': 'true'}]}");
    assert_has(tool_gives(AUTO_MODE, "write_file",
                          fmt("{'path': 'ran', 'content': '%s'}", repeated("a", 2 * MIB))),
               "limit of 1 MiB");
    put_program("~/.dgc/hooks/hook", js("#!/bin/bash\nprintf `{'decision': 'block', 'reason': '`; "
                                        "head -c 20M /dev/zero | tr -c a a; echo `'}`\n"));
    configure("'hooks': {'PreToolUse': [{'hooks': [{'type': 'command', 'command': "
              "'~/.dgc/hooks/hook'}]}]}");
    assert_has(tool_gives(AUTO_MODE, "bash", touch), "limit of 16 MiB");
    assert_false(exists("ran"));
}

static const char *mcp_gives(int mebibytes, int tools)
{
    put("~/server.py",
        "import json, sys\n"
        "for line in sys.stdin:\n"
        "    m = json.loads(line)\n"
        "    text = 'a' * (int(sys.argv[1]) << 20)\n"
        "    result = {'initialize': dict(protocolVersion='2025-11-25'),\n"
        "              'tools/list': dict(tools=[dict(name=f'pour{n}', inputSchema={})\n"
        "                                        for n in range(int(sys.argv[2]))]),\n"
        "              'tools/call': dict(content=[dict(type='text', "
        "text=text)])}.get(m['method'])\n"
        "    answer = dict(result=result) if result else dict(error=dict(code=-32601, "
        "message='no'))\n"
        "    if 'id' in m: print(json.dumps(dict(id=m['id'], **answer)), flush=True)\n");
    configure(fmt("'mcp_servers': {'big': {'command': 'python3', 'args': ['%s', '%d', '%d']}}",
                  at("~/server.py"), mebibytes, tools));
    return tool_gives(AUTO_MODE, "mcp__big__pour0", "{}");
}

TEST(an_mcp_servers_answer)
{
    assert_in_range(strlen(mcp_gives(20, 1)), 20000, 32 * KIB);
    assert_has(mcp_gives(40, 1), "limit of 32 MiB");
    assert_has(mcp_gives(0, 1001), "there is no tool");
    model_says("finished");
    assert_has(dgc("", ARGS("-p", "go")).err, "limit of 1,000 tools");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        CONFINED(a_line_or_a_pipe_of_100_megabytes),
        CONFINED(a_line_at_the_limit_is_taken_and_so_is_the_next),
        CONFINED(a_paste_and_a_draft_on_the_screen),
        CONFINED(a_draft_from_the_users_editor),
        CONFINED(a_line_in_the_classic_editor),
        CONFINED(attachments_and_instructions),
        CONFINED(settings_are_not_saved_past_what_can_be_loaded),
        CONFINED(a_huge_history_is_cut_back),
        CONFINED(a_huge_saved_conversation),
        CONFINED(a_models_reply),
        CONFINED(a_reply_without_end),
        CONFINED(a_tools_arguments),
        CONFINED(the_files_that_tools_read_and_write),
        CONFINED(an_edit_that_is_slow_to_match_can_be_interrupted),
        CONFINED(a_hooks_input_and_output),
        CONFINED(an_mcp_servers_answer),
    };
    watching_begin(argc, argv);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
