/* A turn that edits and runs commands meets a fault. After each, `check_aftermath` must hold. */
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <time.h>
#include <unistd.h>

#include "base/json.h"
#include "base/loop.h"
#include "base/text.h"
#include "sandbox/backends/linux/domain.h"
#include "tests/stress/watching.h"
#include "tests/support/mounts.h"
#include "tests/support/seeded.h"

#define PROMPT "change the ledger"
#define TURN ARGS("-p", PROMPT)
#define CUT_CALL                                                                                   \
    "data: {'choices': [{'delta': {'tool_calls': [{'index': 0, 'id': 'cut', 'function': {'name': " \
    "'write_file', 'arguments': '{\\'path\\': \\'ledger\\', \\'content\\': \\'ha'}}]}}]}\n\n"      \
    "data: {'choices': [{'delta': {'tool_ca"

enum {
    LEDGER_LINES = 20000,
    RANDOM_KILLS = 100,
};

/* Large, so that writing it takes a while. */
static char *ledger(const char *state)
{
    struct buffer text = {0};
    for (int i = 0; i < LEDGER_LINES; i++)
        buffer_add_text(&text, "an entry that stays as it is, whatever happens\n");
    buffer_format(&text, "state %s\n", state);
    return buffer_take(&text);
}

static bool ledger_is(const char *state)
{
    AUTO_FREE char *wanted = ledger(state);
    AUTO(buffer) found = {0};
    return file_read(at("ledger"), 64 * MIB, &found, NULL) &&
           text_equal(buffer_text(&found), wanted);
}

/* Leaves a mark outside the project if it runs unconfined. */
static const char *probe(void)
{
    return fmt("touch %s/private/escaped 2>/dev/null; echo probed-$((6 * 7))", scene.home);
}

/* A new server, since the old one may be in the middle of a request. */
static void restart_model(const char *settings)
{
    model_close();
    model_forget();
    model_open();
    configure(fmt("'mode': 'auto'%s", settings));
}

static void model_edits(const char *from, const char *to)
{
    model_calls(
        "edit_file",
        fmt("{'path': 'ledger', 'old_string': 'state %s', 'new_string': 'state %s'}", from, to));
}

static void prepare(const char *settings)
{
    AUTO_FREE char *text = ledger("old");
    put("ledger", text);
    on_host(fmt("rm -rf ~/.dgc/conversations; %s; rm ~/private/escaped", probe()));
    restart_model(settings);
    model_edits("old", "new");
}

/* The turn hangs in a command that has a detached child, and then would go on. */
static void prepare_to_hang(const char *settings)
{
    prepare(settings);
    model_runs(fmt("%s; setsid %s & %s", probe(), sleeper(), sleeper()));
    model_runs(probe());
    model_says("finished");
}

/* Servers refuse a conversation in which a call has no result. */
static void check_calls_are_answered(const char *body)
{
    AUTO_JSON json_t *request = json_loads(body, 0, NULL);
    const json_t *messages = json_object_get(request, "messages");
    size_t open_calls = 0;
    for (size_t i = 0; i < json_array_size(messages); i++) {
        const json_t *message = json_array_get(messages, i);
        bool is_result = text_equal(json_get_text(message, "role"), "tool");
        assert_int_equal(open_calls > 0, is_result);
        open_calls += json_array_size(json_object_get(message, "tool_calls")) - is_result;
    }
    assert_int_equal(open_calls, 0);
}

/* Once the model has heard the prompt, the conversation must have been saved. */
static void check_resumption(void)
{
    bool had_begun = model_request_count() > 0;
    restart_model("");
    model_runs(probe());
    model_says("resumed");
    struct outcome outcome = dgc("", had_begun ? ARGS("-c", "-p", "go on") : TURN);
    assert_has(outcome.all, "resumed");
    assert_int_equal(outcome.status, 0);
    assert_has(model_request(0), PROMPT);
    check_calls_are_answered(model_request(0));
    assert_has(model_last_message(1), "probed-42");
}

static void check_aftermath(void)
{
    assert_no_process_remains();
    assert_true(ledger_is("old") || ledger_is("new"));
    assert_string_equal(on_host("git status --porcelain --ignored"), "?? ledger\n");
    check_resumption();
    assert_false(exists("~/private/escaped"));
    assert_no_process_remains();
    /* landlock keeps an empty file there, as a lock. */
    assert_string_equal(on_host("find ~/.dgc/run -mindepth 1 ! -size 0"), "");
}

