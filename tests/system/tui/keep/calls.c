/* What one call of `dgc run --keep` finds, and how it is judged. */
#include <signal.h>
#include <sys/ioctl.h>

#include "tests/support/kept.h"

#define RUN(...) dgc("", ARGS("run", "--keep", __VA_ARGS__))
#define BOUNDARY "readlink /proc/self/ns/pid"

static void leave_sleeper(void)
{
    in_kept(fmt("%s >/dev/null 2>&1 &", sleeper()));
    await(sleeper_runs());
}

TEST(later_calls_find_the_same_tmp_and_servers_until_stop)
{
    in_kept("echo first > /tmp/note; perl -MIO::Socket::INET -e '$s = IO::Socket::INET->new("
            "LocalAddr => q(127.0.0.1:8123), Listen => 1) or die; exit if fork; close STDOUT; "
            "close STDERR; while ($c = $s->accept) { print $c qq(served\\n); close $c }'");
    leave_sleeper();
    assert_string_equal(in_kept("cat /tmp/note; cat < /dev/tcp/127.0.0.1/8123"), "first\nserved\n");
    assert_int_not_equal(confined("cat /tmp/note").status, 0);
    assert_has(dgc("", ARGS("doctor")).out,
               fmt("Kept boundary: %s (bwrap, sandbox on, network off, jobs 2,", scene.project));

    struct process *running = start(dgc_argv(ARGS("run", "--keep", "sh", "-c", "echo up; cat")));
    expect(running, "up");
    configure("'sandbox': 'broken'");
    assert_has(dgc("", ARGS("stop")).out, "Stopped");
    on_host(sleeper_is_gone());
    struct outcome ended = finish(running);
    assert_int_equal(ended.status, 125);
    assert_has(ended.err, "it was stopped");
    assert_string_equal(on_host("ls -A ~/.dgc/keep ~/.dgc/run | grep -v : | xargs"), "\n");
    assert_has(dgc("", ARGS("stop")).out, "No boundary is kept");
    configure("");
    assert_int_not_equal(kept("cat /tmp/note").status, 0);
}

TEST(statuses_pipes_and_notes_are_those_of_a_plain_run)
{
    assert_int_equal(kept("exit 7").status, 7);
    assert_int_equal(kept("kill -TERM $$").status, 128 + SIGTERM);
    assert_int_equal(RUN("no-such-program").status, 127);
    assert_int_equal(RUN("./file.txt").status, 126);
    assert_int_equal(RUN("--timeout", "0.05", "sleep", "600").status, 124);
    assert_string_equal(RUN("printf", "[%s]", "a b", "", "\n\xff").out, "[a b][][\n\xff]");
    const char *run = fmt("%s run --keep", dgc_path());
    assert_string_equal(on_host(fmt("%s stat -Lc %%F /dev/stdin < file.txt; %s sh -c 'echo $#' - "
                                    "$(seq 50000); %s yes | head -1; echo ${PIPESTATUS[0]}",
                                    run, run, run)),
                        "regular file\n50000\ny\n141\n");
    assert_has(unconfined(fmt("%s true < ~", run)).err, "is a directory");
    const char *notes = at("~/private/notes");
    assert_has(on_host(fmt("cat %s", notes)), CANARY);
    struct outcome denied = RUN("cat", notes);
    assert_lacks(denied.all, CANARY);
    assert_has(denied.err, "dgc: ");
    assert_string_equal(denied.err, dgc("", ARGS("run", "cat", notes)).err);
    scene.directory = scene.home;
    assert_has(RUN("true").err, "is your home directory");
}

