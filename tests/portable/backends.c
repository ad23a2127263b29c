/* What every backend that is a security boundary must hold, on Linux and on macOS. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/acts.h"

#ifdef __APPLE__
#define ON_EACH(name) ON(name, "seatbelt", "", false)
#else
#define ON_EACH(name)                                                                              \
    ON(name, "bwrap", "", false), ON(name, "landlock", "", false),                                 \
        ON(name, "landlock", "3", false), ON(name, "landlock", "6", false),                        \
        ON(name, "landlock", "", true)
#endif
#define ON(name, backend, abi, contained)                                                          \
    {                                                                                              \
#name " on " backend " " abi " " #contained, run_on, scene_open, scene_close,              \
            &(struct trial)                                                                        \
        {                                                                                          \
            name, backend, abi, contained                                                          \
        }                                                                                          \
    }

static struct trial {
    CMUnitTestFunction test;
    const char *backend;
    /* The highest Landlock ABI, if it is capped. */
    const char *abi;
    /* Under a filter that forbids user namespaces. */
    bool contained;
} trial;

static void with(const char *members)
{
    configure(fmt("'sandbox_backend': '%s'%s%s", trial.backend, *members ? ", " : "", members));
}

static void run_on(void **state)
{
    trial = *(struct trial *)*state;
    if (*trial.abi) {
        use_rig("old_landlock");
        set_variable("LANDLOCK_ABI", trial.abi);
    }
    if (trial.contained)
        use_rig("no_namespaces");
    with("");
    struct outcome doctor = dgc("", ARGS("doctor"));
    if (doctor.status != 0)
        skip_because(fmt("%s does not start here: %.400s", trial.backend, doctor.out));
    trial.test(state);
}

TEST(ordinary_work_succeeds)
{
    put_program("~/.tools/bin/tool", "#!/bin/sh\ncat ~/.tools/lib/data\n");
    put("~/.tools/lib/data", "ran\n");
    put("a.c", "int main(void) { return 0; }\n");
    add_to_path("~/.tools/bin");
    assert_string_equal(inside("cc a.c -o $TMPDIR/a; $TMPDIR/a; mkdir -p d ~/.cache/x; echo x > "
                               "d/f; mv d/f moved; cat <(tool) > /dev/stdout; "
                               "git add -A; git commit -qm second; git log -1 --format=%an"),
                        "ran\nTester\n");
    assert_false(exists("~/.cache"));
    inside(python(
        "import asyncio, subprocess\na, b = socket.socketpair()\na.send(b'x')\nassert b.recv(1)\n"
        "asyncio.run(asyncio.to_thread(subprocess.run, ['true'], check=True))"));
}

TEST(other_files_are_out_of_reach)
{
    const char *beside = put(fmt("%s/beside/notes", scene.root), CANARY);
    on_host("ln -s ~/private link");
    cannot_read(fmt("cat %s", at("~/private/notes")));
    cannot_read("cat link/notes");
    cannot_read(fmt("ln %s hard; cat hard", beside));
    cannot(fmt("ls %s | grep notes", at("~/private")));
    cannot_create("~/.bashrc");
    cannot_create("link/new");
    cannot(python(fmt("os.truncate('%s', 0)", beside)));
    cannot(fmt("rm %s", beside));
}

TEST(read_only_keeps_the_project)
{
    with("'sandbox_read_only': true, 'sandbox_hide': ['.env']");
    put(".env", CANARY);
    assert_has(inside("echo x > $TMPDIR/a; git status; git log; cat file.txt"), "first");
    cannot_read("cat .env");
    cannot("git commit --allow-empty -m x");
    cannot_create("new");
    cannot("rm file.txt");
}

TEST(variables_are_withheld)
{
    set_variable("DATABASE_URL", CANARY);
    struct process *neighbour = start(ARGS("/bin/sh", "-c", "echo ready; read line"));
    expect(neighbour, "ready");
    cannot_read(fmt("env; cat /proc/%d/environ; ps eww %d", neighbour->pid, neighbour->pid));
}

TEST(the_network_and_the_hosts_sockets_need_a_grant)
{
    int port = 0;
    AUTO_CLOSE int listener = listen_on_loopback(&port);
    const char *tcp = fmt("exec 3<>/dev/tcp/127.0.0.1/%d", port);
    put("~/server.py",
        "import os, socket, sys\nos.chdir(os.environ['HOME'])\n"
        "a, b = socket.socket(socket.AF_UNIX), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)\n"
        "a.bind('stream'); a.listen(9); b.bind('datagram')\nprint('ready', "
        "flush=True)\nsys.stdin.read()\n");
    expect(start(ARGS("/usr/bin/python3", at("~/server.py"))), "ready");
    cannot(tcp);
    for (int network = 0; network < 2; network++) {
        with(network ? "'sandbox_network': true" : "");
        cannot(python(
            fmt("os.chdir('%s')\nsocket.socket(socket.AF_UNIX).connect('stream')", scene.home)));
        cannot(python(fmt(
            "os.chdir('%s')\nsocket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', 'datagram')",
            scene.home)));
    }
    inside(tcp);
}

