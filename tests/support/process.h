/* Running the real programs in the scene. Any report of a sanitizer fails the test. */
#ifndef TESTS_SUPPORT_PROCESS_H
#define TESTS_SUPPORT_PROCESS_H

#include <stdint.h>
#include <sys/types.h>

#include "tests/support/scene.h"

#define ARGS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define NO_ARGS ((const char *const[]){NULL})
#define AUTO_MODE ARGS("--mode", "auto")

struct outcome {
    /* The exit status, or minus the signal. */
    int status;
    const char *out;
    const char *err;
    /* Both. */
    const char *all;
};

struct process {
    struct process *next;
    pid_t pid;
    int input;
    /* On a terminal, everything comes through the first. */
    int outputs[2];
    struct buffer received[2];
    /* How much of the output `expect` has passed. */
    size_t seen;
};

/* On `clock_ms`; only ever reached by a test that is failing. DGC_TEST_TIMEOUT sets the seconds.
 */
int64_t give_up_time(void);

const char *dgc_path(void);
/* dgc's path followed by `arguments`. */
const char *const *dgc_argv(const char *const *arguments);

struct process *start(const char *const *argv);
/* The same, with its input closed. */
struct process *start_without_input(const char *const *argv);
struct process *start_on_terminal(const char *const *argv);
void type(struct process *process, const char *text);
/* Waits for `text` on either output, and returns all that came since the last call. */
const char *expect(struct process *process, const char *text);
/* Types a line into a shell, and returns its standard output until it has dealt with the line. */
const char *converse(struct process *shell, const char *line);
/* Closes its input, unless that is a terminal, and waits for its end. */
struct outcome finish(struct process *process);
void processes_end(void);

struct outcome dgc(const char *input, const char *const *arguments);
/* Lines typed into the shell; returns all its output. */
const char *in_shell(const char *lines);
struct outcome unconfined(const char *script);
struct outcome confined(const char *script);
/* These assert success, and return standard output. */
const char *on_host(const char *script);
const char *inside(const char *script);

/* Polls a script on the host until it succeeds. */
void await(const char *script);
/* A `sleep` that no other process on the machine looks like, and scripts that look for it. */
const char *sleeper(void);
const char *sleeper_runs(void);
const char *sleeper_is_gone(void);
bool has_overlays(void);

#endif
