/* Timing for the benchmarks. */
#ifndef TESTS_BENCH_MEASURE_H
#define TESTS_BENCH_MEASURE_H

#include "tests/support/model.h"

#define MINIMAL_BWRAP                                                                              \
    "/usr/bin/bwrap", "--unshare-all", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"

typedef void trial(const void *subject);

double now_ms(void);
/* Sorts `times`. A share of 0.5 is the median, and 1 the worst. */
double quantile(double *times, size_t count, double share);
/* Times the two sides in turns, and prints the ratio of their medians. */
void report_ratio(const char *title, double target, int rounds, trial *attempt, const void *subject,
                  const void *baseline);
/* The same for two lists of `count` times each. */
void report_medians(const char *title, double target, double *subject, double *baseline,
                    size_t count);
void report_figure(const char *title, double figure, const char *unit, double target);
/* A trial whose subject is an argv, run in the project. */
void run_program(const void *subject);
/* Waits for the end of the command, which must succeed. */
void run_in_shell(struct process *shell, const char *command);

void bench_sandbox(void);
void bench_growth(void);
void bench_cache(void);
void bench_endurance(void);
void bench_peers(void);
void bench_build(void);
void bench_proxy(void);
void bench_screen(void);
void bench_tasks(void);
void bench_grep(void);
void bench_stores(void);
void bench_large_stores(void);

#endif
