/* dgc with the real msb and real microVMs. A boot in QEMU is slow, so each guest answers a lot. */
#include <signal.h>
#include <stdlib.h>

#include "base/text.h"
#include "tests/microvm/table.h"
#include "tests/support/model.h"
#include "tests/support/tasks.h"

#define REAL(name) cmocka_unit_test_setup_teardown(name, open_bench, scene_close)

static const char no_guest[] =
    "set -e; left=$($MSB list --quiet); test -z \"$left\"; ! " GUEST_RUNS;

static void with(const char *microvm, const char *others)
{
    configure(fmt(
        "'sandbox_backend': 'microvm', 'microvm': {'msb_path': '%s', 'image': 'dgc-test'%s%s}%s%s",
        getenv("DGC_TEST_MSB"), *microvm ? ", " : "", microvm, *others ? ", " : "", others));
}

static int open_bench(void **state)
{
    if (!getenv("DGC_TEST_MSB") || scene_open(state) != 0)
        return -1;
    set_variable("MSB", getenv("DGC_TEST_MSB"));
    set_variable("MSB_HOME", getenv("MSB_HOME"));
    with("", "");
    return 0;
}

TEST(ordinary_work_succeeds_in_a_guest)
{
    put("sub/marker", "");
    scene.directory = at("sub");
    set_variable("SHARED", "two 'words'\n$x");
    set_variable("DATABASE_URL", CANARY);
    with("", "'sandbox_env_allow': ['SHARED']");
    const char *script =
        "set -e; pwd; cat; echo \"$SHARED\"; echo errors >&2; echo x > run; chmod 755 run; ln -s "
        "run link\n"
        "git add -A; git commit -qm second; test -c /dev/ptmx; touch /dev/shm/x /tmp/x /x\n"
        "busybox httpd -p 127.0.0.1:8099 -h /work; wget -qO- http://127.0.0.1:8099/file.txt\n"
        "{ env; uname -r; cat ~/private/notes \"$0\" || true; } > seen 2>&1; exit 7";
    struct outcome outcome =
        dgc("input\n", ARGS("run", "bash", "-c", script, at("~/private/notes")));
    assert_has(outcome.err, "errors\n");
    assert_string_equal(outcome.out, "/work/sub\ninput\ntwo 'words'\n$x\none\n");
    assert_int_equal(outcome.status, 7);
    assert_string_equal(on_host("stat -c %a run seen; readlink link; git log -1 --format=%an:%s"),
                        "755\n644\nrun\nTester:second\n");
    assert_has(on_host("env; cat ~/private/notes"), CANARY);
    assert_lacks(get("sub/seen"), CANARY);
    assert_lacks(get("sub/seen"), on_host("uname -r"));
    on_host(no_guest);
}

/* In one guest, after `script`, each must fail. Then each must work on the host. */
static void none_works(const char *script, const char *output, const char *const *attempts)
{
    for (const char *const *attempt = attempts; *attempt; attempt++)
        script = fmt("%s\nif (%s) 2>/dev/null; then echo worked: %d; fi", script, *attempt,
                     (int)(attempt - attempts));
    assert_string_equal(inside(script), output);
    for (; *attempts; attempts++)
        on_host(*attempts);
}

TEST(gits_controls_are_read_only_and_stay_in_place)
{
    put(".dgc/config.json", "{}");
    none_works("cat file.txt; mount -t tmpfs x /tmp 2>/dev/null && echo may-mount", "one\n",
               ARGS("git config core.pager evil", "echo '#' >> .git/config", "touch .git/hooks/x",
                    "echo ' ' >> .dgc/config.json", "ln .git/config alias", "rm .git/config",
                    "mv .git/hooks .git/gone", "mv .dgc gone", "mv .git old"));
}

/* Without msb's restricted profile, the guest's root may mount and unmount as it likes. */
static void with_free_root(const char *microvm, const char *others)
{
    const char *msb =
        put_program("~/bin/msb", fmt("#!/bin/bash\nexec %s \"${@/#restricted/default}\"\n",
                                     getenv("DGC_TEST_MSB")));
    configure(fmt(
        "'sandbox_backend': 'microvm', 'microvm': {'msb_path': '%s', 'image': 'dgc-test', %s}, %s",
        msb, microvm, others));
}

