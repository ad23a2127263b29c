#include "agent/mcp/rpc.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/lines.h"
#include "base/text.h"
#include "base/unicode.h"

#define MAX_MESSAGE (32 * MIB)

enum {
    KEPT_LOG = 600,
    ENDING_MS = 300,
};

struct rpc_request {
    struct rpc_request *next;
    json_int_t id;
    rpc_answer *answer;
    void *data;
};

static void give_up(struct rpc *rpc, const char *abort_reason)
{
    rpc->abort_reason = abort_reason;
    command_cancel(&rpc->command);
}

/* Takes `message`. */
static void send_message(struct rpc *rpc, json_t *message)
{
    AUTO_JSON json_t *owned = message;
    json_set_text(owned, "jsonrpc", "2.0");
    AUTO_FREE char *text = json_to_line(owned);
    AUTO_FREE char *line = xformat("%s\n", text);
    if (!command_send(&rpc->command, line))
        give_up(rpc, "it does not read its input");
}

json_int_t rpc_request(struct rpc *rpc, const char *method, json_t *params, rpc_answer *answer,
                       void *data)
{
    struct rpc_request *request = xcalloc(1, sizeof(*request));
    *request = (struct rpc_request){rpc->waiting, ++rpc->last_id, answer, data};
    rpc->waiting = request;
    send_message(rpc,
                 json_pack("{sI ss so*}", "id", request->id, "method", method, "params", params));
    return rpc->last_id;
}

void rpc_notify(struct rpc *rpc, const char *method, json_t *params)
{
    send_message(rpc, json_pack("{ss so*}", "method", method, "params", params));
}

/* Removes a request from those that wait, and returns it or NULL. The caller frees it. */
static struct rpc_request *take_request(struct rpc *rpc, json_int_t id)
{
    struct rpc_request **place = &rpc->waiting;
    while (*place && (*place)->id != id)
        place = &(*place)->next;
    struct rpc_request *request = *place;
    if (request)
        *place = request->next;
    return request;
}

void rpc_cancel(struct rpc *rpc, json_int_t id, const char *reason)
{
    AUTO_FREE struct rpc_request *request = take_request(rpc, id);
    if (request)
        rpc_notify(rpc, "notifications/cancelled",
                   json_pack("{sI ss}", "requestId", id, "reason", reason));
}

static void take_answer(struct rpc *rpc, json_int_t id, const json_t *message)
{
    AUTO_FREE struct rpc_request *request = take_request(rpc, id);
    const json_t *result = json_object_get(message, "result");
    const json_t *fault = json_object_get(message, "error");
    AUTO_JSON json_t *malformed = json_pack("{ss}", "message", "its answer has no result");
    if (request && json_is_object(result))
        request->answer(request->data, result, NULL);
    else if (request)
        request->answer(request->data, NULL, json_get_text(fault, "message") ? fault : malformed);
}

static void on_line(void *data, const char *line, size_t length)
{
    struct rpc *rpc = data;
    if (line[strspn(line, " \t")] != '{')
        return;
    AUTO_JSON json_t *message = json_parse_foreign(line, length);
    const char *method = json_get_text(message, "method");
    json_t *id = json_object_get(message, "id");
    if (!method)
        take_answer(rpc,
                    json_number_value(id) > 0 && json_number_value(id) <= (double)rpc->last_id
                        ? (json_int_t)json_number_value(id)
                        : 0,
                    message);
    else if (!id)
        rpc->notified(rpc->data, method);
    else if (text_equal(method, "ping"))
        send_message(rpc, json_pack("{sO s{}}", "id", id, "result"));
    else
        send_message(rpc, json_pack("{sO s{si ss}}", "id", id, "error", "code",
                                    RPC_METHOD_NOT_FOUND, "message", "dgc does not offer that"));
}

static void on_output(void *data, const char *bytes, size_t length)
{
    struct rpc *rpc = data;
    if (!rpc->abort_reason && !lines_feed(&rpc->line, bytes, length, MAX_MESSAGE, on_line, rpc))
        give_up(rpc, "it sent a message over the limit of 32 MiB");
}

static void on_log(void *data, const char *bytes, size_t length)
{
    struct buffer *log = &((struct rpc *)data)->log;
    size_t kept = length < KEPT_LOG ? length : KEPT_LOG;
    utf8_add_repaired(log, bytes + length - kept, kept);
    buffer_drop_front(log, log->length > KEPT_LOG ? log->length - KEPT_LOG : 0);
}

void rpc_close(struct rpc *rpc, const char *cause)
{
    AUTO_JSON json_t *message = json_pack("{s{so}}", "error", "message", json_text(cause));
    command_cancel(&rpc->command);
    command_release(&rpc->command);
    while (rpc->waiting)
        take_answer(rpc, rpc->waiting->id, message);
    buffer_release(&rpc->line);
    buffer_release(&rpc->log);
    rpc->abort_reason = NULL;
}

static void on_end(void *data, const struct job_result *result)
{
    struct rpc *rpc = data;
    AUTO_FREE char *ending =
        rpc->abort_reason ? xstrdup(rpc->abort_reason) : command_describe(result);
    AUTO_FREE char *log = text_trimmed(buffer_text(&rpc->log));
    AUTO_FREE char *cause = xformat("the server ended: %s%s%s", ending, *log ? "\n" : "", log);
    rpc->ended(rpc->data, cause);
    rpc_close(rpc, cause);
}

bool rpc_open(struct rpc *rpc, const struct context *context, struct command_spec spec,
              struct error *error)
{
    spec.input = "";
    spec.keeps_input = true;
    spec.output = on_output;
    spec.errors = on_log;
    spec.finished = on_end;
    spec.data = rpc;
    return command_start(&rpc->command, context, &spec, error);
}

static void await_hang_up(const struct reader *output)
{
    if (watch_is_active(&output->watch))
        poll(&(struct pollfd){.fd = output->watch.fd}, 1, ENDING_MS);
}

void rpc_shut_down(struct rpc *rpc)
{
    command_close_input(&rpc->command);
    await_hang_up(&rpc->command.output);
    command_cancel(&rpc->command);
    await_hang_up(&rpc->command.output);
}
