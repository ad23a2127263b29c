/* What confinement costs, as ratios of medians. The two sides of each ratio take turns. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "base/child.h"
#include "tests/support/process.h"

enum {
    WARM_UP = 20,
    SHELL_ROUNDS = 1500,
    RUN_ROUNDS = 300,
};

typedef void trial(const void *subject);

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static int compare(const void *left, const void *right)
{
    double difference = *(const double *)left - *(const double *)right;
    return (difference > 0) - (difference < 0);
}

static void report(const char *title, double target, int rounds, trial *attempt,
                   const void *subject, const void *baseline)
{
    const void *sides[] = {subject, baseline};
    AUTO_FREE double *times = xcalloc(2 * (size_t)rounds, sizeof(double));
    double medians[2];
    for (int round = -WARM_UP; round < rounds; round++) {
        for (int side = 0; side < 2; side++) {
            double start = now_ms();
            attempt(sides[side]);
            times[side * rounds + (round < 0 ? 0 : round)] = now_ms() - start;
        }
    }
    for (size_t side = 0; side < 2; side++) {
        qsort(times + side * (size_t)rounds, (size_t)rounds, sizeof(double), compare);
        medians[side] = times[side * (size_t)rounds + (size_t)rounds / 2];
    }
    double ratio = medians[0] / medians[1];
    printf("%-48s %6.2f ms / %6.2f ms = %.2f  (target %.2f%s)\n", title, medians[0], medians[1],
           ratio, target, ratio > target ? ", MISSED" : "");
}

/* The slash command answers only once the command before it has ended. */
static void run_in_shell(const void *subject)
{
    struct process *shell = *(struct process *const *)subject;
    type(shell, "!true\n/mode\n");
    assert_lacks(expect(shell, "Mode:"), "[");
}

static bool enter_project(void)
{
    return chdir(scene.project) == 0;
}

static void run_program(const void *subject)
{
    const int fds[] = {-1, -1, STDERR_FILENO};
    const struct child child = {subject,       scene.environment.items, fds,
                                COUNT_OF(fds), enter_project,           false};
    assert_int_equal(child_wait(child_start(&child, NULL)), 0);
}

int main(void)
{
    if (scene_open(NULL) != 0)
        return 1;
    struct process *on = start(dgc_argv(ARGS("--sandbox", "on")));
    struct process *off = start(dgc_argv(ARGS("--sandbox", "off")));
    report("a command in the shell, confined / unconfined", 1.25, SHELL_ROUNDS, run_in_shell, &on,
           &off);
    finish(on);
    finish(off);
    report("dgc run -- true / a minimal bwrap", 3, RUN_ROUNDS, run_program,
           dgc_argv(ARGS("run", "--", "true")),
           ARGS("/usr/bin/bwrap", "--unshare-all", "--ro-bind", "/", "/", "--dev", "/dev", "--proc",
                "/proc", "true"));
    return scene_close(NULL) == 0 ? 0 : 1;
}