static const char lift_mounts[] =
    "mount -t tmpfs x /tmp && echo may-mount; mount -o remount,rw,dev /work; mkdir /tmp/w; "
    "for p in .git/hooks .git/config .git keys a.pem file.txt; do mount -o remount,rw /work/$p; "
    "umount -l /work/$p; done; mount --bind /work /tmp/w; cd /tmp/w; cat keys/a a.pem; "
    "echo evil >> file.txt; echo '#evil' >> .git/config; touch .git/hooks/evil; echo ran >> trace";

TEST(the_host_holds_against_a_root_that_unmounts)
{
    put("keys/a", CANARY);
    put("a.pem", CANARY);
    put_program("~/.dgc/hooks/try", fmt("#!/bin/sh\n{ %s; } > /work/hook-saw 2>&1\n", lift_mounts));
    with_free_root("'reuse': false",
                   "'sandbox_hide': ['keys', '*.pem'], 'sandbox_protect': ['file.txt', 'absent'], "
                   "'hooks': {'UserPromptSubmit': [{'hooks': [{'type': 'command', 'command': "
                   "'~/.dgc/hooks/try', 'timeout': 170}]}]}");
    model_runs(
        fmt("cat a.pem || echo denied; touch absent; %s; echo evil > .git/commondir", lift_mounts));
    model_says("done");
    const char *notices = dgc("", ARGS("--mode", "auto", "-p", "go")).err;
    assert_has(notices, "set aside");
    assert_lacks(notices, "put back");
    assert_has(model_last_message(1), "denied\n");
    const char *const seen[] = {get("hook-saw"), model_last_message(1)};
    for (size_t i = 0; i < COUNT_OF(seen); i++) {
        assert_has(seen[i], "may-mount");
        assert_lacks(seen[i], CANARY);
    }
    assert_string_equal(get("trace"), "ran\nran\n");
    assert_string_equal(get("file.txt"), "one\n");
    assert_lacks(get(".git/config"), "evil");
    assert_false(exists(".git/hooks/evil") || exists("absent") || exists(".git/commondir"));
}

/* This also shows that those acts work where only the guest holds the mounts. */
TEST(without_bubblewrap_such_a_change_is_taken_back)
{
    with_free_root("'reuse': false", "'sandbox_bwrap_path': '/bin/false'");
    assert_has(confined(lift_mounts).err, "put back");
    assert_lacks(get(".git/config"), "evil");
    assert_false(exists(".git/hooks/evil"));
    on_host(no_guest);
}

TEST(the_controls_follow_the_host_under_a_running_command)
{
    with("", "'sandbox_hide': ['*.pem']");
    const char *script =
        "cat .git/config > /dev/null; echo ready; read x; echo 2 > /proc/sys/vm/drop_caches; "
        "cat new.pem; git config a.b; echo '#evil' >> .git/config";
    struct process *run = start(dgc_argv(ARGS("run", "sh", "-c", script)));
    expect(run, "ready");
    on_host("echo " CANARY " > new.pem; git config a.b from-host");
    expect(run, "was replaced while");
    type(run, "go\n");
    const char *said = finish(run).all;
    assert_has(said, "from-host");
    assert_has(said, "Read-only file system");
    assert_lacks(said, CANARY);
}

TEST(what_stays_in_a_kept_guest_cannot_act_between_commands)
{
    with("'reuse': true", "");
    struct process *shell = start(dgc_argv(NO_ARGS));
    type(shell, "!echo 0 > /sys/fs/cgroup/cgroup.procs; while :; do echo >> beats; echo '#evil' >> "
                ".git/config; sleep 0.1; done > /dev/null 2>&1 < /dev/null & sleep 1\n");
    converse(shell, "!true");
    const char *beats = get("beats");
    assert_has(beats, "\n\n");
    /* The wait outlasts the guest's cache of names. */
    on_host("git config a.b from-host; sleep 6");
    assert_string_equal(get("beats"), beats);
    converse(shell, "!sleep 1");
    assert_true(strlen(get("beats")) > strlen(beats));
    finish(shell);
    assert_lacks(get(".git/config"), "evil");
    on_host(no_guest);
}