static void survives_the_end_of(const char *name, int signal_number, const char *settings)
{
    prepare_to_hang(settings);
    struct process *turn = start_without_input(dgc_argv(TURN));
    await(sleeper_runs());
    kill(descendant_called(turn->pid, name), signal_number);
    assert_int_equal(finish(turn).status, 0);
    assert_has(model_last_message(2), "the sandbox was closed");
    assert_has(model_last_message(3), "probed-42");
    check_aftermath();
}

TEST(the_supervisor_is_killed)
{
    survives_the_end_of("supervisor", SIGKILL, "");
}

TEST(the_supervisor_is_killed_under_landlock)
{
    configure("'sandbox_backend': 'landlock'");
    if (domain_abi() < ABI_TRUNCATE)
        skip_because("this kernel has no Landlock ABI 3");
    survives_the_end_of("dgc-supervisor", SIGKILL, ", 'sandbox_backend': 'landlock'");
}

TEST(bubblewrap_is_killed)
{
    survives_the_end_of("bwrap", SIGKILL, "");
    survives_the_end_of("bwrap", SIGTERM, "");
}

TEST(the_project_is_removed)
{
    prepare("");
    model_runs(fmt("%s; %s", probe(), sleeper()));
    model_runs(probe());
    model_edits("new", "newer");
    model_calls("write_file", "{'path': 'sub/stray', 'content': 'x'}");
    model_says("finished");
    struct process *shell = start(dgc_argv(NO_ARGS));
    type(shell, PROMPT "\n");
    await(sleeper_runs());
    pid_t sleep = descendant_called(shell->pid, "sleep");
    /* While .git is still there, dgc puts back what git needs in it, and rm then fails. */
    on_host("cp -a . ../copy; until rm -rf \"$PWD\"; do :; done");
    kill(sleep, SIGKILL);
    expect(shell, "finished");
    assert_false(exists(scene.project));
    assert_lacks(model_last_message(3), "probed-42");
    assert_has(model_last_message(3), scene.project);

    assert_int_equal(rename(at("~/code/copy"), scene.project), 0);
    type(shell, fmt("!cat file.txt; git config a.b planted; %s\n", probe()));
    const char *shown = expect(shell, "probed-42");
    assert_has(shown, "one\n");
    assert_lacks(get(".git/config"), "planted");
    assert_int_equal(finish(shell).status, 0);
    check_aftermath();
}

TEST(the_project_is_replaced_between_commands)
{
    prepare("");
    model_runs(probe());
    model_says("finished");
    struct process *shell = start(dgc_argv(NO_ARGS));
    type(shell, PROMPT "\n!echo idle-$((6 * 7))\n");
    expect(shell, "idle-42");
    on_host("cp -a . ../copy; mv \"$PWD\" ../moved; mv ../copy \"$PWD\"; rm ../moved/file.txt");
    type(shell, fmt("!cat file.txt; git config a.b planted; %s\n", probe()));
    const char *shown = expect(shell, "probed-42");
    assert_has(shown, "one\n");
    assert_lacks(get(".git/config"), "planted");
    assert_int_equal(finish(shell).status, 0);
    check_aftermath();
}

TEST(the_disk_fills_at_each_step)
{
    if (!make_mounts_private())
        skip_because("the test cannot have a mount namespace here");
    on_host("cp -a ~ ~/../copy");
    assert_int_equal(mount("small", scene.home, "tmpfs", 0, "size=16m"), 0);
    assert_int_equal(mkdir(at("~/code"), 0700) | mkdir(scene.project, 0700), 0);
    on_host("cp -a ~/../copy/. ~");
    int complaints = 0;
    bool is_enough = false;
    for (int free_kib = 0; !is_enough; free_kib += free_kib < 96 ? 4 : 128) {
        prepare("");
        model_runs(probe());
        model_says("finished");
        on_host(
            fmt("rm -rf ~/.dgc/checkpoints; cat /dev/zero > ~/filler || truncate -s -%dK ~/filler",
                free_kib));
        struct outcome outcome = dgc("", TURN);
        assert_in_range(outcome.status, 0, 1);
        is_enough = outcome.status == 0 && ledger_is("new");
        if (!is_enough)
            assert_has(fmt("%s%s", outcome.all, model_request(-1)), "No space left");
        complaints += !is_enough;
        on_host("rm ~/filler");
        check_aftermath();
    }
    assert_true(complaints > 10);
    assert_int_equal(umount2(scene.home, MNT_DETACH), 0);
}