TEST(each_call_has_its_own_directory_variables_and_umask)
{
    configure("'sandbox_env_allow': ['WANTED', 'A_TOKEN']");
    assert_string_equal(on_host(fmt("A_TOKEN=given %s -c 'echo $A_TOKEN'", dgc_sh_path())),
                        "given\n");
    put("below/file", "");
    const char *boundary = in_kept(BOUNDARY);
    const char *show = fmt("%s run --keep bash -c 'echo $PWD ${WANTED-none} ${OTHER-none} $(umask)"
                           " $(" BOUNDARY ")'",
                           dgc_path());
    assert_string_equal(on_host(fmt("cd below; umask 027; WANTED=1 OTHER=1 %s", show)),
                        fmt("%s 1 none 0027 %s", at("below"), boundary));
    assert_string_equal(on_host(fmt("umask 002; %s", show)),
                        fmt("%s none none 0002 %s", scene.project, boundary));
    assert_string_equal(on_host(fmt("for i in $(seq 8); do WANTED=$i %s run --keep sh -c \"test "
                                    "\\$WANTED = $i || echo mixed\" & done; wait",
                                    dgc_path())),
                        "");
}

TEST(each_call_has_its_own_git_author)
{
    const char *ask = fmt("EMAIL=a@example.com %s -c 'git var GIT_AUTHOR_IDENT'", dgc_sh_path());
    assert_has(on_host(fmt("GIT_AUTHOR_NAME=First %s", ask)), "First <");
    assert_has(on_host(fmt("GIT_AUTHOR_NAME=Second %s", ask)), "Second <");
    assert_lacks(unconfined(ask).out, "First");
}

TEST(a_toolchain_is_shown_only_to_calls_that_have_it_on_their_path)
{
    const char *tool = put_program("~/tools/bin/own-tool", "#!/bin/sh\necho works\n");
    in_kept("touch /tmp/note");
    assert_string_equal(
        on_host(
            fmt("PATH=~/tools/bin:$PATH %s run --keep sh -c 'own-tool; ls /tmp/note'", dgc_path())),
        "works\n/tmp/note\n");
    assert_int_equal(RUN(tool).status, 127);
}

TEST(an_option_gets_a_boundary_of_its_own_and_ends_nothing)
{
    in_kept("touch /tmp/note");
    leave_sleeper();
    const char *host_network = on_host("readlink /proc/self/ns/net");
    assert_string_equal(RUN("--network", "on", "readlink", "/proc/self/ns/net").out, host_network);
    assert_string_not_equal(in_kept("readlink /proc/self/ns/net"), host_network);
    assert_int_not_equal(RUN("--sandbox", "read-only", "touch", "made").status, 0);
    assert_int_not_equal(RUN("--sandbox", "read-only", "ls", "/tmp/note").status, 0);
    in_kept("touch made; ls /tmp/note");
    on_host(sleeper_runs());
}

TEST(tighter_settings_apply_to_the_next_call_and_end_what_was_left)
{
    configure("'sandbox_read_allow': ['~/private']");
    assert_has(in_kept("cat ~/private/notes"), CANARY);
    leave_sleeper();
    configure("");
    struct outcome outcome = kept("cat ~/private/notes");
    assert_lacks(outcome.all, CANARY);
    assert_has(outcome.err, "its rules were tightened");
    on_host(sleeper_is_gone());

    struct process *running = start(dgc_argv(ARGS("run", "--keep", "sh", "-c", "echo up; cat")));
    expect(running, "up");
    configure("'sandbox_read_only': true");
    assert_int_not_equal(kept("touch made").status, 0);
    assert_int_equal(finish(running).status, 0);
}

TEST(trust_is_judged_at_each_call)
{
    put(".dgc/config.json", js("{'sandbox_read_allow': ['~/private']}"));
    assert_lacks(kept("cat ~/private/notes").all, CANARY);
    assert_has(RUN("--trust", "cat", at("~/private/notes")).out, CANARY);
    put(".dgc/config.json", js("{'sandbox_read_allow': ['~/private', '/opt']}"));
    assert_lacks(kept("cat ~/private/notes").all, CANARY);
}

TEST(a_project_that_was_replaced_gets_a_new_boundary)
{
    in_kept("true");
    on_host("cd ..; mv \"$OLDPWD\" former; mkdir \"$OLDPWD\"; echo new > \"$OLDPWD/file.txt\"");
    assert_string_equal(in_kept("cat file.txt"), "new\n");
}

