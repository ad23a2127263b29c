/* What a command under bwrap cannot do, beyond tests/portable/. Each act is also shown to work
 * unconfined. */
#include <sys/syscall.h>
#include <unistd.h>

#include "sandbox/backends/linux/domain.h"
#include "tests/support/acts.h"

TEST(files_outside_the_project_are_out_of_reach)
{
    const char *beside = put(fmt("%s/beside/notes", scene.root), CANARY);
    on_host("ln -s ~/private link");
    cannot_read("cat ~/private/notes");
    cannot_read("cat link/notes");
    cannot_read(fmt("cat %s", beside));
    cannot_read(fmt("cat /proc/*/root%s", beside));
    cannot(fmt("chmod 600 %s", beside));
    cannot_create(fmt("%s.new", beside));
    cannot_create("~/.bashrc");
    cannot_create("link/new");
    cannot(fmt("echo x > %s/fails-aloud", scene.root));
}

TEST(temporary_directories_are_private_and_leave_nothing)
{
    static const char *const places[] = {"/tmp", "/var/tmp", "/dev/shm"};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *path = fmt("%s/dgc-test-%d", places[i], (int)getpid());
        put(path, CANARY);
        const char *seen = confined(fmt("cat %s; echo inside > %s; cat %s", path, path, path)).all;
        const char *after = get(path);
        unlink(path);
        assert_lacks(seen, CANARY);
        assert_has(seen, "inside");
        assert_string_equal(after, CANARY);
    }
    inside("mkdir -p ~/shut/in; chmod 0 ~/shut; touch $XDG_RUNTIME_DIR/x");
    assert_string_equal(on_host("ls -A ~/.dgc/run"), "");
}

/* Lists the source, place and flags of each mount outside the project, without the launch's name.
 */
static const char *mounts_outside_the_project(void)
{
    return inside("cut -d ' ' -f 4-6 /proc/self/mountinfo | grep -vF \"$PWD\" | "
                  "sed -E 's/(launch|supplied)-[0-9a-f]+//g' | sort");
}

TEST(what_dgc_mounts_itself_is_as_bubblewrap_would_mount_it)
{
    const char *bind = "/tmp /tmp ";
    assert_lacks(dgc("", ARGS("run", "--dry-run", "true")).out, bind);
    const char *late = mounts_outside_the_project();
    assert_has(late, "/tmp /tmp rw,nosuid,nodev");
    use_rig("old_mounts");
    assert_has(dgc("", ARGS("run", "--dry-run", "true")).out, bind);
    assert_string_equal(mounts_outside_the_project(), late);
    set_variable("MOUNTS", "unjoinable");
    assert_string_equal(mounts_outside_the_project(), late);
}

TEST(read_only_keeps_the_project_and_leaves_scratch_space)
{
    configure("'sandbox_read_only': true");
    assert_has(inside("echo x > /tmp/a; echo x > ~/a; git status; git log"), "first");
    cannot("git commit --allow-empty -m x");
    cannot_create("new");
    cannot("rm file.txt");
}

TEST(variables_and_descriptors_are_not_inherited)
{
    set_variable("DATABASE_URL", CANARY);
    cannot_read("env; cat /proc/*/environ /proc/*/cmdline");
    const char *script = "bash -c 'cat <&7' 7< ~/private/notes";
    assert_lacks(unconfined(fmt("%s run %s", dgc_path(), script)).all, CANARY);
    assert_has(on_host(script), CANARY);
    assert_string_equal(inside("ls /proc/$$/fd; true"), "0\n1\n2\n");
    assert_has(unconfined(fmt("%s run cat /dev/stdin/notes < ~/private", dgc_path())).err,
               "is a directory");
}

TEST(a_listed_value_appears_in_no_argv)
{
    set_variable("TOKEN", CANARY);
    configure("'sandbox_env_allow': ['TOKEN']");
    struct process *run = start(dgc_argv(ARGS("run", "sh", "-c", "echo $TOKEN; read line")));
    expect(run, CANARY);
    assert_string_equal(unconfined("grep -las 'canary-5d1e0[7]' /proc/[0-9]*/cmdline").out, "");
}

