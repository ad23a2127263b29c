/* What confinement costs. */
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/child.h"
#include "tests/bench/measure.h"

enum {
    SHELL_ROUNDS = 1500,
    RUN_ROUNDS = 300,
    PIPE_ROUNDS = 15,
    BATCH = 1000,
    BATCHES = 11,
};

static void spawn_plainly(void)
{
    pid_t pid = 0;
    assert_int_equal(posix_spawn(&pid, "/bin/bash", NULL, NULL,
                                 (char *const *)ARGS("bash", "-c", "true"),
                                 scene.environment.items),
                     0);
    assert_int_equal(child_wait(pid), 0);
}

/* Without a shell, it is a plain spawn. */
static void run_true(const void *subject)
{
    struct process *shell = *(struct process *const *)subject;
    if (shell)
        run_in_shell(shell, "true");
    else
        spawn_plainly();
}

void bench_sandbox(void)
{
    struct process *on = start(dgc_argv(ARGS("--sandbox", "on")));
    struct process *off = start(dgc_argv(ARGS("--sandbox", "off")));
    struct process *none = NULL;
    report_ratio("a command in the shell, confined / unconfined", 1.05, SHELL_ROUNDS, run_true, &on,
                 &off);
    report_ratio("the same / posix_spawn", 1.25, SHELL_ROUNDS, run_true, &on, &none);
    report_ratio("an unconfined one / posix_spawn", 1.25, SHELL_ROUNDS, run_true, &off, &none);
    finish(on);
    finish(off);
    report_ratio("dgc run -- true / a minimal bwrap", 2, RUN_ROUNDS, run_program,
                 dgc_argv(ARGS("run", "--", "true")), ARGS(MINIMAL_BWRAP, "true"));
    const char *const *keeping = dgc_argv(ARGS("run", "--keep", "--", "true"));
    run_program(keeping);
    report_ratio("dgc run --keep -- true / a minimal bwrap", 0.75, RUN_ROUNDS, run_program, keeping,
                 ARGS(MINIMAL_BWRAP, "true"));
    run_program(dgc_argv(ARGS("stop")));
    const char *pipeline = "head -c 1G /dev/zero | \"$@\" | wc -c";
    report_ratio("1 GB through dgc run -- cat / through cat", 1.05, PIPE_ROUNDS, run_program,
                 ARGS("/bin/sh", "-c", pipeline, "sh", dgc_path(), "run", "--", "cat"),
                 ARGS("/bin/sh", "-c", pipeline, "sh", "cat"));
    /* Linux schedules each session as a group, and every confined command has its own. */
    report_ratio("the same / through setsid cat", 1.05, PIPE_ROUNDS, run_program,
                 ARGS("/bin/sh", "-c", pipeline, "sh", dgc_path(), "run", "--", "cat"),
                 ARGS("/bin/sh", "-c", pipeline, "sh", "setsid", "-w", "cat"));
}

static double resident_kb(const struct process *shell)
{
    return strtod(on_host(fmt("awk '/VmRSS/ {print $2}' /proc/%ld/status", (long)shell->pid)),
                  NULL);
}

/* The last batch takes turns with the first of a new shell, so that both meet the same machine. */
void bench_endurance(void)
{
    struct process *old = start(dgc_argv(NO_ARGS));
    for (int i = 0; i < BATCH * (BATCHES - 1); i++)
        run_in_shell(old, "true");
    struct process *young = start(dgc_argv(NO_ARGS));
    report_ratio("a command after 10,000 / in the first 1,000", 1.05, BATCH, run_true, &old,
                 &young);
    report_figure("memory after 11,000 commands / after 1,000",
                  resident_kb(old) / resident_kb(young), "times", 1.05);
    finish(old);
    finish(young);
}