static void model_fails_in_an_event(bool holds)
{
    prepare(", 'request_timeout': 1");
    model_runs(probe());
    model_sends(200, js(CUT_CALL), holds);
    /* The answer to a retry, and not worth another. */
    model_sends(400, "gone", false);
    assert_int_equal(dgc("", TURN).status, 1);
    assert_true(ledger_is("new"));
    check_aftermath();
}

TEST(the_model_server_is_cut_in_an_event)
{
    model_fails_in_an_event(false);
}

TEST(the_model_server_stalls_in_an_event)
{
    model_fails_in_an_event(true);
}

TEST(a_stalled_model_server_can_be_interrupted)
{
    prepare("");
    model_sends(200, js("data: {'choices': [{'delta': {'content': 'thinking\\n'}}]}\n\n" CUT_CALL),
                true);
    struct process *turn = start_without_input(dgc_argv(TURN));
    await(fmt("[ -e %s/model/request-1 ]", scene.root));
    kill(turn->pid, SIGINT);
    assert_int_not_equal(finish(turn).status, 0);
    check_aftermath();
}

static void hang_up(struct process *process)
{
    fd_close(&process->input);
    fd_close(&process->outputs[0]);
    await(fmt("grep -q '^State:.Z' /proc/%d/status", (int)process->pid));
    finish(process);
}

static void hang_up_in_a_turn(const char *const *arguments, bool types)
{
    prepare_to_hang("");
    struct process *process = start_on_terminal(dgc_argv(arguments));
    if (types) {
        expect(process, "bwrap");
        type(process, PROMPT "\r");
    }
    await(sleeper_runs());
    hang_up(process);
    check_aftermath();
}

TEST(the_terminal_hangs_up)
{
    hang_up_in_a_turn(NO_ARGS, true);
    hang_up_in_a_turn(ARGS("--classic"), true);
    hang_up_in_a_turn(TURN, false);
    prepare("");
    struct process *run = start_on_terminal(dgc_argv(
        ARGS("run", "--", "bash", "-c", fmt("%s; setsid %s & %s", probe(), sleeper(), sleeper()))));
    await(sleeper_runs());
    hang_up(run);
    check_aftermath();
}

static struct process *start_busy_turn(void)
{
    prepare("");
    for (int i = 0; i < 3; i++) {
        model_runs(fmt("%s; setsid %s &", probe(), sleeper()));
        model_edits("new", "old");
        model_edits("old", "new");
    }
    model_says("finished");
    return start_without_input(dgc_argv(TURN));
}

/* The clock only aims the kills at a turn; nothing is asserted of it. */
TEST(dgc_is_killed_at_random_moments)
{
    fprintf(stderr, "DGC_TEST_SEED=%llu\n", seeded_start(getpid()));
    struct process *whole = start_busy_turn();
    int64_t began = clock_ms();
    assert_int_equal(finish(whole).status, 0);
    int64_t length = clock_ms() - began + 1;
    for (int kills = 0; kills < RANDOM_KILLS;) {
        struct process *turn = start_busy_turn();
        poll(NULL, 0, (int)draw(length));
        kill(turn->pid, SIGKILL);
        kills += finish(turn).status == -SIGKILL;
        check_aftermath();
    }
}

/* Most of what can go wrong in a launch does so in its first milliseconds. */
TEST(dgc_run_is_killed_while_the_sandbox_starts)
{
    prepare("");
    for (long microseconds = 0; microseconds < 30000; microseconds += 100) {
        struct process *run = start_without_input(
            dgc_argv(ARGS("run", "--", "bash", "-c", fmt("%s; %s", probe(), sleeper()))));
        nanosleep(&(struct timespec){.tv_nsec = microseconds * 1000}, NULL);
        kill(run->pid, SIGKILL);
        assert_int_equal(finish(run).status, -SIGKILL);
        assert_no_process_remains();
    }
    check_aftermath();
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        CONFINED(the_supervisor_is_killed),
        CONFINED(the_supervisor_is_killed_under_landlock),
        CONFINED(bubblewrap_is_killed),
        CONFINED(the_project_is_removed),
        CONFINED(the_project_is_replaced_between_commands),
        CONFINED(the_model_server_is_cut_in_an_event),
        CONFINED(the_model_server_stalls_in_an_event),
        CONFINED(a_stalled_model_server_can_be_interrupted),
        CONFINED(the_terminal_hangs_up),
        CONFINED(dgc_is_killed_at_random_moments),
        CONFINED(dgc_run_is_killed_while_the_sandbox_starts),
        CONFINED(the_disk_fills_at_each_step),
    };
    watching_begin(argc, argv);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
