#include "agent/history/message.h"

#include "base/text.h"

json_t *message_new(const char *role, const char *text)
{
    return json_pack("{ss so}", "role", role, "content", json_text(text));
}

json_t *message_new_result(const char *call_id, const char *text, bool is_error)
{
    json_t *message = message_new("tool", text);
    json_set_text(message, "call_id", call_id);
    if (is_error)
        json_object_set_new(message, "is_error", json_true());
    return message;
}

bool message_has_role(const json_t *message, const char *role)
{
    return text_equal(json_get_text(message, "role"), role);
}

bool message_is_update(const json_t *message)
{
    return json_object_get(message, "sections") != NULL;
}

static void move_member(json_t *from, const char *key, json_t *to, const char *new_key)
{
    if (json_object_get(from, key))
        json_object_set(to, new_key, json_object_get(from, key));
    json_object_del(from, key);
}

static void upgrade_call(json_t *message, const json_t *old, json_t *native)
{
    const json_t *function = json_object_get(old, "function");
    json_t *call = json_object();
    json_set_text(call, "id", json_get_text(old, "id"));
    json_set_text(call, "name", json_get_text(function, "name"));
    json_set_text(call, "arguments", json_get_text(function, "arguments"));
    json_array_append_new(json_ensure(message, "calls", JSON_ARRAY), call);
    if (json_object_get(old, "extra_content"))
        json_object_set(json_ensure(native, "extra_content", JSON_OBJECT),
                        json_get_text(call, "id"), json_object_get(old, "extra_content"));
}

/* Version 1 did not record which service gave the reasoning, so only the wire is named. */
void message_upgrade(json_t *message)
{
    static const char *const reasoning[] = {"reasoning_content", "reasoning", "reasoning_details"};
    AUTO_JSON json_t *native = json_object();
    for (size_t i = 0; i < COUNT_OF(reasoning); i++)
        move_member(message, reasoning[i], native, reasoning[i]);
    move_member(message, "tool_call_id", message, "call_id");
    const json_t *calls = json_object_get(message, "tool_calls");
    for (size_t i = 0; i < json_array_size(calls); i++)
        upgrade_call(message, json_array_get(calls, i), native);
    json_object_del(message, "tool_calls");
    if (json_object_size(native))
        json_object_set_new(message, "native",
                            json_pack("{ss sO}", "wire", "chat_completions", "data", native));
}
