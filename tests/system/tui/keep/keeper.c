/* The keeper's life, and who can reach it. */
#include <signal.h>
#include <unistd.h>

#include "base/path.h"
#include "tests/support/kept.h"

TEST(fifty_callers_make_one_keeper)
{
    assert_string_equal(on_host(fmt("(for i in $(seq 50); do %s run --keep readlink "
                                    "/proc/self/ns/pid & done; wait) | uniq -c | awk '{print $1}'",
                                    dgc_path())),
                        "50\n");
}

TEST(it_holds_nothing_of_its_first_caller)
{
    set_variable("DGC_API_KEY", "key-" CANARY);
    set_variable("DEPLOY_TOKEN", "token-" CANARY);
    /* The pipeline ends only if nothing keeps its pipe open. */
    on_host(fmt("%s run --keep true 7>&1 2>&1 | cat", dgc_path()));
    long id = keeper_id();
    assert_string_equal(on_host(fmt("cd /proc/%ld; readlink cwd fd/[012]; cat environ; "
                                    "cut -d' ' -f7 stat",
                                    id)),
                        "/\n/dev/null\n/dev/null\n/dev/null\n0\n");
    const char *memory = fmt("cd /proc/%ld; grep -F [heap] maps | { IFS='- ' read a b c; dd if=mem "
                             "iflag=skip_bytes,count_bytes skip=$((0x$a)) count=$((0x$b - 0x$a)) "
                             "status=none; } | tr -cd '[:print:]'",
                             id);
    /* Where only an ancestor may read a process's memory, the run as root checks this. */
    const char *held = unconfined(memory).out;
    if (geteuid() == 0)
        assert_has(held, scene.project);
    assert_lacks(held, CANARY);
    kept("echo key-" CANARY " token-" CANARY);
    assert_has(get("~/.dgc/sandbox.jsonl"), "echo");
    assert_lacks(get("~/.dgc/sandbox.jsonl"), CANARY);
}

TEST(it_ends_when_it_has_been_idle_but_not_while_a_job_runs)
{
    configure("'sandbox_keep_idle': 0.05");
    in_kept(fmt("%s >/dev/null 2>&1 &", sleeper()));
    pid_t id = keeper_id();
    in_kept("sleep 0.15");
    assert_int_equal(keeper_id(), id);
    in_kept("for p in $(grep -lsa '^sleep' /proc/[0-9]*/cmdline | cut -d/ -f3); do kill $p; done");
    await(has_ended(id));
    assert_lacks(dgc("", ARGS("doctor")).out, "Kept boundary");
}

TEST(it_ends_with_its_servers_once_the_project_is_gone)
{
    configure("'sandbox_keep_idle': 0.05");
    on_host("rm -rf .git");
    in_kept(fmt("%s >/dev/null 2>&1 &", sleeper()));
    pid_t id = keeper_id();
    scene.directory = scene.home;
    on_host(fmt("mv %s former", scene.project));
    await(has_ended(id));
    on_host(fmt("%s && mv former %s", sleeper_is_gone(), scene.project));
    scene.directory = scene.project;
    /* The sandbox or the keeper may be the first to notice, and each gives its own reason. */
    assert_has(kept("true").err, "Ended `bash -c 'sleep 600");
}

TEST(a_crash_ends_the_command_which_is_not_run_again)
{
    struct process *run = start(
        dgc_argv(ARGS("run", "--keep", "sh", "-c", fmt("echo once >> count; exec %s", sleeper()))));
    await(sleeper_runs());
    pid_t id = keeper_id();
    kill(id, SIGKILL);
    struct outcome outcome = finish(run);
    assert_int_equal(outcome.status, 125);
    assert_has(outcome.err, "was not started again");
    await(sleeper_is_gone());
    assert_string_equal(in_kept("cat count; ! cat ~/private/notes"), "once\n");
    assert_int_not_equal(keeper_id(), id);
}

TEST(what_is_no_keeper_in_the_sockets_place_is_replaced)
{
    in_kept("true");
    const char *socket = on_host("cd ~/.dgc/keep; printf %s *.socket");
    dgc("", ARGS("stop"));
    put(fmt("~/.dgc/keep/%s", socket), "a file");
    in_kept("true");
    dgc("", ARGS("stop"));
    const char *script = "chdir shift; $s = IO::Socket::UNIX->new(Local => shift, Listen => 1) or "
                         "die; print STDERR 'up'; $SIG{PIPE} = 'IGNORE'; while ($c = $s->accept) "
                         "{ print $c 'other words'; close $c }";
    struct process *stranger =
        start(ARGS("/usr/bin/perl", "-MIO::Socket::UNIX", "-e", script, at("~/.dgc/keep"), socket));
    expect(stranger, "up");
    assert_string_equal(in_kept("echo once >> count; cat count"), "once\n");
}

