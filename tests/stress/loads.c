/* Much at once, and much in a row. */
#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>

#include "base/json.h"
#include "base/loop.h"
#include "base/text.h"
#include "tests/stress/watching.h"

enum {
    AT_ONCE = 64,
    SAVERS = 16,
    RULES_EACH = 25,
};

#define LONG_LINE "head -c 100M /dev/zero | tr -c a a"

static void finish_cleanly(struct process *process)
{
    assert_int_equal(finish(process).status, 0);
    assert_no_process_remains();
    assert_string_equal(on_host("ls -A ~/.dgc/run"), "");
}

/* Until it is closed, no `gated` command ends. */
static int close_gate(void)
{
    int gate = open(put("gate", ""), O_RDONLY | O_CLOEXEC);
    assert_int_equal(flock(gate, LOCK_EX), 0);
    return gate;
}

static const char *gated(int number)
{
    return fmt("touch began-%d; flock -s gate echo result-$((%d + 100)); touch ended-%d", number,
               number, number);
}

static void await_all(const char *mark)
{
    await(fmt("[ $(ls | grep -c %s-) = %d ]", mark, AT_ONCE));
}

TEST(sixty_four_commands_run_at_once_in_one_boundary)
{
    AUTO_CLOSE int gate = close_gate();
    for (int i = 0; i <= AT_ONCE; i++)
        model_calls("bash", fmt("{'command': '%s', 'background': true}", gated(i)));
    model_says("all started");
    configure("'mode': 'auto', 'context_size': 1000000");
    struct process *shell = start(dgc_argv(NO_ARGS));
    type(shell, "go\n");
    expect(shell, "all started");
    assert_has(model_last_message(-1), "64 background jobs are running, which is the limit");
    await_all("began");
    fd_close(&gate);
    await_all("ended");
    for (int i = 0; i < AT_ONCE; i++)
        model_calls("bash_output", fmt("{'id': '%d'}", i + 1));
    model_says("all read");
    type(shell, "read\n");
    expect(shell, "all read");
    for (int i = 0; i < AT_ONCE; i++)
        assert_has(model_last_message(i - AT_ONCE), fmt("result-%d\n", i + 100));
    finish_cleanly(shell);
}

TEST(sixty_four_launches_run_at_once)
{
    AUTO_CLOSE int gate = close_gate();
    struct process *launches[AT_ONCE];
    for (int i = 0; i < AT_ONCE; i++)
        launches[i] = start_without_input(dgc_argv(ARGS("run", "--", "bash", "-c", gated(i))));
    await_all("began");
    fd_close(&gate);
    for (int i = 0; i < AT_ONCE; i++)
        assert_string_equal(finish(launches[i]).all, fmt("result-%d\n", i + 100));
    assert_no_process_remains();
    assert_string_equal(on_host("ls -A ~/.dgc/run"), "");
}

TEST(sixteen_shells_save_one_config_and_lose_nothing)
{
    struct process *shells[SAVERS];
    for (int i = 0; i < SAVERS; i++)
        shells[i] =
            start(ARGS("/bin/bash", "-c",
                       fmt("seq -f '/permissions deny Bash(rule-%d-%%g)' %d | '%s' > /dev/null", i,
                           RULES_EACH, dgc_path())));
    for (int i = 0; i < SAVERS; i++) {
        struct outcome outcome = finish(shells[i]);
        assert_string_equal(outcome.all, "");
        assert_int_equal(outcome.status, 0);
    }
    AUTO_JSON json_t *saved = json_loads(get("~/.dgc/config.json"), 0, NULL);
    assert_int_equal(
        json_array_size(json_object_get(json_object_get(saved, "permissions"), "deny")),
        SAVERS * RULES_EACH);
    assert_string_equal(json_get_text(saved, "base_url"), model_url());
    assert_lacks(on_host("ls -A ~/.dgc"), ".tmp");
}

/* Every way to end, and an orphan. */
static void run_commands(struct process *shell, size_t count)
{
    type(shell,
         repeated("!true\n!false\n!kill -9 $$\n!(true &) | cat\n!echo >> count\n", count / 5));
    type(shell, "!echo round-$((6 * 7))\n");
    expect(shell, "round-42");
}

/* A reaper may still be on its way out. */
static const char *holdings_at_rest(pid_t pid)
{
    const char *now = holdings(pid);
    for (int64_t deadline = give_up_time(); clock_ms() < deadline;) {
        const char *before = now;
        poll(NULL, 0, 500);
        now = holdings(pid);
        if (text_equal(now, before))
            break;
    }
    return now;
}

