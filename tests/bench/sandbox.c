/* What confinement costs. */
#include "tests/bench/measure.h"

enum {
    SHELL_ROUNDS = 1500,
    RUN_ROUNDS = 300,
};

/* The slash command answers only once the command before it has ended. */
static void run_in_shell(const void *subject)
{
    struct process *shell = *(struct process *const *)subject;
    type(shell, "!true\n/mode\n");
    assert_lacks(expect(shell, "Mode:"), "[");
}

void bench_sandbox(void)
{
    struct process *on = start(dgc_argv(ARGS("--sandbox", "on")));
    struct process *off = start(dgc_argv(ARGS("--sandbox", "off")));
    report_ratio("a command in the shell, confined / unconfined", 1.25, SHELL_ROUNDS, run_in_shell,
                 &on, &off);
    finish(on);
    finish(off);
    report_ratio("dgc run -- true / a minimal bwrap", 3, RUN_ROUNDS, run_program,
                 dgc_argv(ARGS("run", "--", "true")),
                 ARGS("/usr/bin/bwrap", "--unshare-all", "--ro-bind", "/", "/", "--dev", "/dev",
                      "--proc", "/proc", "true"));
}
