#include "agent/mcp/over_stdio.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/lines.h"
#include "base/text.h"
#include "base/unicode.h"

enum {
    KEPT_LOG = 600,
    ENDING_MS = 300,
    DRAIN_SIZE = 4096,
};

struct program {
    struct rpc *rpc;
    struct command command;
    struct buffer line;
    /* The end of what the program wrote to standard error. */
    struct buffer log;
    /* The static reason why dgc is ending the program, or NULL. */
    const char *abort_reason;
};

static void give_up(struct program *program, const char *abort_reason)
{
    program->abort_reason = abort_reason;
    command_cancel(&program->command);
}

static void send_line(void *link, json_t *message, const struct strings *headers)
{
    (void)headers;
    struct program *program = link;
    AUTO_FREE char *text = json_to_line(message);
    AUTO_FREE char *line = xformat("%s\n", text);
    if (!command_send(&program->command, line))
        give_up(program, "it does not read its input");
}

static void on_line(void *data, const char *line, size_t length)
{
    if (line[strspn(line, " \t")] != '{')
        return;
    AUTO_JSON json_t *message = json_parse_foreign(line, length);
    rpc_receive(data, message);
}

static void on_output(void *data, const char *bytes, size_t length)
{
    struct program *program = data;
    if (!program->abort_reason &&
        !lines_feed(&program->line, bytes, length, RPC_MAX_MESSAGE, on_line, program->rpc))
        give_up(program, RPC_TOO_LARGE);
}

static void on_log(void *data, const char *bytes, size_t length)
{
    struct buffer *log = &((struct program *)data)->log;
    size_t kept = length < KEPT_LOG ? length : KEPT_LOG;
    utf8_add_repaired(log, bytes + length - kept, kept);
    buffer_drop_front(log, log->length > KEPT_LOG ? log->length - KEPT_LOG : 0);
}

static void on_end(void *data, const struct job_result *result)
{
    const struct program *program = data;
    AUTO_FREE char *ending =
        program->abort_reason ? xstrdup(program->abort_reason) : command_describe(result);
    AUTO_FREE char *log = text_trimmed(buffer_text(&program->log));
    AUTO_FREE char *cause = xformat("the server ended: %s%s%s", ending, *log ? "\n" : "", log);
    program->rpc->ended(program->rpc->data, cause);
    rpc_close(program->rpc, cause);
}

/* All messages share one pipe, which stays open. */
static bool keep_pipe(void *link, json_int_t id)
{
    (void)link;
    (void)id;
    return false;
}

static bool keep_listening(void *link)
{
    (void)link;
    return false;
}

static void end_program(void *link)
{
    struct program *program = link;
    command_cancel(&program->command);
    command_release(&program->command);
    buffer_release(&program->line);
    buffer_release(&program->log);
    program->abort_reason = NULL;
}

static void close_input(void *link)
{
    command_close_input(&((struct program *)link)->command);
}

/* This reads to the end, since macOS reports no hang-up to a `poll` that asks for no event. */
static void await_hang_up(const struct reader *output)
{
    if (!watch_is_active(&output->watch))
        return;
    struct pollfd source = {.fd = output->watch.fd, .events = POLLIN};
    const int64_t deadline = clock_ms() + ENDING_MS;
    char dropped[DRAIN_SIZE];
    for (int64_t left = ENDING_MS; left > 0; left = deadline - clock_ms()) {
        if (poll(&source, 1, (int)left) > 0 && read(source.fd, dropped, sizeof(dropped)) <= 0)
            return;
    }
}

static void await_end(void *link)
{
    struct program *program = link;
    await_hang_up(&program->command.output);
    command_cancel(&program->command);
    await_hang_up(&program->command.output);
}

static const struct transport stdio_transport = {
    .send = send_line,
    .abandon = keep_pipe,
    .listen = keep_listening,
    .close = end_program,
    .begin_shutdown = close_input,
    .await_shutdown = await_end,
    .free = free,
};

bool over_stdio_open(struct rpc *rpc, const struct context *context, struct command_spec spec,
                     struct error *error)
{
    struct program *program = rpc->link ? rpc->link : xcalloc(1, sizeof(*program));
    program->rpc = rpc;
    rpc->transport = &stdio_transport;
    rpc->link = program;
    spec.input = "";
    spec.keeps_input = true;
    spec.output = on_output;
    spec.errors = on_log;
    spec.finished = on_end;
    spec.data = program;
    return command_start(&program->command, context, &spec, error);
}