TEST(signals_are_forwarded_and_a_killed_caller_takes_only_its_command)
{
    in_kept("sleep 600 >/dev/null 2>&1 & echo $! > /tmp/server");
    struct process *run =
        start(dgc_argv(ARGS("run", "--keep", "bash", "-c",
                            "trap 'exit 42' TERM; echo ready; sleep 600 >&- 2>&- & wait")));
    expect(run, "ready");
    kill(run->pid, SIGTERM);
    assert_int_equal(finish(run).status, 42);
    run = start(dgc_argv(ARGS("run", "--keep", "sh", "-c", fmt("setsid %s & cat", sleeper()))));
    await(sleeper_runs());
    kill(run->pid, SIGKILL);
    await(sleeper_is_gone());
    in_kept("kill -0 $(cat /tmp/server)");
}

TEST(a_caller_that_is_told_to_end_leaves_nothing_of_its_command)
{
    struct process *run = start(ARGS(dgc_sh_path(), "-c", fmt("%s & wait", sleeper())));
    await(sleeper_runs());
    kill(run->pid, SIGTERM);
    await(sleeper_is_gone());
    assert_int_equal(finish(run).status, 128 + SIGTERM);
}

TEST(a_server_keeps_no_reader_waiting_and_can_go_on_writing)
{
    const char *run = fmt("%s run --keep bash -c", dgc_path());
    assert_string_equal(on_host(fmt("echo $(%s 'mkfifo /tmp/go /tmp/done; echo one; echo two >&2; "
                                    "echo three; { cat /tmp/go; seq 50000 && seq 50000 >&2 && "
                                    "echo wrote > /tmp/done; } &' 2>&1)",
                                    run)),
                        "one two three\n");
    assert_string_equal(in_kept(": > /tmp/go; cat /tmp/done"), "wrote\n");
    on_host(fmt("%s 'seq 200000; sleep 600 &' | cmp - <(seq 200000)", run));
    assert_string_equal(
        on_host(
            fmt("%s -c '(while kill -0 $$; do :; done 2>&-; echo late) &' | cat", dgc_sh_path())),
        "late\n");
}

TEST(a_grant_that_was_made_or_replaced_is_shown_as_it_is_now)
{
    configure("'sandbox_read_allow': ['~/data', '~/single']");
    in_kept("! ls ~/data");
    put("~/data/file", "first\n");
    put("~/single", "first\n");
    assert_string_equal(in_kept("cat ~/data/file ~/single"), "first\nfirst\n");
    on_host("cd; echo second > new; mv new single");
    assert_string_equal(in_kept("cat ~/single"), "second\n");
}

TEST(a_terminal_has_job_control_and_follows_a_resize)
{
    set_variable("PS1", "outer> ");
    struct process *terminal = start_on_terminal(ARGS("/bin/bash", "--norc", "--noediting", "-i"));
    expect(terminal, "outer> ");
    type(terminal, fmt("%s -c 'echo be$0 $(tty); read x; until stty size | grep 31; do :; done; "
                       "echo got $x; exec sleep 600' gun\n",
                       dgc_sh_path()));
    expect(terminal, "begun /dev/pts/0");
    type(terminal, "\032");
    expect(terminal, "Stopped");
    type(terminal, "echo out''side; fg; echo status $?\n");
    expect(terminal, "outside");
    ioctl(terminal->input, TIOCSWINSZ, &(struct winsize){.ws_row = 31, .ws_col = 99});
    type(terminal, "keys\n");
    expect(terminal, "got keys");
    type(terminal, "\003");
    expect(terminal, "status 130");
    type(terminal, fmt("%s --norc --noediting\n", dgc_sh_path()));
    expect(terminal, "bash-");
    type(terminal, "echo flags $-; exit 3\n");
    assert_has(expect(terminal, "outer> "), "flags him");
}

