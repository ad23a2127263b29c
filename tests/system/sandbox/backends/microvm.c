/* The microvm backend against a stand-in for msb. `make test-microvm` has the real one. */
#include <signal.h>
#include <unistd.h>

#include "base/text.h"
#include "sandbox/boundary/request.h"
#include "tests/support/acts.h"
#include "tests/support/pane.h"
#include "tests/support/tasks.h"

/*
 * A guest is a directory in ~/msb/guests, and `exec` is bubblewrap with that guest's mounts. It
 * logs each call, and first runs ~/msb/before-VERB, by which a test makes that step fail or hang.
 * As with the real one, `create` leaves a process behind, whose id is in the guest's file `pid`.
 */
static const char stand_in[] =
    "#!/bin/bash\n"
    "state=$HOME/msb verb=$1; shift\n"
    "echo \"$MSB_BACKEND $verb ${*//$'\\n'/ }\" >> $state/log\n"
    "if [ $verb = create ]; then\n"
    "  guest=$state/guests/$2; mkdir -p $guest/root/tmp; printf '%s\\n' \"$@\" > $guest/arguments\n"
    "fi\n"
    "[ ! -e $state/before-$verb ] || . $state/before-$verb\n"
    "case $verb in\n"
    "create) tail -s 0.5 --follow=name $guest/arguments &> /dev/null & echo $! > $guest/pid ;;\n"
    "list) ls $state/guests ;;\n"
    "remove)\n"
    "  for file in $(grep -slxF -- \"--label=$4\" $state/guests/*/arguments); do\n"
    "    rm -r ${file%/*}\n"
    "  done ;;\n"
    "exec)\n"
    "  while [ \"$2\" != -- ]; do shift; done\n"
    "  guest=$state/guests/$1; shift 2\n"
    "  while IFS=: read -r source target options; do\n"
    "    case $options in\n"
    "    ro,*) mounts+=(--ro-bind \"$source\" \"$target\") ;;\n"
    "    ?*) mounts+=(--bind \"$source\" \"$target\") ;;\n"
    "    esac\n"
    "  done < $guest/arguments\n"
    "  for top in /usr /bin /lib*; do mounts+=(--ro-bind $top $top); done\n"
    "  : > $state/dropped\n"
    "  for name in $(compgen -e); do [ $name = DGC_SETUP ] || export -n $name; done\n"
    "  exec bwrap --unshare-all --unshare-user --die-with-parent --bind $guest/root / --dev /dev "
    "\\\n"
    "    --proc /proc --bind $state/dropped /proc/sys/vm/drop_caches --tmpfs /sys/fs/cgroup \\\n"
    "    --setenv PATH /usr/bin:/bin \"${mounts[@]}\" \"$@\" ;;\n"
    "esac\n";

/* In a view, root can start the stand-in's own bubblewrap only with this capability. */
static const char roots_bubblewrap[] =
    "#!/bin/bash\n"
    "[ $2 != --cap-drop ] || set -- \"${@:1:3}\" --cap-add CAP_SETFCAP \"${@:4}\"\n"
    "exec /usr/bin/bwrap \"$@\"\n";

#define NO_BUBBLEWRAP "'sandbox_bwrap_path': '/bin/false'"

static const char no_guest[] = "test -z \"$(ls ~/msb/guests)\" && ! ls -d ~/.dgc/run/dgc-vm-*";

static void with(const char *microvm, const char *others)
{
    if (!exists("~/msb")) {
        put_program("~/msb/bin/msb", stand_in);
        put_program("~/msb/roots-bwrap", roots_bubblewrap);
        add_to_path("~/msb/bin");
    }
    if (geteuid() == 0 && !strstr(others, NO_BUBBLEWRAP))
        others = fmt("'sandbox_bwrap_path': '~/msb/roots-bwrap'%s%s", *others ? ", " : "", others);
    configure(fmt("'sandbox_backend': 'microvm', 'microvm': {%s}%s%s", microvm, *others ? ", " : "",
                  others));
}

static const char *calls(const char *verb)
{
    return unconfined(fmt("grep -c '^local %s' ~/msb/log", verb)).out;
}