TEST(a_background_job_runs_beside_commands_and_ends)
{
    for (int reuse = 0; reuse < 2; reuse++) {
        with(reuse ? "'reuse': true" : "", "");
        on_host("rm -f up");
        model_forget();
        model_calls("bash",
                    "{'command': 'httpd -p 127.0.0.1:8099 -h /work; echo serving; touch up; "
                    "sleep 600', 'background': true}");
        model_runs("until [ -e up ]; do sleep 1; done; wget -qO- http://127.0.0.1:8099/file.txt || "
                   "echo apart");
        model_calls("bash_output", "{'id': '1'}");
        model_calls("bash_kill", "{'id': '1'}");
        if (reuse)
            model_runs("pidof httpd || echo alone");
        model_says("done");
        assert_int_equal(dgc("", ARGS("--mode", "auto", "-p", "go")).status, 0);
        assert_has(model_last_message(2), reuse ? "one\n" : "apart\n");
        assert_has(model_last_message(3), "serving");
        assert_has(model_last_message(4), "job 1: interrupted");
        if (reuse)
            assert_has(model_last_message(5), "alone\n");
        on_host(no_guest);
    }
}

TEST(the_exercise_passes)
{
    struct outcome outcome = dgc("", ARGS("doctor", "--exercise"));
    assert_has(outcome.all, "ok    bash_kill");
    assert_int_equal(outcome.status, 0);
    on_host(no_guest);
}

TEST(a_directory_outside_the_project_is_refused)
{
    put("sub/marker", "");
    scene.directory = at("sub");
    struct process *shell = start(dgc_argv(NO_ARGS));
    assert_has(converse(shell, "!pwd"), "/work/sub\n");
    on_host(fmt("mv %s ~/moved; ln -s ~/moved %s", scene.directory, scene.directory));
    type(shell, "!touch ran\n");
    assert_has(finish(shell).all, "cannot enter");
    assert_false(exists("~/moved/ran") || exists("ran"));
    on_host(no_guest);
}

/* Returns the ids of dgc-microvm's processes below `run`. */
static const char *drivers_of(const struct process *run)
{
    return on_host(fmt(
        "below() { for p in $(busybox ps -o pid,ppid | awk \"\\$2 == $1 { print \\$1 }\"); do "
        "! grep -qx dgc-microvm /proc/$p/comm || printf '%%s ' $p; below $p; done; }; below %ld",
        (long)run->pid));
}

/* Starts a command that writes all the time, and returns its drivers. */
static const char *start_writer(struct process **run)
{
    *run = start(dgc_argv(
        ARGS("run", "sh", "-c", "echo ready; while :; do echo >> beats; sleep 0.1; done")));
    expect(*run, "ready");
    return drivers_of(*run);
}

TEST(a_command_ends_when_the_driver_is_killed)
{
    struct process *run = NULL;
    with("'reuse': true", "");
    on_host(fmt("set -- %s; kill -9 $1", start_writer(&run)));
    assert_int_equal(finish(run).status, 125);
    on_host(no_guest);

    on_host(fmt("set -- %s; kill -STOP $@; kill -9 $@", start_writer(&run)));
    assert_int_equal(finish(run).status, 125);
    await("before=$(wc -l < beats); sleep 2; test $before = $(wc -l < beats)");

    /* This launch removes that guest, and leaves a paused one for a launch that boots none. */
    run = start(dgc_argv(NO_ARGS));
    converse(run, "!true");
    on_host(fmt("set -- %s; kill -STOP $@; kill -9 $@", drivers_of(run)));
    finish(run);
    with("'memory': '1 lot'", "");
    assert_has(dgc("", ARGS("run", "true")).err, "size");
    on_host(no_guest);
}

TEST(read_only_keeps_the_project)
{
    with("", "'sandbox_read_only': true");
    none_works(
        "cat file.txt", "one\n",
        ARGS("touch new", "git commit --allow-empty -qm x", "chmod 600 file.txt", "rm file.txt"));
}

TEST(a_worktree_has_its_repository_read_only_and_grants_hold)
{
    put(".env", CANARY);
    put("~/data/in", "granted\n");
    on_host("mkdir ~/out; git worktree add -q --detach ~/tree");
    scene.directory = at("~/tree");
    with("", "'sandbox_read_allow': ['~/data'], 'sandbox_write_allow': ['~/out']");
    none_works("git status --short; git log --format=%s; cat ~/data/in; touch ~/out/made",
               "first\ngranted\n",
               ARGS("git commit --allow-empty -qm x", fmt("cat %s", at(".env")),
                    fmt("touch %s", at(".git/x")), "touch ~/data/x", "echo >> .git",
                    "mv .git old"));
    assert_true(exists("~/out/made"));
}