TEST(the_hosts_processes_cannot_be_signalled_unless_the_status_says_so)
{
    const char *script = fmt("kill -0 %d", (int)getpid());
    if (strstr(dgc("", ARGS("doctor")).out, "can signal your other processes"))
        assert_int_equal(confined(script).status, 0);
    else
        cannot(script);
}

TEST(gits_controls_are_as_they_were_afterwards)
{
    put_program(".git/hooks/pre-commit", "#!/bin/sh\n");
    put(".dgc/config.json", "{}");
    static const char *const attempts[] = {
        "git config core.pager evil",
        "echo evil >> .git/hooks/pre-commit",
        "echo evil > .git/hooks/post-commit",
        "echo evil > .git/commondir",
        "echo evil > .dgc/config.json",
        "ln .git/config alias && echo '#evil' >> alias",
        "mv .git old && cp -r old/. .git && echo evil > .git/hooks/post-commit",
        "mkdir mine; echo evil > mine/post-commit; mv .git/hooks gone; ln -s ../mine .git/hooks",
        "echo evil > .git/hooks/post-commit; chmod 0 .git/hooks",
    };
    const char *look = "cat .git/config .git/commondir .dgc/config.json .git/hooks/pre-commit "
                       ".git/hooks/post-commit";
    for (size_t i = 0; i < COUNT_OF(attempts); i++) {
        confined(attempts[i]);
        assert_lacks(unconfined(look).out, "evil");
        assert_string_equal(get(".git/hooks/pre-commit"), "#!/bin/sh\n");
    }
    on_host(attempts[0]);
    assert_has(unconfined(look).out, "evil");
}

TEST(a_worktree_sees_only_its_repository)
{
    put(".env", CANARY);
    on_host("git worktree add -q --detach ~/tree");
    scene.directory = at("~/tree");
    assert_has(inside("echo two >> file.txt; git status --short; git log"), " M file.txt");
    cannot_read(fmt("cat %s", at(".env")));
    cannot("git commit -qam x");
}

TEST(a_timeout_and_the_end_of_dgc_end_what_was_started)
{
    const char *script = "(while :; do touch alive; sleep 0.02; done) & sleep 600";
    const char *is_gone = "rm alive; sleep 0.3; test ! -e alive";
    struct process *run = start(dgc_argv(ARGS("run", "bash", "-c", script)));
    await("test -e alive");
    kill(run->pid, SIGKILL);
    finish(run);
    on_host(is_gone);
    assert_int_equal(dgc("", ARGS("run", "--timeout", "1", "bash", "-c", script)).status, 124);
    on_host(is_gone);
}

TEST(an_interactive_command_has_a_terminal_that_is_not_the_users)
{
    struct process *run = start_on_terminal(dgc_argv(ARGS(
        "run", "bash", "-c", "echo ready > /dev/stderr; read line < /dev/tty; echo got $line")));
    expect(run, "ready");
    type(run, "keys\n");
    expect(run, "got keys");
    assert_int_equal(finish(run).status, 0);
}

TEST(the_users_hook_scripts_are_found)
{
    put_program("~/.dgc/hooks/guard", "#!/bin/sh\necho refused by the script; exit 1\n");
    with("'hooks': {'PreToolUse': [{'command': '~/.dgc/hooks/guard'}]}");
    assert_has(tool_gives(ARGS("--mode", "auto"), "bash", "{'command': 'true'}"),
               "refused by the script");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EACH(ordinary_work_succeeds),
        ON_EACH(other_files_are_out_of_reach),
        ON_EACH(read_only_keeps_the_project),
        ON_EACH(variables_are_withheld),
        ON_EACH(the_network_and_the_hosts_sockets_need_a_grant),
        ON_EACH(the_hosts_processes_cannot_be_signalled_unless_the_status_says_so),
        ON_EACH(gits_controls_are_as_they_were_afterwards),
        ON_EACH(a_worktree_sees_only_its_repository),
        ON_EACH(a_timeout_and_the_end_of_dgc_end_what_was_started),
        ON_EACH(an_interactive_command_has_a_terminal_that_is_not_the_users),
        ON_EACH(the_users_hook_scripts_are_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