/* Returns the table's words for git's controls, sandbox_hide and sandbox_protect. */
static const char *claims(void)
{
    return on_host(
        fmt("%s doctor --json | python3 -c \"import json, sys; c = json.load(sys.stdin)"
            "['capabilities']['microvm']; print(c['git_controls'], c['hide'], c['protect'])\"",
            dgc_path()));
}

static void assert_refused(const char *cause)
{
    struct outcome outcome = dgc("", ARGS("run", "touch", "ran"));
    assert_has(outcome.err, cause);
    assert_int_equal(outcome.status, 125);
    assert_false(exists("ran"));
    on_host(no_guest);
}

TEST(a_command_gets_its_words_streams_directory_and_variables)
{
    with("'image': 'alpine', 'memory': '2G', 'extra_flags': ['--cpus', '2']",
         "'sandbox_env_allow': ['SHARED']");
    set_variable("SHARED", "it's\n$secret");
    set_variable("DATABASE_URL", CANARY);
    set_variable("MSB_BACKEND", "cloud");
    put("sub/x", "");
    scene.directory = at("sub");
    const char *script = "pwd; cat; echo \"$0 $SHARED\"; env > seen; git config user.name; printf "
                         "'a\\036' >&2; exit 1";
    struct outcome outcome = dgc("input\n", ARGS("run", "sh", "-c", script, "$(x) 'y"));
    assert_string_equal(outcome.out, "/work/sub\ninput\n$(x) 'y it's\n$secret\nTester\n");
    assert_has(outcome.err, "a\036");
    assert_lacks(outcome.err, "exited");
    assert_int_equal(outcome.status, 1);
    assert_lacks(get("sub/seen"), CANARY);
    assert_lacks(get("sub/seen"), scene.home);
    assert_lacks(get("sub/seen"), "DGC_SETUP");
    assert_string_equal(get("~/msb/dropped"), "2\n");
    const char *log = get("~/msb/log");
    assert_has(log, "--memory 2G --security restricted --no-net");
    assert_has(log, "--cpus 2 -- alpine");
    assert_lacks(log, "secret");
    assert_lacks(log, "cloud");
    on_host(no_guest);

    outcome = dgc("", ARGS("run", "--network", "on", "no-such-program"));
    assert_has(outcome.err, "no such program in the guest");
    assert_int_equal(outcome.status, 127);
    assert_has(get("~/msb/log"), "--net public,private");
    assert_int_equal(dgc("", ARGS("run", "./x")).status, 126);
}

TEST(streams_end_with_the_command_or_with_their_reader)
{
    with("", "");
    /* As the real one does, it outlasts the command until its input ends. */
    put("~/msb/before-exec", "exec() { \"$@\"; cat > /dev/null; }");
    on_host(fmt("mkfifo ~/open; %s run true <> ~/open", dgc_path()));
    assert_string_equal(
        on_host(fmt("%s run yes <> ~/open | head -1; echo ${PIPESTATUS[0]}", dgc_path())),
        "y\n141\n");
    on_host(fmt("head -c 300000 /dev/urandom > ~/bytes; %s run tee /dev/stderr < ~/bytes 2> "
                "~/errors | cmp - ~/bytes && cmp ~/errors ~/bytes",
                dgc_path()));
    on_host(no_guest);
}

TEST(the_plan_becomes_mounts)
{
    with("", "");
    cannot_read(fmt("cat %s", at("~/private/notes")));
    cannot("git config a.b c");
    cannot("mv .git/hooks .git/gone");
    on_host("git worktree add -q --detach ~/tree");
    with("", "'sandbox_read_only': true");
    cannot_create("new");
    with("", "");
    scene.directory = at("~/tree");
    assert_has(inside("git log"), "first");
    cannot("git commit --allow-empty -m x");
}

TEST(without_bubblewrap_a_change_is_taken_back_and_no_more_is_claimed)
{
    with("", NO_BUBBLEWRAP);
    const char *said = in_shell("/sandbox\n/sandbox explain\n");
    assert_has(said, "taken back, not prevented");
    assert_has(said, "refused, because dgc cannot start bubblewrap here");
    assert_lacks(said, "but not the git config");
    assert_string_equal(claims(), "detected refused refused\n");
    cannot("git config a.b c");
    put("~/msb/before-exec", "sed -i '/\\.git/d' $state/guests/*/arguments");
    assert_has(confined("git config core.pager evil").err, "were put back");
    assert_lacks(get(".git/config"), "evil");
}

