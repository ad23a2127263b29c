/* A bash script as a job with pipes. The bash tool, hooks and `!` all run through this. */
#ifndef AGENT_JOBS_COMMAND_H
#define AGENT_JOBS_COMMAND_H

#include "agent/context/context.h"
#include "base/stream.h"
#include "sandbox/unconfined.h"

/* Everything is borrowed until `command_start` returns. */
struct command_spec {
    const char *script;
    /* If this is set, it runs in place of the script, which is then only its label. */
    char *const *argv;
    /* If this is set, it gives the arguments and the whole environment. */
    const struct unconfined *unconfined;
    bool pipefail;
    /* Under pipefail, a writer whose reader has left does not count as failed. */
    bool excuses_writers;
    /* NULL stands for the context's sandbox. */
    struct sandbox *sandbox;
    enum lane lane;
    /* The caller has acted on `command_judge`, or the user has let the command run outside the
     * sandbox. */
    bool is_judged;
    const char *directory;
    const struct strings *variables;
    /* The text for standard input, or NULL for none. */
    const char *input;
    /* More input follows, by `command_send`. */
    bool keeps_input;
    /* The limit in seconds, or 0 for none. */
    double timeout;
    /* Without `errors`, standard error comes with the output. Neither callback may release the
     * command. */
    reader_callback *output;
    reader_callback *errors;
    /* This is called after all that the main process wrote has been delivered. It may release the
     * command. */
    void (*finished)(void *data, const struct job_result *result);
    void *data;
};

/* A zeroed command is idle. Output keeps coming after the end while a child holds the pipe. */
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
/* Prepares what `spec` names to run outside the sandbox, and points `spec` to `start`, which the
 * caller releases. Of `how`, the caller sets only the origin and the trust. */
bool command_unconfine(struct command_spec *spec, struct unconfined *start,
                       const struct context *context, struct unconfined_spec how,
                       struct error *error);
/* Finds the program `name` for the context, to start outside the sandbox. */
bool command_find_unconfined(struct unconfined *start, const struct context *context,
                             const char *name, enum unconfined_origin origin, struct error *error);
/* Applies `sandbox_judge` to the script. The caller frees `*reason`. */
enum objection command_judge(const struct context *context, const char *script, char **reason);
/* Queues input without blocking. Returns false when the command has left more than 64 MiB
 * unread. */
bool command_send(struct command *command, const char *text);
void command_close_input(struct command *command);
/* Ends the command's whole tree. `finished` still follows if it has not been called. */
void command_cancel(const struct command *command);
/* Stops all callbacks. What still runs goes on, and its output is dropped. */
void command_release(struct command *command);

/* Says how a command ended, such as "exit code 2". The caller frees the text. */
char *command_describe(const struct job_result *result);
bool command_succeeded(const struct job_result *result);
/* True when the command failed by its own exit code, and not by a signal, a timeout or a failure to
 * start. */
bool command_ran_and_failed(const struct job_result *result);

#endif