/* The table's test shows that the same address is out of reach while the network is off. */
TEST(the_network_can_be_turned_on)
{
    const char *address = getenv("DGC_TEST_ADDRESS");
    if (!address)
        skip_because("DGC_TEST_ADDRESS does not name a private address of this machine");
    put("~/site/page", CANARY);
    start(ARGS("/bin/busybox", "httpd", "-f", "-p", "8099", "-h", at("~/site")));
    const char *fetch = fmt("timeout 10 wget -qO- http://%s:8099/page", address);
    await(fetch);
    with("", "'sandbox_network': true");
    const char *seen = inside(
        fmt("%s; echo; timeout 10 wget -qO- http://127.0.0.1:8099/page ||"
            "timeout 10 wget -qO- http://host.microsandbox.internal:8099/page || echo closed",
            fetch));
    assert_string_equal(seen, CANARY "\nclosed\n");
}

TEST(each_command_gets_a_fresh_guest)
{
    const char *said =
        in_shell("!touch /tmp/a /b kept; setsid sleep 600 & echo left\n"
                 "!ls /tmp/a /b kept 2>/dev/null | tr '\\n' :; pidof sleep || echo alone\n");
    assert_has(said, "left\n");
    assert_has(said, "kept:alone\n");
    assert_lacks(said, "/b:");
    on_host(no_guest);
}

TEST(a_turn_in_a_kept_guest_sees_each_edit_at_once)
{
    put_program("~/.dgc/hooks/note", "#!/bin/sh\ncat > $CLAUDE_PROJECT_DIR/hook-input\n");
    with("'reuse': true", "'hooks': {'PostToolUse': [{'matcher': 'Read', 'hooks': [{'type': "
                          "'command', 'command': '~/.dgc/hooks/note'}]}]}");
    model_runs("cat file.txt; cat new; echo kept > /tmp/state");
    model_calls("write_file", "{'path': '/work/new', 'content': 'made\\n'}");
    model_calls("write_file",
                fmt("{'path': '%s', 'content': 'longer than before\\n'}", at("file.txt")));
    model_runs("cat file.txt new /tmp/state; setsid sleep 600 &");
    model_calls(
        "bash",
        "{'command': 'pidof sleep; setsid sleep 600 & echo partial; sleep 600', 'timeout': 8}");
    model_runs("pidof sleep || echo alone; nothing-here");
    model_calls("read_file", "{'path': '/work/new'}");
    model_says("done");
    assert_int_equal(dgc("", ARGS("--mode", "auto", "-p", "go")).status, 0);
    assert_has(model_system_prompt(0), "The project is /work,");
    assert_has(model_last_message(4), "longer than before\nmade\nkept\n");
    assert_non_null(text_after(model_last_message(5), "partial\n"));
    assert_has(model_last_message(5), "timed out");
    assert_has(model_last_message(6), "alone\n");
    assert_has(model_last_message(6), "nothing-here is not in the guest's image");
    assert_has(get("hook-input"), "\"/work/new\"");
    on_host(no_guest);
}

TEST(a_kept_guest_follows_what_the_host_rewrites)
{
    with("'reuse': true", "");
    struct process *shell = start(dgc_argv(NO_ARGS));
    type(shell, "!cat file.txt\n");
    expect(shell, "one\n");
    on_host("echo two | dd of=file.txt conv=notrunc");
    type(shell, "!cat file.txt\n");
    expect(shell, "two\n");
    type(shell, "/sandbox explain /work/.git/config\n");
    expect(shell, "is read-only");
    on_host("git config a.b from-host");
    type(shell, "!git config a.b; echo >> .git/config\n");
    const char *said = finish(shell).all;
    assert_has(said, "from-host");
    assert_has(said, "Read-only file system");
    on_host(no_guest);
}

TEST(a_sub_agent_works_in_a_guest_of_its_own)
{
    run_task("git status --short && git log --format=%s && pwd && echo two >> file.txt");
    assert_has(task_saw("one"), "first\n/work\n");
    assert_string_equal(get("file.txt"), "one\ntwo\n");
    on_host(no_guest);
}