TEST(root_keeps_working_in_another_users_project)
{
    if (geteuid() != 0)
        return;
    with("", "");
    on_host("chown 1234 .; chmod 755 .");
    assert_string_equal(claims(), "detected refused refused\n");
    assert_has(in_shell("/sandbox explain\n"), "as root in another user's project");
    put("~/msb/before-create", fmt("touch %s", at("served")));
    inside("true");
    assert_true(exists("served"));
}

TEST(the_host_holds_the_controls_for_commands_and_hooks)
{
    put("keys/a", CANARY);
    put("deep/b.pem", CANARY);
    const char *script =
        "cat keys/a deep/b.pem; echo evil >> file.txt; git config core.pager evil; "
        "mv deep moved; echo ran >> trace";
    put_program("~/.dgc/hooks/try", fmt("#!/bin/sh\n{ %s; } > hook-saw 2>&1\n", script));
    with("", "'sandbox_hide': ['keys', '**/*.pem'], 'sandbox_protect': ['file.txt', 'absent'], "
             "'sandbox_write_allow': ['.git'], 'hooks': {'UserPromptSubmit': [{'hooks': [{'type': "
             "'command', 'command': '~/.dgc/hooks/try'}]}]}");
    assert_string_equal(claims(), "prevented yes yes\n");
    model_runs(fmt("%s; touch absent", script));
    model_says("done");
    assert_has(dgc("", ARGS("--mode", "auto", "-p", "go")).err, "set aside");
    assert_string_equal(get("trace"), "ran\nran\n");
    assert_lacks(get("hook-saw"), CANARY);
    assert_lacks(model_last_message(1), CANARY);
    assert_string_equal(get("file.txt"), "one\n");
    assert_lacks(get(".git/config"), "evil");
    assert_false(exists("moved") || exists("absent"));
    /* The guest has no mount of its own there, which its root could take away. */
    assert_lacks(get("~/msb/log"), ":/work/");
    assert_has(on_host(script), CANARY CANARY);
    assert_has(get(".git/config"), "evil");
    assert_true(exists("moved"));
}

/* The stand-in's `exec` copies the view's mounts, where the real msb goes on using them. */
TEST(the_controls_follow_the_host_under_a_running_command)
{
    with("", "'sandbox_hide': ['*.pem']");
    assert_has(dgc("", ARGS("doctor")).out, "A hidden path that appears");
    put("~/msb/before-exec",
        fmt("cd %s; touch started; until [ -c new.pem -a ! -w .git/config ]; do sleep 0.02; done",
            scene.project));
    struct process *run = start(dgc_argv(ARGS("run", "sh", "-c", "cat new.pem; git config a.b")));
    await("test -e started");
    on_host("git config a.b from-host; echo " CANARY " > new.pem");
    struct outcome outcome = finish(run);
    assert_string_equal(outcome.out, "from-host\n");
    assert_has(outcome.err, "was replaced while");
}

TEST(what_a_parent_or_read_only_hides_stays_hidden)
{
    put("~/data/key", CANARY);
    with("", "'sandbox_read_only': true, 'sandbox_read_allow': ['~/data'], 'sandbox_hide': "
             "['~/data/key']");
    cannot_read("cat ~/data/key");
    on_host("echo " CANARY " > a.pem; git add a.pem; git commit -qm key");
    with("", "'sandbox_hide': ['*.pem']");
    run_task("cat a.pem file.txt");
    assert_has(task_saw("one"), "one\n");
    assert_lacks(task_saw("one"), CANARY);
}

