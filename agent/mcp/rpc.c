#include "agent/mcp/rpc.h"

#include "base/text.h"

struct rpc_request {
    struct rpc_request *next;
    json_int_t id;
    rpc_answer *answer;
    void *data;
};

/* Takes `message`. */
static void send_message(struct rpc *rpc, json_t *message, const struct strings *headers)
{
    AUTO_JSON json_t *owned = message;
    json_set_text(owned, "jsonrpc", "2.0");
    rpc->transport->send(rpc->link, owned, headers);
}

json_int_t rpc_request(struct rpc *rpc, const char *method, json_t *params,
                       const struct strings *headers, rpc_answer *answer, void *data)
{
    struct rpc_request *request = xcalloc(1, sizeof(*request));
    *request = (struct rpc_request){rpc->waiting, ++rpc->last_id, answer, data};
    rpc->waiting = request;
    send_message(rpc,
                 json_pack("{sI ss so*}", "id", request->id, "method", method, "params", params),
                 headers);
    return rpc->last_id;
}

void rpc_notify(struct rpc *rpc, const char *method, json_t *params)
{
    send_message(rpc, json_pack("{ss so*}", "method", method, "params", params), NULL);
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
    if (request && !rpc->transport->abandon(rpc->link, id))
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

json_int_t rpc_answered_id(const struct rpc *rpc, const json_t *message)
{
    double id = json_number_value(json_object_get(message, "id"));
    bool is_known = id > 0 && id <= (double)rpc->last_id;
    return is_known && !json_get_text(message, "method") ? (json_int_t)id : 0;
}

void rpc_receive(struct rpc *rpc, const json_t *message)
{
    const char *method = json_get_text(message, "method");
    json_t *id = json_object_get(message, "id");
    if (!method)
        take_answer(rpc, rpc_answered_id(rpc, message), message);
    else if (!id)
        rpc->notified(rpc->data, method);
    else if (text_equal(method, "ping"))
        send_message(rpc, json_pack("{sO s{}}", "id", id, "result"), NULL);
    else
        send_message(rpc,
                     json_pack("{sO s{si ss}}", "id", id, "error", "code", RPC_METHOD_NOT_FOUND,
                               "message", "dgc does not offer that"),
                     NULL);
}

void rpc_close(struct rpc *rpc, const char *cause)
{
    AUTO_JSON json_t *message = json_pack("{s{so}}", "error", "message", json_text(cause));
    if (rpc->link)
        rpc->transport->close(rpc->link);
    while (rpc->waiting)
        take_answer(rpc, rpc->waiting->id, message);
}

void rpc_begin_shutdown(struct rpc *rpc)
{
    if (rpc->link)
        rpc->transport->begin_shutdown(rpc->link);
}

void rpc_await_shutdown(struct rpc *rpc)
{
    if (rpc->link)
        rpc->transport->await_shutdown(rpc->link);
}

void rpc_free_link(struct rpc *rpc)
{
    if (rpc->link)
        rpc->transport->free(rpc->link);
    rpc->link = NULL;
}