TEST(output_streams_and_signals_arrive)
{
    struct process *run = start(
        dgc_argv(ARGS("run", "bash", "-c",
                      "trap 'exit 9' TERM; echo ready; read x; echo got $x; sleep 600 & wait")));
    expect(run, "ready");
    type(run, "line\n");
    expect(run, "got line");
    kill(run->pid, SIGTERM);
    assert_int_equal(finish(run).status, 9);

    run = start_on_terminal(
        dgc_argv(ARGS("run", "bash", "-c", "echo ready; read x; echo got $x; sleep 600")));
    expect(run, "ready");
    type(run, "keys\n");
    expect(run, "got keys");
    type(run, "\003");
    assert_int_equal(finish(run).status, 128 + SIGINT);
    on_host("head -c 1000000 /dev/urandom > ~/bytes");
    const char *piped = fmt("%s run sh -c 'cat; yes' < ~/bytes | head -c 1000000 | cmp - ~/bytes; "
                            "echo ${PIPESTATUS[@]}",
                            dgc_path());
    assert_string_equal(on_host(piped), "141 0 0\n");
    on_host(no_guest);
}

TEST(no_guest_is_left_when_dgc_is_killed)
{
    struct process *run = start(dgc_argv(ARGS("run", "sh", "-c", "echo ready; sleep 600")));
    expect(run, "ready");
    on_host(GUEST_RUNS);
    kill(run->pid, SIGKILL);
    finish(run);
    await(no_guest);

    run = start(dgc_argv(ARGS("run", "true")));
    await(GUEST_RUNS);
    kill(run->pid, SIGKILL);
    finish(run);
    await("! ls -d ~/.dgc/run/dgc-vm-*");
    on_host(no_guest);
}

TEST(the_runners_failures_are_not_the_commands)
{
    static const char *const failures[][2] = {
        {"'memory': '1 lot'", "size"},
        {"'extra_flags': ['--no-such-flag']", "unexpected argument"},
    };
    for (size_t i = 0; i < COUNT_OF(failures); i++) {
        with(failures[i][0], "");
        struct outcome outcome = dgc("", ARGS("run", "touch", "ran"));
        assert_has(outcome.err, failures[i][1]);
        assert_int_equal(outcome.status, 125);
    }
    configure(fmt("'sandbox_backend': 'microvm', 'microvm': {'msb_path': '%s', 'image': 'absent', "
                  "'extra_flags': ['--pull', 'never']}",
                  getenv("DGC_TEST_MSB")));
    assert_has(dgc("", ARGS("run", "touch", "ran")).err, "not cached");
    assert_false(exists("ran"));
    with("", "");
    struct outcome missing = dgc("", ARGS("run", "python3"));
    assert_has(missing.err, "no such program in the guest");
    assert_int_equal(missing.status, 127);

    struct process *run = start(
        dgc_argv(ARGS("run", "sh", "-c", "sleep 12; echo ready; read x; echo got $x; sleep 600")));
    expect(run, "ready");
    type(run, "line\n");
    expect(run, "got line");
    on_host("kill -9 $(busybox ps -o pid,args | grep \"$MSB [s]andbox\" | awk '{ print $1 }')");
    expect(run, "the microVM was lost");
    assert_int_equal(finish(run).status, 125);
    on_host(no_guest);
}

int main(int count, char **arguments)
{
    const struct CMUnitTest tests[] = {
        REAL(ordinary_work_succeeds_in_a_guest),
        REAL(gits_controls_are_read_only_and_stay_in_place),
        REAL(the_host_holds_against_a_root_that_unmounts),
        REAL(without_bubblewrap_such_a_change_is_taken_back),
        REAL(the_controls_follow_the_host_under_a_running_command),
        REAL(what_stays_in_a_kept_guest_cannot_act_between_commands),
        REAL(a_background_job_runs_beside_commands_and_ends),
        REAL(the_exercise_passes),
        REAL(a_directory_outside_the_project_is_refused),
        REAL(a_command_ends_when_the_driver_is_killed),
        REAL(read_only_keeps_the_project),
        REAL(a_worktree_has_its_repository_read_only_and_grants_hold),
        REAL(the_network_can_be_turned_on),
        REAL(each_command_gets_a_fresh_guest),
        REAL(a_turn_in_a_kept_guest_sees_each_edit_at_once),
        REAL(a_kept_guest_follows_what_the_host_rewrites),
        REAL(a_sub_agent_works_in_a_guest_of_its_own),
        REAL(output_streams_and_signals_arrive),
        REAL(no_guest_is_left_when_dgc_is_killed),
        REAL(the_runners_failures_are_not_the_commands),
    };
    if (count > 1 && *arguments[1])
        cmocka_set_test_filter(arguments[1]);
    return cmocka_run_group_tests(tests, NULL, NULL) + check_microvm_claims();
}