TEST(a_kept_guest_is_paused_between_commands)
{
    const char *state_of_guest = "cut -d' ' -f3 /proc/$(cat ~/msb/guests/*/pid)/stat";
    with("'reuse': true", "");
    put("~/msb/before-exec", fmt("%s >> $state/states", state_of_guest));
    struct process *shell = start(dgc_argv(NO_ARGS));
    converse(shell, "!echo state > /tmp/x");
    assert_string_equal(on_host(state_of_guest), "T\n");
    on_host("git config a.b from-host");
    assert_has(converse(shell, "!cat /tmp/x; git config a.b; echo >> .git/config || echo held"),
               "held");
    assert_lacks(get("~/msb/states"), "T");
    assert_string_equal(calls("create"), "1\n");
    /* A guest that cannot be paused any more is not kept. */
    on_host("kill -9 $(cat ~/msb/guests/*/pid)");
    converse(shell, "!true");
    assert_has(converse(shell, "!cat /tmp/x || echo fresh"), "fresh");
    finish(shell);
    on_host(no_guest);
}

TEST(the_exercise_passes_with_its_background_job)
{
    with("", "");
    struct outcome outcome = dgc("", ARGS("doctor", "--exercise"));
    assert_has(outcome.out, "ok    bash_kill");
    assert_int_equal(outcome.status, 0);
    on_host(no_guest);
}

TEST(a_directory_outside_the_project_is_refused)
{
    with("", "");
    put("sub/marker", "");
    scene.directory = at("sub");
    struct process *shell = start(dgc_argv(NO_ARGS));
    assert_has(converse(shell, "!pwd"), "/work/sub\n");
    on_host(fmt("mv %s ~/moved; ln -s ~/moved %s", scene.directory, scene.directory));
    type(shell, "!touch ran\n");
    assert_has(finish(shell).all, "cannot enter");
    assert_false(exists("~/moved/ran") || exists("ran"));
    /* A launch that starts behind that link has the folder for its project. */
    assert_string_equal(inside("pwd; ls"), "/work\nmarker\n");
    on_host(no_guest);
}

TEST(no_request_names_a_directory_outside_the_project)
{
    AUTO(host) host = {.project = xstrdup(scene.project)};
    const struct plan plan = {&host, .guest_project = "/work"};
    AUTO(buffer) request = {0};
    AUTO(error) error = {0};
    const struct job_spec job = {(char *const[]){NULL}, .directory = at("~/private")};
    assert_false(request_compose(&plan, &(struct strings){0}, &job, &request, &error));
    assert_has(error.message, "is outside the project");
}

TEST(the_death_of_the_driver_ends_the_command_and_its_guest)
{
    for (int reuse = 0; reuse < 2; reuse++) {
        with(reuse ? "'reuse': true" : "", "");
        put("~/msb/before-doctor", "echo $PPID > $state/driver");
        struct process *run = start(dgc_argv(ARGS("run", "sh", "-c", sleeper())));
        await(sleeper_runs());
        on_host("kill -9 $(cat ~/msb/driver)");
        struct outcome outcome = finish(run);
        assert_has(outcome.err, "the sandbox was closed");
        assert_int_equal(outcome.status, 125);
        on_host(no_guest);
        await(sleeper_is_gone());
    }
}

TEST(guests_are_fresh_unless_they_are_reused)
{
    const char *lines = "!echo state > /tmp/x\n!cat /tmp/x | tr a-z A-Z\n";
    with("", "");
    assert_lacks(in_shell(lines), "STATE");
    assert_string_equal(calls("create"), "2\n");
    with("'reuse': true, 'probe': 'version'", "");
    assert_has(in_shell(lines), "STATE");
    assert_string_equal(calls("create"), "3\n");
    assert_string_equal(calls("doctor"), "1\n");
    on_host(no_guest);
}

TEST(a_failed_probe_is_kept_and_nothing_runs)
{
    with("", "");
    put("~/msb/before-doctor", "echo error: no virtualization >&2; exit 1");
    const char *said = in_shell("!touch ran\n!touch ran\n");
    assert_has(said, "sandbox unavailable");
    assert_has(said, "no virtualization");
    assert_false(exists("ran"));
    assert_string_equal(calls("doctor"), "1\n");
    assert_string_equal(calls("create"), "0\n");
}

