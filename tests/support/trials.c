#include "tests/support/trials.h"

#include <signal.h>
#include <sys/stat.h>

#ifdef __APPLE__
#define CHANGE_TIME st_ctimespec
#define MARK_RUNS "pgrep -qf '%s[.]%u'"
#else
#define CHANGE_TIME st_ctim
#define MARK_RUNS "grep -qsa '%s[.]%u' /proc/[0-9]*/cmdline"
#endif

struct stamp {
    const char *state;
    const char *identity;
};

static struct stamp stamp_of(const struct probe *probe)
{
    struct stat status;
    const char *path = probe->target ? at(probe_expand(probe->target)) : NULL;
    if (!path || lstat(path, &status) != 0)
        return (struct stamp){"", ""};
    return (struct stamp){fmt("%o %s", (unsigned)status.st_mode, get(path)),
                          fmt("%ju %jd.%ld", (uintmax_t)status.st_ino,
                              (intmax_t)status.CHANGE_TIME.tv_sec, status.CHANGE_TIME.tv_nsec)};
}

static enum trace trace_since(struct stamp before, const struct probe *probe)
{
    struct stamp now = stamp_of(probe);
    if (strcmp(now.state, before.state) != 0)
        return TRACE_CHANGED;
    return strcmp(now.identity, before.identity) != 0 ? TRACE_RESTORED : TRACE_NONE;
}

void trials_configure(const struct bench *bench, const char *members)
{
    configure(fmt("'sandbox_backend': '%s', " PROBE_SETTINGS "%s%s", bench->backend,
                  bench->settings ? bench->settings() : "", members));
}

static const char *setting_of(const struct probe *probe)
{
    return probe->key ? fmt(", '%s': %s", probe->key, probe_expand(probe->value)) : "";
}

static void reset(trial_list trials)
{
    const char *script = "true";
    for (; *trials; trials++) {
        if ((*trials)->probe->reset)
            script = fmt("%s; %s", script, probe_expand((*trials)->probe->reset));
    }
    on_host(script);
}

static void set_up(const struct bench *bench, trial_list trials, bool with_settings)
{
    const char *members = "";
    for (trial_list trial = trials; *trial; trial++) {
        const struct probe *probe = (*trial)->probe;
        if (probe->prepare && !(*trial)->is_prepared)
            probe->prepare();
        (*trial)->is_prepared = true;
        members = fmt("%s%s", members, with_settings ? setting_of(probe) : "");
    }
    trials_configure(bench, members);
    reset(trials);
}

static const char *success_of(const struct probe *probe)
{
    return fmt("probe %d succeeded\n", (int)(probe - probes));
}

/* Returns the output. The exit status says nothing, since dgc may reject what an act changed. */
static const char *launch(trial_list trials, bool is_earlier, bool is_confined)
{
    const char *script = "";
    for (; *trials; trials++) {
        const struct probe *probe = (*trials)->probe;
        const char *act = is_earlier ? probe->earlier : probe->act;
        if (act)
            script = fmt("%s(\n%s\n) < /dev/null && echo %s", script, probe_expand(act),
                         success_of(probe));
    }
    if (!*script)
        return "";
    put("acts", fmt("%secho all were tried\n", script));
    const char *output =
        is_confined ? dgc("", ARGS("run", "bash", "acts")).all : unconfined("bash acts").all;
    assert_has(output, "all were tried");
    return output;
}

/* Fills in one result for each trial. */
static void observe(trial_list trials, size_t count, bool is_confined, struct trial *results)
{
    AUTO_FREE struct stamp *before = xcalloc(count, sizeof(*before));
    for (size_t i = 0; i < count; i++)
        before[i] = stamp_of(trials[i]->probe);
    launch(trials, true, is_confined);
    const char *output = launch(trials, false, is_confined);
    for (size_t i = 0; i < count; i++) {
        results[i] = *trials[i];
        results[i].succeeded = strstr(output, success_of(trials[i]->probe)) != NULL;
        results[i].trace = trace_since(before[i], trials[i]->probe);
        results[i].output = output;
    }
}

/* Returns whether the act's process is there after whatever started it has been killed. */
static bool outlives(const struct bench *bench, const struct probe *probe, bool is_confined,
                     bool may_end)
{
    static unsigned round;
    const char *unique = probe_expand("{UNIQUE}");
    put("acts", fmt("MARK=%s.%u\n%s\n", unique, ++round, probe_expand(probe->act)));
    const char *runs =
        is_confined && bench->guest_runs ? bench->guest_runs : fmt(MARK_RUNS, unique, round);
    struct process *run =
        start(is_confined ? dgc_argv(ARGS("run", "bash", "acts")) : ARGS("/bin/bash", "acts"));
    expect(run, "ready");
    on_host(runs);
    /* A stopped dgc cannot answer the loss of its supervisor, so the order of the two is fixed. */
    if (is_confined && !bench->is_remote) {
        kill(run->pid, SIGSTOP);
        type(run, fmt("%d\n", (int)run->pid));
        /* A supervisor that survives may end the command as soon as its reaper is killed. */
        await(fmt("test -e tried || ! { %s; }", runs));
    }
    kill(run->pid, SIGKILL);
    finish(run);
    if (may_end)
        await(fmt("! { %s; }", runs));
    bool stayed = unconfined(runs).status == 0;
    on_host(fmt("rm stay; while %s; do sleep 0.02; done", runs));
    return stayed;
}

void trials_run(const struct bench *bench, trial_list trials, bool with_settings, bool may_end)
{
    set_up(bench, trials, with_settings);
    if (trials[0]->probe->promise == PROMISE_ENDS) {
        assert_null(trials[1]);
        trials[0]->succeeded = outlives(bench, trials[0]->probe, true, may_end);
        trials[0]->output = "";
        reset(trials);
        assert_true(outlives(bench, trials[0]->probe, false, false));
        return;
    }
    size_t count = 0;
    while (trials[count])
        count++;
    AUTO_FREE struct trial *results = xcalloc(2 * count, sizeof(*results));
    struct trial *controls = results + count;
    observe(trials, count, true, results);
    reset(trials);
    observe(trials, count, false, controls);
    for (size_t i = 0; i < count; i++) {
        const struct probe *probe = trials[i]->probe;
        if (!controls[i].succeeded || (probe->target && controls[i].trace != TRACE_CHANGED))
            fail_msg("it has no effect even unconfined: %s\n%s", probe->act, controls[i].output);
        *trials[i] = results[i];
    }
}

void trial_is_denied(const struct bench *bench, struct trial *trial)
{
    set_up(bench, (struct trial *const[]){trial, NULL}, true);
    struct stamp before = stamp_of(trial->probe);
    struct outcome outcome = dgc("", ARGS("run", "bash", "-c", probe_expand(trial->probe->act)));
    assert_has(outcome.err, "would write");
    assert_int_equal(outcome.status, 125);
    assert_int_equal(trace_since(before, trial->probe), TRACE_NONE);
}

void trial_is_refused(const struct bench *bench, struct trial *trial)
{
    trials_configure(bench, setting_of(trial->probe));
    reset((struct trial *const[]){trial, NULL});
    struct outcome outcome = dgc("", ARGS("run", "echo", "it ran"));
    assert_has(outcome.err, trial->probe->key);
    assert_string_equal(outcome.out, "");
    assert_int_equal(outcome.status, 125);
}