TEST(another_build_replaces_the_keeper_and_lets_its_calls_finish)
{
    const char *keeper = fmt("%s/../libexec/dgc", keep(path_parent(dgc_path())));
    on_host(fmt("mkdir ~/other; cp %s %s %s/dgc-{keeper,supervisor} ~/other", dgc_path(),
                dgc_sh_path(), keeper));
    struct process *old =
        start(ARGS(at("~/other/dgc"), "run", "--keep", "sh", "-c", "echo up; cat"));
    expect(old, "up");
    pid_t id = keeper_id();
    assert_string_equal(in_kept("echo once >> count; cat count"), "once\n");
    assert_int_not_equal(keeper_id(), id);
    assert_int_equal(finish(old).status, 0);
    await(has_ended(id));
}

TEST(no_boundary_shows_the_socket_whatever_is_granted)
{
    const char *place = at(fmt("~/long/%0120d", 0));
    set_variable("DGC_HOME", place);
    put(fmt("%s/.dgc/config.json", place), js("{'sandbox_write_allow': ['~/long']}"));
    const char *list = fmt("ls %s/.dgc/keep", place);
    in_kept("touch ~/long/made");
    assert_has(on_host(list), ".socket");
    assert_lacks(kept(list).out, ".socket");
    on_host(fmt("chmod 755 %s/.dgc/keep", place));
    in_kept("true");
    assert_string_equal(on_host(fmt("stat -c %%a %s/.dgc/keep{,/*}", place)), "700\n600\n");
    put(fmt("%s/.dgc/config.json", place), js("{'sandbox_read_allow': ['%s/.dgc/keep']}", place));
    assert_lacks(kept(list).out, ".socket");
}

TEST(a_link_in_the_folders_place_is_refused)
{
    on_host("mkdir -p ~/.dgc shown; ln -s $PWD/shown ~/.dgc/keep");
    assert_has(kept("touch ran").err, "not a link");
    assert_false(exists("ran"));
}

/* The folder is opened up, since it would stop the caller before the keeper could. Only root can
 * become another user, and the suite has a run as root. */
TEST(the_keeper_answers_no_other_user)
{
    if (geteuid() != 0)
        return;
    in_kept("true");
    const char *ask = "cd ~/.dgc/keep; chmod 777 . *; perl -MIO::Socket::UNIX -e '$> = %d; $s = "
                      "IO::Socket::UNIX->new(Peer => shift) or die; $SIG{PIPE} = q(IGNORE); print "
                      "$s pack(q(ii), 3, 0); print <$s>' *.socket | tr -d '\\0'";
    assert_has(on_host(fmt(ask, 0)), scene.project);
    assert_string_equal(unconfined(fmt(ask, 65534)).all, "");
}

TEST(backends_that_cannot_keep_a_boundary_are_refused)
{
    static const char *const backends[] = {"gate", "microvm", "kubernetes"};
    for (size_t i = 0; i < COUNT_OF(backends); i++) {
        configure(fmt("'sandbox_backend': '%s'", backends[i]));
        struct outcome outcome = kept("touch ran");
        assert_int_equal(outcome.status, 125);
        assert_has(outcome.err, "cannot keep a boundary");
    }
    configure("'sandbox_bwrap_path': '~/nothing'");
    for (int call = 0; call < 2; call++)
        assert_has(kept("touch ran").err, "is missing");
    assert_false(exists("ran"));
    configure("'sandbox': false");
    in_kept("! cat ~/private/notes");
}

TEST(what_no_caller_heard_is_told_by_the_next)
{
    in_kept(fmt("%s >/dev/null 2>&1 &", sleeper()));
    pid_t id = keeper_id();
    kill(id, SIGTERM);
    await(has_ended(id));
    assert_has(kept("true").err, "it was stopped");
    assert_string_equal(kept("true").err, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KEEPING(fifty_callers_make_one_keeper),
        KEEPING(it_holds_nothing_of_its_first_caller),
        KEEPING(it_ends_when_it_has_been_idle_but_not_while_a_job_runs),
        KEEPING(it_ends_with_its_servers_once_the_project_is_gone),
        KEEPING(a_crash_ends_the_command_which_is_not_run_again),
        KEEPING(what_is_no_keeper_in_the_sockets_place_is_replaced),
        KEEPING(another_build_replaces_the_keeper_and_lets_its_calls_finish),
        KEEPING(no_boundary_shows_the_socket_whatever_is_granted),
        KEEPING(a_link_in_the_folders_place_is_refused),
        KEEPING(the_keeper_answers_no_other_user),
        KEEPING(backends_that_cannot_keep_a_boundary_are_refused),
        KEEPING(what_no_caller_heard_is_told_by_the_next),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