TEST(a_failure_at_any_step_is_the_runners_and_leaves_no_guest)
{
    static const char *const steps[] = {"--version", "doctor", "create", "exec"};
    with("", "");
    on_host("mkdir ~/msb/guests");
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        put(fmt("~/msb/before-%s", steps[i]), "echo error: broken $verb >&2; exit 1");
        assert_refused(fmt("broken %s", steps[i]));
        on_host("rm ~/msb/before-*");
    }
    put("~/msb/before-exec", "printf '\\036%s started 2\\n' ${@: -4:1} >&2; exit 1");
    assert_refused("the microVM was lost");

    on_host("rm ~/msb/before-exec ~/msb/log");
    put("~/msb/before-create", "[ $(grep -c '^local create' $state/log) = 1 ] || exit 1");
    assert_has(in_shell("!true\n!touch ran\n"), "could not start a microVM");
    assert_false(exists("ran"));
    on_host(no_guest);
}

TEST(a_guest_that_cannot_be_removed_is_reported_and_removed_later)
{
    with("", "");
    put("~/msb/before-remove", "echo error: stuck >&2; exit 1");
    struct outcome outcome = dgc("", ARGS("run", "touch", "made"));
    assert_int_equal(outcome.status, 125);
    assert_has(outcome.err, "may still be running");
    assert_true(exists("made"));
    assert_int_not_equal(unconfined(no_guest).status, 0);
    on_host("rm ~/msb/before-remove");
    inside("true");
    on_host(no_guest);
}

TEST(the_screen_goes_on_while_a_guest_that_was_starting_is_removed)
{
    with("'reuse': true", "");
    put("~/msb/before-create", sleeper());
    put("~/msb/before-remove",
        "touch $state/removing; until [ -e $state/go ]; do sleep 0.02; done");
    pane_open(80, 24);
    pane_launch("");
    await(sleeper_runs());
    pane_enter("/sandbox off");
    await("test -e ~/msb/removing");
    pane_enter("!echo ran $((6 * 7))");
    KEYS("still typing");
    assert_lacks(pane_shows("still typing"), "ran 42");
    put("~/msb/go", "");
    pane_shows("ran 42");
    on_host(no_guest);
    KEYS("C-u");
    pane_finish();
}

TEST(a_timeout_or_the_death_of_dgc_leaves_nothing)
{
    with("'timeout': 0.3, 'reuse': true", "");
    assert_int_equal(confined(sleeper()).status, 124);
    await(sleeper_is_gone());
    on_host(no_guest);
    with("", "");
    for (int while_booting = 0; while_booting < 2; while_booting++) {
        put("~/msb/before-create", while_booting ? sleeper() : "");
        struct process *run = start(dgc_argv(ARGS("run", "sh", "-c", sleeper())));
        await(sleeper_runs());
        kill(run->pid, SIGKILL);
        finish(run);
        await(no_guest);
        await(sleeper_is_gone());
    }
}

TEST(what_it_cannot_hold_is_refused)
{
    static const char *const cases[][3] = {
        {"'msb_path': '~/msb.CMD'", "", ".cmd or .bat"},
        {"'msb_path': 'msb'", "", "could be replaced"},
        {"'image': './root'", "", "must name an image"},
        {"'extra_flags': ['-qv/a:/b']", "", "extra_flags cannot hold"},
        {"'extra_flags': ['--net-rule=allow@public']", "", "while the network is off"},
        {"", "'sandbox_hide': ['file.txt'], 'sandbox_read_only': true, " NO_BUBBLEWRAP,
         "cannot enforce sandbox_hide"},
        {"", "'sandbox_protect': ['file.txt'], " NO_BUBBLEWRAP, "cannot enforce sandbox_protect"},
        {"", "'sandbox_cache': true", "cannot enforce sandbox_cache"},
        {"", "'sandbox_write_allow': ['~/code']", "cannot shield"},
        {"", "'sandbox_read_allow': ['~/a:b']", "cannot mount"},
    };
    put("~/a:b", "");
    put_program("~/msb.CMD", "#!/bin/sh\n");
    put_program("msb", "#!/bin/sh\n");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        with(cases[i][0], cases[i][1]);
        assert_refused(cases[i][2]);
    }
    assert_false(exists("~/msb/log"));
}

