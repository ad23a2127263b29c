#include "agent/jobs/command.h"

#include <string.h>
#include <unistd.h>

#include "agent/jobs/pipelines.h"
#include "base/file.h"
#include "base/os.h"
#include "base/variables.h"

/* Linux's limit for one argument, with its NUL. */
enum {
    MAX_SCRIPT = 128 * 1024 - 1
};

struct pipes {
    int input[2];
    int output[2];
    int errors[2];
};

static void pipes_release(struct pipes *pipes)
{
    for (size_t end = 0; end < 2; end++) {
        fd_close(&pipes->input[end]);
        fd_close(&pipes->output[end]);
        fd_close(&pipes->errors[end]);
    }
}

void command_close_input(struct command *command)
{
    writer_release(&command->input);
    if (command->input_is_open)
        fd_close(&command->input_fd);
    command->input_is_open = false;
}

static void after_input(void *data)
{
    command_close_input(data);
}

bool command_send(struct command *command, const char *text)
{
    if (command->input.pending.length - command->input.sent > 64 * MIB)
        return false;
    if (command->input_is_open)
        writer_send(&command->input, command->loop, command->input_fd, text, strlen(text));
    return true;
}

static void start_input(struct command *command, int fd, const struct command_spec *spec)
{
    fd_set_nonblocking(fd);
    command->input_fd = fd;
    command->input_is_open = true;
    command->input.drained = spec->keeps_input ? NULL : after_input;
    command->input.data = command;
    command_send(command, spec->input);
    if (!spec->keeps_input && writer_is_idle(&command->input))
        command_close_input(command);
}

static void on_finished(void *data, const struct job_result *result)
{
    struct command *command = data;
    reader_catch_up(&command->output);
    reader_catch_up(&command->errors);
    command->finished(command->data, result);
}

static void add_shell(struct strings *argv, const struct command_spec *spec)
{
    AUTO_FREE char *wrapped = spec->excuses_writers ? pipelines_excuse_writers(spec->script) : NULL;
    const char *script = wrapped && strlen(wrapped) <= MAX_SCRIPT ? wrapped : spec->script;
    strings_add(argv, access("/bin/bash", X_OK) == 0 ? "/bin/bash" : "bash");
    strings_add_each(argv, spec->pipefail ? "-o" : "+o", "pipefail", "-c", "--", script, NULL);
}

enum objection command_judge(const struct context *context, const char *script, char **reason)
{
    AUTO(strings) argv = {0};
    add_shell(&argv, &(struct command_spec){script, .pipefail = true});
    return sandbox_judge(context->sandbox, context->host->directory, argv.items, reason);
}

bool command_unconfine(struct command_spec *spec, struct unconfined *start,
                       const struct context *context, struct unconfined_spec how,
                       struct error *error)
{
    AUTO(strings) argv = {0};
    add_shell(&argv, spec);
    how.host = context->host;
    how.policy = &context->config->settings.policy;
    how.argv = spec->argv ? spec->argv : argv.items;
    how.directory = spec->directory;
    how.variables = spec->variables;
    spec->unconfined = start;
    return unconfined_prepare(start, &how, error);
}

bool command_find_unconfined(struct unconfined *start, const struct context *context,
                             const char *name, enum unconfined_origin origin, struct error *error)
{
    AUTO(strings) argv = {0};
    strings_add(&argv, name);
    const struct unconfined_spec spec = {context->host, &context->config->settings.policy, origin,
                                         .argv = argv.items};
    return unconfined_prepare(start, &spec, error);
}

bool command_start(struct command *command, const struct context *context,
                   const struct command_spec *spec, struct error *error)
{
    AUTO(pipes) pipes = {{-1, -1}, {-1, -1}, {-1, -1}};
    if (strlen(spec->script) > MAX_SCRIPT)
        return error_set(error,
                         "the command is over the limit of 128 KiB; put it in a file and run that");
    if (!os_pipe(pipes.output) || (spec->errors && !os_pipe(pipes.errors)) ||
        (spec->input && !os_pipe(pipes.input)))
        return error_system(error, "cannot make a pipe for the command");
    AUTO(strings) argv = {0};
    add_shell(&argv, spec);
    AUTO(strings) variables = {0};
    variables_set_all(&variables, &context->config->settings.variables);
    if (spec->variables)
        variables_set_all(&variables, spec->variables);
    *command = (struct command){.sandbox = spec->sandbox ? spec->sandbox : context->sandbox,
                                .loop = context->loop,
                                .finished = spec->finished,
                                .data = spec->data};
    struct job_spec job = {
        .argv = spec->argv ? spec->argv : argv.items,
        .label = spec->script,
        .directory = spec->directory,
        .variables = &variables,
        .fds = {pipes.input[0], pipes.output[1], spec->errors ? pipes.errors[1] : pipes.output[1]},
        .lane = spec->lane,
        /* What was not judged is a hook, which the user wrote and need not be asked about. */
        .overrules = spec->is_judged ? OBJECTION_DENY : OBJECTION_ASK,
        .timeout = spec->timeout,
        .finished = on_finished,
        .data = command,
    };
    if (spec->unconfined) {
        job.argv = spec->unconfined->argv.items;
        job.variables = &spec->unconfined->environment;
        job.omits_plan_variables = true;
    }
    command->job = sandbox_spawn(command->sandbox, &job);
    reader_open(&command->output, context->loop, take_fd(&pipes.output[0]), spec->output,
                spec->data);
    if (spec->errors)
        reader_open(&command->errors, context->loop, take_fd(&pipes.errors[0]), spec->errors,
                    spec->data);
    if (spec->input)
        start_input(command, take_fd(&pipes.input[1]), spec);
    return true;
}

void command_cancel(const struct command *command)
{
    if (command->job)
        sandbox_cancel(command->sandbox, command->job);
}

void command_release(struct command *command)
{
    if (command->job)
        sandbox_disown(command->sandbox, command->job);
    command_close_input(command);
    reader_abandon(&command->output);
    reader_abandon(&command->errors);
    command->job = 0;
}

bool command_succeeded(const struct job_result *result)
{
    return result->outcome == JOB_EXITED && result->code == 0;
}

bool command_ran_and_failed(const struct job_result *result)
{
    return result->outcome == JOB_EXITED && result->code != 0;
}

char *command_describe(const struct job_result *result)
{
    switch (result->outcome) {
    case JOB_EXITED:
        return xformat("exit code %d", result->code);
    case JOB_SIGNALLED:
        return xformat("ended by signal %d (%s)", result->code, strsignal(result->code));
    case JOB_TIMED_OUT:
        return xstrdup("timed out (exit code 124), and was ended with all it had started");
    case JOB_CANCELLED:
        return xstrdup("interrupted");
    case JOB_UNAVAILABLE:
        return xformat("not run: sandbox unavailable: %s\nCommands run unconfined only after the "
                       "user types /sandbox off.",
                       result->message);
    case JOB_NOT_EXECUTED:
    case JOB_FAILED:
        break;
    }
    return xstrdup(result->message);
}