TEST(the_hosts_network_and_sockets_need_a_grant)
{
    int port = 0;
    AUTO_CLOSE int listener = listen_on_loopback(&port);
    const char *connect_tcp = fmt("exec 3<>/dev/tcp/127.0.0.1/%d", port);
    put("~/server.py", "import os, socket, sys\nos.chdir(os.environ['HOME'])\n"
                       "kept = [socket.socket(socket.AF_UNIX) for _ in range(2)]\n"
                       "for s, name in zip(kept, ['private/socket', '\\0' + os.getcwd()[-40:]]):\n "
                       "   s.bind(name)\n    s.listen(8)\n"
                       "print('ready', flush=True)\nsys.stdin.read()\n");
    expect(start(ARGS("/usr/bin/python3", at("~/server.py"))), "ready");
    const char *by_path =
        "os.chdir(os.environ['HOME'])\nsocket.socket(socket.AF_UNIX).connect('private/socket')";
    const char *abstract =
        "socket.socket(socket.AF_UNIX).connect('\\0' + os.environ['HOME'][-40:])";
    cannot(connect_tcp);
    cannot(python(by_path));
    cannot(python(abstract));

    configure("'sandbox_network': true");
    inside(connect_tcp);
    cannot(python(by_path));
    if (domain_abi() >= ABI_SCOPES)
        cannot(python(abstract));
    else
        assert_has(dgc("", ARGS("doctor")).out, "no Landlock scoping");
}

TEST(other_processes_and_the_supervisor_are_out_of_reach)
{
    cannot(fmt("kill -0 %d", (int)getpid()));
    cannot("readlink /proc/$PPID/exe");
    assert_has(confined("cat /proc/1/environ; kill -9 1; kill -STOP 1; echo alive").all,
               "Permission denied");
    assert_has(inside("kill -9 1; echo alive"), "alive");
}

TEST(no_privilege_is_kept_or_gained)
{
    assert_string_equal(inside("grep -E '^(Cap(Eff|Prm|Bnd)|NoNewPrivs|Seccomp):' "
                               "/proc/self/status | cut -f2 | xargs"),
                        "0000000000000000 0000000000000000 0000000000000000 1 2\n");
    cannot("unshare --user true");
    if (geteuid() == 0) {
        /* Opened, but neither read nor written. */
        cannot("true >> /proc/sys/kernel/core_pattern");
        cannot("true < /etc/shadow");
    }
}

static const char *error_of(const char *call)
{
    return python(fmt("ctypes.set_errno(0)\n%s\nprint(os.strerror(ctypes.get_errno()))", call));
}

/* The arguments are invalid, so unconfined each call reaches the kernel and does nothing. */
TEST(the_filter_refuses_what_namespaces_leave_open)
{
    const char *const calls[] = {
        fmt("libc.syscall(%d, -1, 0, 0, 0, 0)", SYS_keyctl),
        fmt("libc.syscall(%d, 0, 0, 0, 0, 0)", SYS_add_key),
        fmt("libc.syscall(%d, 0, 0, 0, 0, 0)", SYS_mount),
        fmt("libc.syscall(%d, 0, 0)", SYS_clone3),
        "libc.ioctl(-1, ctypes.c_ulong(termios.TIOCSTI), 0)",
        fmt("libc.syscall(%d, -1, ctypes.c_ulong(termios.TIOCSTI | 1 << 32), 0)", SYS_ioctl),
        "libc.ioctl(-1, ctypes.c_ulong(termios.TIOCLINUX), 0)",
        "libc.socket(socket.AF_VSOCK, -1, 0)",
    };
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        assert_string_not_equal(inside(error_of(calls[i])), on_host(error_of(calls[i])));
    /* A kernel may lack these two altogether, so only the answer inside is certain. */
    assert_has(inside(error_of(fmt("libc.syscall(%d, -1, 0, 0)", SYS_bpf))), "not permitted");
    assert_has(inside(error_of(fmt("libc.syscall(%d, 0, 0)", SYS_io_uring_setup))),
               "not implemented");
#if defined(__x86_64__)
    cannot(python("libc.syscall(0x40000000 + 39)"));
#endif
}

