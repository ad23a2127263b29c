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

struct link_request {
    struct link_request *next;
    json_int_t id;
    link_answer *answer;
    void *data;
};

static void give_up(struct link *link, const char *complaint)
{
    link->complaint = complaint;
    command_cancel(&link->command);
}

/* Takes `message`. */
static void send_message(struct link *link, json_t *message)
{
    AUTO_JSON json_t *owned = message;
    json_set_text(owned, "jsonrpc", "2.0");
    AUTO_FREE char *text = json_to_line(owned);
    AUTO_FREE char *line = xformat("%s\n", text);
    if (!command_send(&link->command, line))
        give_up(link, "it does not read its input");
}

json_int_t link_request(struct link *link, const char *method, json_t *params, link_answer *answer,
                        void *data)
{
    struct link_request *request = xcalloc(1, sizeof(*request));
    *request = (struct link_request){link->waiting, ++link->last_id, answer, data};
    link->waiting = request;
    send_message(link,
                 json_pack("{sI ss so*}", "id", request->id, "method", method, "params", params));
    return link->last_id;
}

void link_notify(struct link *link, const char *method, json_t *params)
{
    send_message(link, json_pack("{ss so*}", "method", method, "params", params));
}

/* The caller frees it. */
static struct link_request *take_request(struct link *link, json_int_t id)
{
    struct link_request **place = &link->waiting;
    while (*place && (*place)->id != id)
        place = &(*place)->next;
    struct link_request *request = *place;
    if (request)
        *place = request->next;
    return request;
}

void link_cancel(struct link *link, json_int_t id, const char *reason)
{
    AUTO_FREE struct link_request *request = take_request(link, id);
    if (request)
        link_notify(link, "notifications/cancelled",
                    json_pack("{sI ss}", "requestId", id, "reason", reason));
}

static void take_answer(struct link *link, json_int_t id, const json_t *message)
{
    AUTO_FREE struct link_request *request = take_request(link, id);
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
    struct link *link = data;
    if (line[strspn(line, " \t")] != '{')
        return;
    AUTO_JSON json_t *message = json_parse_foreign(line, length);
    const char *method = json_get_text(message, "method");
    json_t *id = json_object_get(message, "id");
    if (!method)
        take_answer(link,
                    json_number_value(id) > 0 && json_number_value(id) <= (double)link->last_id
                        ? (json_int_t)json_number_value(id)
                        : 0,
                    message);
    else if (!id)
        link->notified(link->data, method);
    else if (text_equal(method, "ping"))
        send_message(link, json_pack("{sO s{}}", "id", id, "result"));
    else
        send_message(link, json_pack("{sO s{si ss}}", "id", id, "error", "code",
                                     LINK_METHOD_NOT_FOUND, "message", "dgc does not offer that"));
}

static void on_output(void *data, const char *bytes, size_t length)
{
    struct link *link = data;
    if (!link->complaint && !lines_feed(&link->line, bytes, length, MAX_MESSAGE, on_line, link))
        give_up(link, "it sent a message over the limit of 32 MiB");
}

static void on_log(void *data, const char *bytes, size_t length)
{
    struct buffer *log = &((struct link *)data)->log;
    size_t kept = length < KEPT_LOG ? length : KEPT_LOG;
    utf8_add_repaired(log, bytes + length - kept, kept);
    buffer_drop_front(log, log->length > KEPT_LOG ? log->length - KEPT_LOG : 0);
}

void link_close(struct link *link, const char *cause)
{
    AUTO_JSON json_t *message = json_pack("{s{so}}", "error", "message", json_text(cause));
    command_cancel(&link->command);
    command_release(&link->command);
    while (link->waiting)
        take_answer(link, link->waiting->id, message);
    buffer_release(&link->line);
    buffer_release(&link->log);
    link->complaint = NULL;
}

static void on_end(void *data, const struct job_result *result)
{
    struct link *link = data;
    AUTO_FREE char *ending = link->complaint ? xstrdup(link->complaint) : command_describe(result);
    AUTO_FREE char *log = text_trimmed(buffer_text(&link->log));
    AUTO_FREE char *cause = xformat("the server ended: %s%s%s", ending, *log ? "\n" : "", log);
    link->ended(link->data, cause);
    link_close(link, cause);
}

bool link_open(struct link *link, const struct context *context, struct command_spec spec,
               struct error *error)
{
    spec.input = "";
    spec.keeps_input = true;
    spec.output = on_output;
    spec.errors = on_log;
    spec.finished = on_end;
    spec.data = link;
    return command_start(&link->command, context, &spec, error);
}

static void await_hang_up(const struct reader *output)
{
    if (watch_is_active(&output->watch))
        poll(&(struct pollfd){.fd = output->watch.fd}, 1, ENDING_MS);
}

void link_let_end(struct link *link)
{
    command_close_input(&link->command);
    await_hang_up(&link->command.output);
    command_cancel(&link->command);
    await_hang_up(&link->command.output);
}
