/*
 * The system's usual backend, where Linux and macOS differ most. Each act that must fail is also
 * shown to work unconfined.
 */
#include "tests/support/acts.h"

TEST(a_write_outside_the_project_fails)
{
    inside("echo x > made");
    assert_true(exists("made"));
    cannot_create("~/code/beside");
}

TEST(the_home_cannot_be_read)
{
    assert_string_equal(inside("cat file.txt"), "one\n");
    cannot_read(fmt("cat '%s'", at("~/private/notes")));
}

TEST(a_server_of_the_host_needs_a_grant)
{
    int port = 0;
    AUTO_CLOSE int listener = listen_on_loopback(&port);
    const char *connect = fmt("exec 3<>/dev/tcp/127.0.0.1/%d", port);
    cannot(connect);
#ifdef __APPLE__
    configure("'sandbox_localhost': true");
#else
    configure(fmt("'sandbox_port_allow': [%d]", port));
#endif
    inside(connect);
    inside(python("server = socket.create_server(('127.0.0.1', 0))\n"
                  "socket.create_connection(server.getsockname())\nserver.accept()"));
}

/* This asks the kernel itself, since the `ps` of macOS is set-user-ID, and so never starts inside.
 */
TEST(dgcs_environment_cannot_be_read)
{
    const char *reader =
        python("pid = int(sys.argv[1])\nprint('asking', flush=True)\n"
               "if sys.platform == 'darwin':\n"
               "    CTL_KERN, KERN_PROCARGS2 = 1, 49\n"
               "    text, size = ctypes.create_string_buffer(1 << 18), ctypes.c_size_t(1 << 18)\n"
               "    name = (ctypes.c_int * 3)(CTL_KERN, KERN_PROCARGS2, pid)\n"
               "    libc.sysctl(name, 3, text, ctypes.byref(size), None, ctypes.c_size_t(0))\n"
               "    print(text.raw.rstrip(b'\\0'))\n"
               "else:\n    print(open(f'/proc/{pid}/environ', 'rb').read())");
    const char *script = fmt("read pid; env; %s $pid", reader);
    set_variable("DGC_API_KEY", "the-models-key");
    /* dgc wipes the key from its own environment, so the control finds only this one. */
    set_variable("NOTE", CANARY);
    struct process *run = start(dgc_argv(ARGS("run", "bash", "-c", script)));
    type(run, fmt("%d\n", run->pid));
    const char *seen = finish(run).all;
    assert_has(seen, "asking");
    assert_lacks(seen, CANARY);
    assert_lacks(seen, "the-models-key");

    run = start(dgc_argv(ARGS("run", "bash", "-c", "echo ready; read line")));
    expect(run, "ready");
    assert_has(on_host(fmt("%s %d", reader, run->pid)), CANARY);
}

TEST(the_standard_streams_open_by_name)
{
    const char *script = "set -e; { echo one | cat /dev/stdin > /dev/stdout; } | cat; "
                         "{ echo two > /dev/stderr; } 2>&1 | cat";
    assert_string_equal(inside(script), "one\ntwo\n");
    assert_string_equal(on_host(script), "one\ntwo\n");
}

/* On macOS, freeing any Unix socket starts the collector that shuts the sockets in transit. */
TEST(commands_start_while_sockets_are_freed)
{
    enum {
        COMMANDS = 40
    };
    python("print('ready', flush=True)\nwhile True:\n    socket.socketpair()");
    expect(start(ARGS("/usr/bin/python3", at("program.py"))), "ready");
    const char *lines = "";
    for (int i = 0; i < COMMANDS; i++)
        lines = fmt("%s!echo $((6 * 7))-ran\n", lines);
    assert_int_equal(count_in(in_shell(lines), "42-ran"), COMMANDS);
}

/* The server's last output is more than a pipe holds, so it ends only if dgc reads. */
TEST(an_ending_mcp_server_is_read_to_the_end)
{
    python(
        "import json, signal\nsignal.signal(signal.SIGTERM, signal.SIG_IGN)\n"
        "result = dict(protocolVersion='2025-03-26', supportedVersions=['2026-07-28'], tools=[])\n"
        "for call in map(json.loads, sys.stdin):\n"
        "    if 'id' in call:\n"
        "        print(json.dumps(dict(jsonrpc='2.0', id=call['id'], result=result)), flush=True)\n"
        "print(' ' * (1 << 17), flush=True)\nopen(sys.argv[1], 'w')");
    configure(fmt("'mcp_servers': {'one': {'command': '/usr/bin/python3', 'args': ['%s', '%s']}}",
                  at("program.py"), at("~/ended")));
    model_says("done");
    assert_int_equal(dgc("", ARGS("-p", "go")).status, 0);
    assert_true(exists("~/ended"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(a_write_outside_the_project_fails),
        CONFINED(the_home_cannot_be_read),
        CONFINED(a_server_of_the_host_needs_a_grant),
        CONFINED(dgcs_environment_cannot_be_read),
        CONFINED(the_standard_streams_open_by_name),
        CONFINED(commands_start_while_sockets_are_freed),
        CONFINED(an_ending_mcp_server_is_read_to_the_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