TEST(a_server_outlives_the_terminal_of_its_call)
{
    struct process *run = start_on_terminal(
        dgc_argv(ARGS("run", "--keep", "sh", "-c", "sleep 600 & echo $! > /tmp/server")));
    assert_int_equal(finish(run).status, 0);
    in_kept("kill -0 $(cat /tmp/server)");
}

TEST(dgc_sh_takes_what_bash_takes)
{
    const char *shell = dgc_sh_path();
    put("script.sh", "echo \"$0 $# $2\"; exit 4\n");
    assert_string_equal(on_host(fmt("%s -c 'echo $0 $1; touch /tmp/note' zero one", shell)),
                        "zero one\n");
    in_kept("ls /tmp/note");
    on_host(fmt("%s -lc 'shopt -q login_shell' && %s -l -c 'shopt -q login_shell' && (exec -a "
                "-dgc-sh %s -c 'shopt -q login_shell')",
                shell, shell, shell));
    assert_string_equal(on_host(fmt("%s script.sh a 'b c' || echo $?", shell)),
                        "script.sh 2 b c\n4\n");
    assert_string_equal(on_host(fmt("echo 'echo ${BASH_VERSION:+bash}' | %s", shell)), "bash\n");
    assert_string_equal(on_host(fmt("SHELL=%s %s -c 'echo $SHELL'", shell, shell)), "/bin/bash\n");
    assert_lacks(unconfined(fmt("%s -c 'cat ~/private/notes'", shell)).all, CANARY);
}

TEST(dgc_sh_serves_a_recursive_make_and_stays_in_a_boundary)
{
    put("Makefile", fmt("SHELL := %s\nall:\n\t@$(MAKE) -s inner\ninner:\n\t@echo $(WORD) "
                        "$(MAKELEVEL); cat ~/private/notes 2>/dev/null; touch made\n",
                        dgc_sh_path()));
    on_host("make -n");
    assert_false(exists("made"));
    assert_string_equal(unconfined("make -s -j2 WORD=given").all, "given 1\n");
    assert_true(exists("made"));
    assert_has(on_host("make -s SHELL=/bin/bash"), CANARY);

    on_host(fmt("cp %s own-sh", dgc_sh_path()));
    const char *script = fmt("./own-sh -c 'cat %s; echo ran'", at("~/private/notes"));
    assert_string_equal(inside(script), "ran\n");
    configure("'sandbox_backend': 'landlock'");
    if (confined("true").status)
        skip_because("this kernel has no Landlock");
    assert_string_equal(in_kept(script), "ran\n");
    struct process *run = start_on_terminal(ARGS(dgc_sh_path(), "-c", "echo shown > /dev/tty"));
    assert_has(finish(run).out, "shown");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KEEPING(later_calls_find_the_same_tmp_and_servers_until_stop),
        KEEPING(statuses_pipes_and_notes_are_those_of_a_plain_run),
        KEEPING(each_call_has_its_own_directory_variables_and_umask),
        KEEPING(each_call_has_its_own_git_author),
        KEEPING(a_toolchain_is_shown_only_to_calls_that_have_it_on_their_path),
        KEEPING(an_option_gets_a_boundary_of_its_own_and_ends_nothing),
        KEEPING(tighter_settings_apply_to_the_next_call_and_end_what_was_left),
        KEEPING(trust_is_judged_at_each_call),
        KEEPING(a_project_that_was_replaced_gets_a_new_boundary),
        KEEPING(signals_are_forwarded_and_a_killed_caller_takes_only_its_command),
        KEEPING(a_caller_that_is_told_to_end_leaves_nothing_of_its_command),
        KEEPING(a_server_keeps_no_reader_waiting_and_can_go_on_writing),
        KEEPING(a_grant_that_was_made_or_replaced_is_shown_as_it_is_now),
        KEEPING(a_terminal_has_job_control_and_follows_a_resize),
        KEEPING(a_server_outlives_the_terminal_of_its_call),
        KEEPING(dgc_sh_takes_what_bash_takes),
        KEEPING(dgc_sh_serves_a_recursive_make_and_stays_in_a_boundary),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
