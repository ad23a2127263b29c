/* `dgc run` and `dgc doctor`. */
#include <signal.h>
#include <sys/ioctl.h>

#include "base/json.h"
#include "tests/support/model.h"

static int status_of(const char *const *arguments)
{
    return dgc("", arguments).status;
}

TEST(exit_statuses_are_a_shells)
{
    assert_int_equal(confined("exit 7").status, 7);
    assert_int_equal(confined("kill -TERM $$").status, 128 + SIGTERM);
    assert_int_equal(status_of(ARGS("run", "--", "no-such-program")), 127);
    assert_int_equal(status_of(ARGS("run", "--", "./file.txt")), 126);
    assert_int_equal(status_of(ARGS("run", "--timeout", "0.1", "--", "sleep", "600")), 124);
    assert_int_equal(status_of(ARGS("run", "--timeout=0.1", "sh", "-c", "kill -STOP $$")), 124);
    scene.directory = scene.home;
    assert_int_equal(status_of(ARGS("run", "true")), 125);
}

TEST(arguments_pipes_and_files_pass_untouched)
{
    assert_string_equal(
        dgc("", ARGS("run", "printf", "[%s]", "a b", "$x", "", "--sandbox", "\n\xff")).out,
        "[a b][$x][][--sandbox][\n\xff]");
    const char *run = fmt("%s run", dgc_path());
    on_host(fmt("head -c 3000000 /dev/urandom > ~/in; cat ~/in | %s cat | cmp - ~/in; %s cat < "
                "~/in > ~/out; cmp ~/in ~/out",
                run, run));
    assert_string_equal(
        on_host(
            fmt("%s stat -Lc %%F /dev/stdin < ~/in; %s sh -c 'echo $#' - $(seq 50000)", run, run)),
        "regular file\n50000\n");
    assert_string_equal(
        on_host(fmt("%s yes | head -1; echo ${PIPESTATUS[0]}; %s true <&- >&-", run, run)),
        "y\n141\n");
}

TEST(the_reader_sees_the_end_when_the_command_closes_its_output)
{
    assert_string_equal(on_host(fmt("%s run sh -c 'echo a; exec >&-; until test -e go; do sleep "
                                    "0.02; done' | { cat; touch go; }",
                                    dgc_path())),
                        "a\n");
}

TEST(it_confines_even_when_the_sandbox_is_saved_as_off)
{
    configure("'sandbox': false");
    assert_lacks(confined("cat ~/private/notes").all, CANARY);
}

TEST(signals_are_forwarded)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGUSR1};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct process *run = start(dgc_argv(
            ARGS("run", "bash", "-c",
                 fmt("trap 'exit 42' %d; echo ready; while :; do sleep 0.02; done", numbers[i]))));
        expect(run, "ready");
        kill(run->pid, numbers[i]);
        assert_int_equal(finish(run).status, 42);
    }
}

TEST(nothing_outlives_the_run)
{
    struct process *run =
        start(dgc_argv(ARGS("run", "sh", "-c", fmt("setsid %s & read go", sleeper()))));
    await(sleeper_runs());
    finish(run);
    on_host(sleeper_is_gone());
}

TEST(a_command_that_ends_or_stops_its_parent_closes_the_boundary)
{
    static const char *const attacks[] = {"kill -9 $PPID", "kill -STOP $PPID"};
    for (size_t i = 0; i < COUNT_OF(attacks); i++) {
        assert_int_equal(status_of(ARGS("run", "sh", "-c", fmt("%s; %s", attacks[i], sleeper()))),
                         125);
        assert_int_equal(unconfined(sleeper_is_gone()).status, 0);
    }
}

static struct process *start_outer_shell(void)
{
    set_variable("PS1", "outer> ");
    struct process *terminal = start_on_terminal(ARGS("/bin/bash", "--norc", "--noediting", "-i"));
    expect(terminal, "outer> ");
    return terminal;
}

TEST(an_interactive_shell_has_job_control_and_a_private_terminal)
{
    struct process *terminal = start_outer_shell();
    type(terminal,
         fmt("stty -g > before; PS1=x %s run -- env 'PS1=in''ner> ' bash --norc --noediting\n",
             dgc_path()));
    expect(terminal, "inner> ");
    type(terminal, "echo $(tty; ls /dev/pts; stty size)\n");
    expect(terminal, "/dev/pts/0 0 ptmx 24 200");
    type(terminal, fmt("%s\n", sleeper()));
    await(sleeper_runs());
    type(terminal, "\032");
    expect(terminal, "Stopped");
    ioctl(terminal->input, TIOCSWINSZ, &(struct winsize){.ws_row = 31, .ws_col = 99});
    type(terminal, "until stty size | grep 31; do :; done; kill -9 %1; sh -c 'echo be$0; exec "
                   "sleep 600' gun\n");
    expect(terminal, "31 99");
    expect(terminal, "begun");
    type(terminal, "\003");
    expect(terminal, "inner> ");
    type(terminal, "exit 3\n");
    expect(terminal, "outer> ");
    type(terminal, "echo status $?; stty -g | cmp - before && echo rest''ored\n");
    expect(terminal, "status 3");
    expect(terminal, "restored");
}

