/* A bash script as a job with pipes. The bash tool, hooks and `!` all run through this. */
#ifndef AGENT_JOBS_COMMAND_H
#define AGENT_JOBS_COMMAND_H

#include "agent/context/context.h"
#include "base/stream.h"

/* Everything is borrowed for the start. */
struct command_spec {
    const char *script;
    /* Optional; runs in place of the script, which is then only its label. */
    char *const *argv;
    bool pipefail;
    /* NULL is the context's. */
    struct sandbox *sandbox;
    enum lane lane;
    /* The caller has acted on `command_judge`, or the user has let the command out. */
    bool is_judged;
    const char *directory;
    const struct strings *variables;
    /* NULL gives no input. */
    const char *input;
    /* More input follows, by `command_send`. */
    bool keeps_input;
    /* In seconds; 0 is no limit. */
    double timeout;
    /* Without `errors`, they come with the output. Neither may release the command. */
    reader_callback *output;
    reader_callback *errors;
    /* Follows all that the main process wrote. It may release the command. */
    void (*finished)(void *data, const struct job_result *result);
    void *data;
};

/* Zeroed, it is idle. Output keeps coming after the end while a child holds the pipe. */
struct command {
    struct sandbox *sandbox;
    unsigned job;
    struct reader output;
    struct reader errors;
    struct writer input;
    void (*finished)(void *data, const struct job_result *result);
    void *data;
    struct loop *loop;
    bool input_is_open;
    int input_fd;
};

bool command_start(struct command *command, const struct context *context,
                   const struct command_spec *spec, struct error *error);
/* Applies `sandbox_judge` to the script. The caller frees `*reason`. */
enum objection command_judge(const struct context *context, const char *script, char **reason);
/* Never blocks. False when the command has left more than 64 MiB unread. */
bool command_send(struct command *command, const char *text);
void command_close_input(struct command *command);
/* Ends its whole tree; `finished` still follows if it has not been called. */
void command_cancel(const struct command *command);
/* No more callbacks. What still runs goes on, and its output is dropped. */
void command_release(struct command *command);

/* How it ended, such as "exit code 2". The caller frees it. */
char *command_describe(const struct job_result *result);
bool command_succeeded(const struct job_result *result);
/* By its own exit code, and not by a signal, a timeout or a failure to start. */
bool command_ran_and_failed(const struct job_result *result);

#endif