TEST(the_model_the_hooks_and_the_notes_have_the_guests_paths)
{
    put_program("~/.dgc/hooks/note", "#!/bin/sh\ncat > $DGC_PROJECT_DIR/hook-input\n");
    with("", "'hooks': {'PostToolUse': [{'matcher': 'Read', 'hooks': [{'type': 'command', "
             "'command': '~/.dgc/hooks/note'}]}]}");
    model_calls("write_file", "{'path': '/work/new', 'content': 'made'}");
    model_calls("read_file", fmt("{'path': '%s'}", at("new")));
    model_runs("echo first; echo second >&2; echo third; touch /work/.git/hooks/x; cat "
               "/etc/passwd; nothing-here");
    model_says("done");
    assert_int_equal(dgc("", ARGS("--mode", "auto", "-p", "go")).status, 0);
    assert_has(model_system_prompt(0), "The project is /work, and the working directory is /work.");
    assert_has(model_last_message(2), "made");
    assert_has(get("hook-input"), "\"/work/new\"");
    assert_lacks(get("hook-input"), js("'%s'", scene.project));
    const char *result = model_last_message(3);
    assert_has(result, "first\nsecond\nthird\n");
    assert_has(result, ".git/hooks/x is read-only: it is a control file of git");
    assert_has(result, "nothing-here is not in the guest's image");
    assert_lacks(result, "allow read");
    assert_has(in_shell("/sandbox explain /work/new\n"), "can be read and changed (the project)");
}

TEST(a_hook_whose_script_the_guest_lacks_blocks)
{
    const char *const scripts[][2] = {
        {put("guard.py", ""), "has another path in the guest"},
        {put(fmt("%s/guard.py", scene.root), ""), "the sandbox hides"}};
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        with("", fmt("'hooks': {'PreToolUse': [{'hooks': [{'type': 'command', 'command': '/bin/cat "
                     "%s'}]}]}",
                     scripts[i][0]));
        assert_has(tool_gives(NO_ARGS, "read_file", "{'path': 'file.txt'}"), scripts[i][1]);
    }
}

TEST(tasks_reviews_and_undo_work)
{
    with("", "");
    run_task("git log --format=%s && pwd && echo two >> file.txt");
    assert_has(task_saw("one"), "first\n/work\n");
    assert_string_equal(get("file.txt"), "one\ntwo\n");
    model_forget();
    model_select("");
    model_says("{\"findings\": []}");
    dgc("", ARGS("review"));
    assert_has(model_last_message(0), "+two");
    model_forget();
    model_runs("echo three >> file.txt; tail -1 file.txt | tr a-z A-Z");
    model_says("done");
    dgc("go\n/undo\n", ARGS("--mode", "auto"));
    assert_has(model_last_message(-1), "THREE");
    assert_string_equal(get("file.txt"), "one\ntwo\n");
    on_host(no_guest);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(a_command_gets_its_words_streams_directory_and_variables),
        CONFINED(streams_end_with_the_command_or_with_their_reader),
        CONFINED(the_plan_becomes_mounts),
        CONFINED(without_bubblewrap_a_change_is_taken_back_and_no_more_is_claimed),
        CONFINED(root_keeps_working_in_another_users_project),
        CONFINED(the_host_holds_the_controls_for_commands_and_hooks),
        CONFINED(the_controls_follow_the_host_under_a_running_command),
        CONFINED(what_a_parent_or_read_only_hides_stays_hidden),
        CONFINED(a_kept_guest_is_paused_between_commands),
        CONFINED(the_exercise_passes_with_its_background_job),
        CONFINED(a_directory_outside_the_project_is_refused),
        CASE(no_request_names_a_directory_outside_the_project),
        CONFINED(the_death_of_the_driver_ends_the_command_and_its_guest),
        CONFINED(guests_are_fresh_unless_they_are_reused),
        CASE(a_failed_probe_is_kept_and_nothing_runs),
        CONFINED(a_failure_at_any_step_is_the_runners_and_leaves_no_guest),
        CONFINED(a_guest_that_cannot_be_removed_is_reported_and_removed_later),
        CONFINED(the_screen_goes_on_while_a_guest_that_was_starting_is_removed),
        CONFINED(a_timeout_or_the_death_of_dgc_leaves_nothing),
        CASE(what_it_cannot_hold_is_refused),
        CONFINED(the_model_the_hooks_and_the_notes_have_the_guests_paths),
        CONFINED(a_hook_whose_script_the_guest_lacks_blocks),
        CONFINED(tasks_reviews_and_undo_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
