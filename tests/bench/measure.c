#include "tests/bench/measure.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "base/child.h"

double now_ms(void)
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

double quantile(double *times, size_t count, double share)
{
    qsort(times, count, sizeof(double), compare);
    return times[(size_t)((double)(count - 1) * share)];
}

void report_ratio(const char *title, double target, int rounds, trial *attempt, const void *subject,
                  const void *baseline)
{
    const void *sides[] = {subject, baseline};
    AUTO_FREE double *times = xcalloc(2 * (size_t)rounds, sizeof(double));
    int warm_up = 1 + rounds / 20;
    for (int round = -warm_up; round < rounds; round++) {
        for (int side = 0; side < 2; side++) {
            double start = now_ms();
            attempt(sides[side]);
            times[side * rounds + (round < 0 ? 0 : round)] = now_ms() - start;
        }
    }
    report_medians(title, target, times, times + rounds, (size_t)rounds);
}

void report_medians(const char *title, double target, double *subject, double *baseline,
                    size_t count)
{
    double ours = quantile(subject, count, 0.5);
    double theirs = quantile(baseline, count, 0.5);
    printf("%-56s %7.2f ms / %7.2f ms = %.2f  (target %.2f%s)\n", title, ours, theirs,
           ours / theirs, target, ours / theirs > target ? ", MISSED" : "");
}

void report_figure(const char *title, double figure, const char *unit, double target)
{
    printf("%-56s %7.2f %s  (target %g%s)\n", title, figure, unit, target,
           figure > target ? ", MISSED" : "");
}

static bool enter_project(void)
{
    return chdir(scene.project) == 0;
}

void run_program(const void *subject)
{
    const int fds[] = {-1, -1, STDERR_FILENO};
    const struct child child = {subject, scene.environment.items, fds, COUNT_OF(fds),
                                .prepare = enter_project};
    assert_int_equal(child_wait(child_start(&child, NULL)), 0);
}

/* The slash command answers only once the command before it has ended. */
void run_in_shell(struct process *shell, const char *command)
{
    AUTO_FREE char *lines = xformat("!%s\n/mode\n", command);
    type(shell, lines);
    assert_lacks(expect(shell, "Mode:"), "[");
    buffer_release(&shell->received[0]);
    shell->seen = 0;
}