TEST(ctrl_z_suspends_the_run_and_fg_resumes_it)
{
    struct process *terminal = start_outer_shell();
    type(terminal, fmt("%s run sh -c 'echo be$0; read x; echo got $x' gun\n", dgc_path()));
    expect(terminal, "begun");
    type(terminal, "\032");
    expect(terminal, "Stopped");
    type(terminal, "echo out''side; fg\n");
    expect(terminal, "outside");
    type(terminal, "keys\n");
    expect(terminal, "got keys");
}

TEST(in_a_pipeline_the_keys_stay_with_whoever_reads_them)
{
    struct process *terminal = start_outer_shell();
    type(
        terminal,
        fmt("%s run sh -c 'echo a; until test -e go; do sleep 0.02; done; read x; echo inner $x' | "
            "{ read a; echo be''gun; read x < /dev/tty; echo pager $x; touch go; cat; }\n",
            dgc_path()));
    expect(terminal, "begun");
    type(terminal, "first\n");
    expect(terminal, "pager first");
    type(terminal, "second\n");
    expect(terminal, "inner second");
}

static void use_bwrap(const char *script)
{
    put_program("~/stand-in/bwrap", fmt("#!/bin/sh\n%s\n", script));
    configure("'sandbox_bwrap_path': '~/stand-in/bwrap'");
}

TEST(a_bubblewrap_without_the_newer_options_confines_all_the_same)
{
    use_bwrap(
        "for a; do case $a in "
        "--disable-userns|--bind-fd|--ro-bind-fd|--size|--argv0|--level-prefix|--*overlay*)\n"
        "echo \"bwrap: Unknown option $a\" >&2; exit 1;; esac; done; exec /usr/bin/bwrap \"$@\"");
    inside("! unshare --user true && ! cat ~/private/notes && touch made .git/hooks/x");
    assert_false(exists(".git/hooks/x"));
    assert_true(exists("made"));
}

TEST(without_a_working_backend_nothing_runs)
{
    static const char *const stand_ins[] = {
        "exit 0", "echo 'bwrap: No permissions to create new namespace' >&2; exit 1"};
    for (size_t i = 0; i < COUNT_OF(stand_ins); i++) {
        use_bwrap(stand_ins[i]);
        struct outcome outcome = dgc("", ARGS("run", "touch", "ran"));
        assert_int_equal(outcome.status, 125);
        assert_has(outcome.err, "Fix:");
        assert_int_equal(status_of(ARGS("doctor")), 1);
    }
    static const char *const settings[][2] = {
        {"'sandbox_bwrap_path': '~/nothing'", "is missing"},
        {"'sandbox_bwrap_path': 'bwrap'", "could be replaced"},
        {"'sandbox_backend': 'microvm', 'microvm': {'msb_path': '~/nothing'}", "is missing"}};
    put_program("bwrap", "#!/bin/sh\ntouch ran\n");
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        configure(settings[i][0]);
        assert_has(dgc("", ARGS("run", "touch", "ran")).err, settings[i][1]);
    }
    assert_false(exists("ran"));
    configure("");
    add_to_path(scene.project);
    inside("true");
    assert_false(exists("ran"));
}

TEST(doctor_reports_as_text_and_json_even_from_the_home)
{
    assert_has(dgc("", ARGS("doctor")).out, "Sandbox: on (backend bwrap, network off)");
    scene.directory = scene.home;
    struct outcome outcome = dgc("", ARGS("doctor", "--json"));
    AUTO_JSON json_t *report = json_loads(outcome.out, 0, NULL);
    assert_int_equal(outcome.status, 0);
    assert_true(json_is_true(json_object_get(report, "ok")));
    assert_has(outcome.out, "is your home directory");
}

TEST(doctor_recognises_a_real_refusal)
{
    struct outcome outcome = unconfined(
        fmt("unshare -Ur sh -c 'echo 0 > /proc/sys/user/max_user_namespaces; exec %s doctor'",
            dgc_path()));
    assert_int_equal(outcome.status, 1);
    assert_has(outcome.out, "user namespaces are turned off");
}

TEST(a_run_loads_none_of_the_shells_parsers)
{
    const char *loaded = unconfined(fmt("LD_DEBUG=libs %s run -- true", dgc_path())).all;
    assert_has(loaded, "libjansson");
    assert_lacks(loaded, "libgumbo");
    assert_lacks(loaded, "libyaml");
    assert_lacks(loaded, "libcmark");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(exit_statuses_are_a_shells),
        CONFINED(arguments_pipes_and_files_pass_untouched),
        CONFINED(the_reader_sees_the_end_when_the_command_closes_its_output),
        CONFINED(it_confines_even_when_the_sandbox_is_saved_as_off),
        CONFINED(a_run_loads_none_of_the_shells_parsers),
        CONFINED(signals_are_forwarded),
        CONFINED(nothing_outlives_the_run),
        CONFINED(a_command_that_ends_or_stops_its_parent_closes_the_boundary),
        CONFINED(an_interactive_shell_has_job_control_and_a_private_terminal),
        CONFINED(ctrl_z_suspends_the_run_and_fg_resumes_it),
        CONFINED(in_a_pipeline_the_keys_stay_with_whoever_reads_them),
        CONFINED(a_bubblewrap_without_the_newer_options_confines_all_the_same),
        CONFINED(without_a_working_backend_nothing_runs),
        CONFINED(doctor_reports_as_text_and_json_even_from_the_home),
        CONFINED(doctor_recognises_a_real_refusal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