TEST(ten_thousand_commands_leave_nothing_over)
{
    struct process *shell = start(dgc_argv(NO_ARGS));
    /* The first command that lasts opens the watch on control files, which then stays. */
    type(shell, "!sleep 0.2\n");
    run_commands(shell, 10);
    const char *before = holdings_at_rest(shell->pid);
    assert_has(before, "supervisor");
    run_commands(shell, 10000);
    assert_int_equal(strlen(get("count")), 10010 / 5);
    assert_string_equal(holdings_at_rest(shell->pid), before);
    assert_memory_stayed_bounded(shell->pid);
    assert_memory_stayed_bounded(descendant_called(shell->pid, "supervisor"));
    finish_cleanly(shell);
    assert_lacks(get("/proc/self/mountinfo"), scene.root);
}

/* Returns what the model got of the last call. What the shell prints is thrown away. */
static const char *turn_stays_bounded(void)
{
    model_says("finished");
    configure("'mode': 'auto', 'bash_timeout': 0, 'checkpoints': false");
    struct process *shell =
        start(ARGS("/bin/bash", "-c", fmt("exec '%s' > /dev/null", dgc_path())));
    type(shell, "go\n!touch over\n");
    await("[ -e over ]");
    assert_memory_stayed_bounded(shell->pid);
    finish_cleanly(shell);
    assert_in_range(strlen(model_last_message(-1)), 1, 128 * KIB);
    return model_last_message(-1);
}

TEST(ten_gigabytes_reach_the_model_as_an_excerpt)
{
    model_runs(fmt("echo first; head -c 10G < <(yes %s); echo last", repeated("x", 99)));
    const char *result = turn_stays_bounded();
    assert_has(result, "first\n");
    assert_has(result, "last\n[exit code 0]");
}

TEST(ten_gigabytes_from_a_background_job_are_not_kept)
{
    model_calls(
        "bash",
        "{'command': 'head -c 10G /dev/zero; echo last; touch poured', 'background': true}");
    model_runs("until [ -e poured ]; do sleep 0.1; done");
    model_calls("bash_output", "{'id': '1'}");
    assert_has(turn_stays_bounded(), "last\n");
}

TEST(ten_gigabytes_pass_through_dgc_run)
{
    struct process *run = start(
        ARGS("/bin/bash", "-c",
             fmt("exec '%s' run -- sh -c 'head -c 10G /dev/zero; echo poured >&2; cat' > >(wc -c)",
                 dgc_path())));
    expect(run, "poured");
    assert_memory_stayed_bounded(run->pid);
    assert_string_equal(finish(run).out, "10737418240\n");
    assert_no_process_remains();
}

TEST(a_line_of_100_megabytes_reaches_the_model_as_an_excerpt)
{
    model_runs(LONG_LINE "; echo last; false");
    assert_has(turn_stays_bounded(), "aaalast\n[exit code 1]");
    assert_string_equal(on_host(fmt(LONG_LINE " | '%s' run -- cat | wc -c", dgc_path())),
                        "104857600\n");
}

TEST(the_screen_takes_a_line_of_100_megabytes_and_a_gigabyte_of_short_ones)
{
    struct process *screen = start_on_terminal(dgc_argv(NO_ARGS));
    expect(screen, "bwrap");
    type(screen, "!" LONG_LINE "; yes short line | head -c 1G; exit $((6 * 7))\r");
    expect(screen, "code 42");
    assert_memory_stayed_bounded(screen->pid);
    type(screen, "/exit\r");
    finish_cleanly(screen);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        CONFINED(sixty_four_commands_run_at_once_in_one_boundary),
        CONFINED(sixty_four_launches_run_at_once),
        CONFINED(sixteen_shells_save_one_config_and_lose_nothing),
        CONFINED(ten_thousand_commands_leave_nothing_over),
        CONFINED(a_line_of_100_megabytes_reaches_the_model_as_an_excerpt),
        CONFINED(the_screen_takes_a_line_of_100_megabytes_and_a_gigabyte_of_short_ones),
        CONFINED(ten_gigabytes_pass_through_dgc_run),
        CONFINED(ten_gigabytes_from_a_background_job_are_not_kept),
        CONFINED(ten_gigabytes_reach_the_model_as_an_excerpt),
    };
    watching_begin(argc, argv);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