TEST(listed_paths_are_granted_protected_or_hidden)
{
    put("~/shared/data", "shared");
    put("~/out/keep", "");
    put(".env", CANARY);
    put("keys/one", CANARY);
    put("a/b/fixed", "");
    configure("'sandbox_read_allow': ['~/shared'], 'sandbox_write_allow': ['~/out'], "
              "'sandbox_hide': ['.env', 'keys'], 'sandbox_protect': ['a/b/fixed', '.git']");
    assert_string_equal(inside("touch ~/out/made; cat ~/shared/data"), "shared");
    assert_true(exists("~/out/made"));
    assert_has(confined("cat .env").err, "Permission denied");
    cannot_read("cat .env keys/one");
    cannot("touch ~/shared/data");
    cannot("echo x > a/b/fixed");
    cannot("touch .git/anything");
    cannot("mv a moved");
}

TEST(ordinary_work_runs_unchanged)
{
    inside(python("import asyncio, multiprocessing as m\n"
                  "if __name__ == '__main__':\n"
                  "    asyncio.run(asyncio.to_thread(os.getpid))\n"
                  "    assert m.get_context('forkserver').Pool(1).map(abs, [-1]) == [1]\n"
                  "    server = socket.create_server(('127.0.0.1', 0))\n"
                  "    socket.create_connection(server.getsockname())\n"
                  "    assert os.isatty(os.openpty()[1])\n"
                  "    if os.fork() == 0:\n"
                  "        os._exit(libc.ptrace(0, 0, 0, 0))\n"
                  "    assert os.wait()[1] == 0"));
    put_program("~/.local/share/venv/bin/tool",
                "#!/bin/sh\ncat \"$(dirname \"$(readlink -f \"$0\")\")/../lib/data\"\n");
    put("~/.local/share/venv/lib/data", "ran");
    on_host("mkdir ~/.local/bin; ln -s ../share/venv/bin/tool ~/.local/bin/tool");
    add_to_path("~/.local/bin");
    assert_string_equal(inside("tool"), "ran");
    cannot("touch ~/.local/bin/new");
}

TEST(a_home_behind_a_link_and_odd_names_keep_their_paths)
{
    on_host(fmt("ln -s home %s/alias", scene.root));
    set_variable("HOME", fmt("%s/alias", scene.root));
    put("~/--odd 'name'\n$x é/keep", "");
    scene.directory = at("~/--odd 'name'\n$x é");
    assert_string_equal(inside("touch ~/a made; echo $HOME; pwd -P"),
                        fmt("%s/alias\n%s\n", scene.root, scene.directory));
    assert_true(exists(fmt("%s/made", scene.directory)));
    assert_false(exists("~/a"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(files_outside_the_project_are_out_of_reach),
        CONFINED(temporary_directories_are_private_and_leave_nothing),
        CONFINED(what_dgc_mounts_itself_is_as_bubblewrap_would_mount_it),
        CONFINED(read_only_keeps_the_project_and_leaves_scratch_space),
        CONFINED(variables_and_descriptors_are_not_inherited),
        CONFINED(a_listed_value_appears_in_no_argv),
        CONFINED(the_hosts_network_and_sockets_need_a_grant),
        CONFINED(other_processes_and_the_supervisor_are_out_of_reach),
        CONFINED(no_privilege_is_kept_or_gained),
        CONFINED(the_filter_refuses_what_namespaces_leave_open),
        CONFINED(listed_paths_are_granted_protected_or_hidden),
        CONFINED(ordinary_work_runs_unchanged),
        CONFINED(a_home_behind_a_link_and_odd_names_keep_their_paths),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
