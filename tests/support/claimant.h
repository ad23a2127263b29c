/* dgc-kubernetes, driven over the protocol as dgc drives it, with the kubectl on the scene's PATH.
 */
#ifndef TESTS_SUPPORT_CLAIMANT_H
#define TESTS_SUPPORT_CLAIMANT_H

#include "sandbox/backends/kubernetes/pod.h"
#include "sandbox/supervisor/protocol.h"
#include "tests/support/process.h"

struct claimant {
    pid_t pid;
    int control;
    int log;
    const char *notices;
    const char *details;
    struct pod pod;
};

/* `changes` are members, in js() form, that replace those of the usual parameters. */
struct claimant claimant_start(const char *claim, const char *changes);
/* Takes one message. False when that was the hello, or the end. */
bool claimant_listen(struct claimant *claimant);
/* Asserts that the hello comes. */
void claimant_await_hello(struct claimant *claimant);
struct claimant claimant_open(const char *claim, const char *changes);
/* Asserts that no hello comes, and returns what it printed. */
const char *claimant_refusal(const char *claim, const char *changes);
/* These wait for its end, and return what it printed. The first closes the control socket. */
const char *claimant_close(struct claimant *claimant);
const char *claimant_await_end(struct claimant *claimant);
/* Kills the driver itself. */
void claimant_crash(struct claimant *claimant);
void await_no_driver_process(void);

struct pod_job {
    int channel;
    int input;
    int outputs[2];
};

struct ending {
    /* The report before the exit, if there was one, and its value or its text. */
    int trouble;
    int error_number;
    const char *cause;
    int status;
    const char *out;
    const char *err;
};

/* With GREETING=hello in its environment. `terminal` stands for all its descriptors, or is -1. */
struct pod_job claimant_spawn(const struct claimant *claimant, const char *directory,
                              const char *const *argv, int terminal);
struct pod_job claimant_spawn_script(const struct claimant *claimant, const char *script);
/* Waits for exactly this on its standard output. */
void pod_job_expect(const struct pod_job *job, const char *text);
void pod_job_order(const struct pod_job *job, enum message_type order, int value);
/* Its input stays open until it has ended. */
struct ending pod_job_finish(struct pod_job *job);
struct ending claimant_run(const struct claimant *claimant, const char *script);

#endif
