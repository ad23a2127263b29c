/*
 * Runs one of the user's programs on the host, for a call. It has no terminal to prompt on, and it
 * ends with its children when the command goes, when dgc ends the worker, or when it stays silent
 * for too long. Everything here blocks, and a worker runs one program at a time.
 */
#ifndef SANDBOX_SERVICES_HOST_PROGRAM_H
#define SANDBOX_SERVICES_HOST_PROGRAM_H

#include "sandbox/services/service_call.h"
#include "sandbox/unconfined_spec.h"

/* Everything is borrowed for the call. */
struct host_program_spec {
    enum unconfined_origin origin;
    char *const *argv;
    /* Where it starts, which commands must not be able to write. NULL stands for the root. */
    const char *directory;
    /* Entries of NAME=value to set on top of the user's, or NULL. Those of the user's that would
     * lead git to a repository, make it trace or name dgc's terminal are left out. */
    const struct strings *variables;
    /* How long it may be silent at its start, in milliseconds. 0 is a minute. */
    int answer_limit_ms;
    /* That limit also holds after it has written something, as for one that may then prompt. */
    bool keeps_answer_limit;
};

/* A zeroed program is not running. */
struct host_program {
    const struct service_call *call;
    pid_t pid;
    char *name;
    /* Its standard input, output and errors, each -1 once closed. */
    int pipes[3];
    int silence_limit_ms;
    bool keeps_answer_limit;
    /* What is still to be written to it, and what it has written and the caller has not taken. */
    struct buffer input;
    struct buffer output;
    /* The end of what it has written to its errors, which may hold credentials. */
    struct buffer errors;
    /* If this is set, it sees the output that `host_program_finish` is about to pass on. */
    void (*observe)(void *observer, const char *bytes, size_t length);
    void *observer;
};

bool host_program_start(struct host_program *program, const struct service_call *call,
                        const struct host_program_spec *spec, struct error *error);
/* Feeds it `input` until `output` holds `length` bytes. It is a failure if it ends before. */
bool host_program_await(struct host_program *program, size_t length, struct error *error);
/*
 * Feeds it `input` and then all of the descriptor `from`, until it ends. Its output goes to `to`.
 * Either may be -1, for no more input and to leave the output in `output`. Unless its status is 0,
 * the error has what it said.
 */
bool host_program_finish(struct host_program *program, int from, int to, struct error *error);
/* Starts and finishes a program, with no input but `input`. */
bool host_program_run(struct host_program *program, const struct service_call *call,
                      const struct host_program_spec *spec, struct error *error);
/* Returns its errors without progress lines or a URL's credentials. The caller frees the text. */
char *host_program_errors(const struct host_program *program);
/* Ends it, if it still runs. */
void host_program_release(struct host_program *program);

#endif
