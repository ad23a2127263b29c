#include "agent/model/parts.h"

#include <string.h>

#include "agent/model/wire.h"
#include "base/text.h"

json_t *parts_add(struct reply *reply, const char *kind, json_t *members)
{
    json_t *part = json_pack("{ss so*}", "kind", kind, "members", members);
    if (!reply->native)
        reply->native = json_array();
    json_array_append_new(reply->native, part);
    return part;
}

bool part_is(const json_t *part, const char *kind)
{
    return text_equal(json_get_text(part, "kind"), kind);
}

size_t part_length(const json_t *part)
{
    return (size_t)json_get_integer(part, "length");
}

void part_lengthen(json_t *part, size_t more)
{
    size_t length = part_length(part) + more;
    json_object_set_new(part, "length", json_integer((json_int_t)length));
}

/* Returns NULL unless the layout accounts for the whole message. It does not when the reply was cut
 * short, or when calls were taken from its text. */
static json_t *fill(const json_t *layout, const char *text, const json_t *calls)
{
    AUTO_JSON json_t *parts = json_array();
    size_t call_count = 0;
    for (size_t i = 0; i < json_array_size(layout); i++) {
        AUTO_JSON json_t *part = json_copy(json_array_get(layout, i));
        if (part_is(part, "text") && part_length(part) <= strlen(text)) {
            AUTO_FREE char *share = xstrndup(text, part_length(part));
            json_set_text(part, "text", share);
            text += part_length(part);
        } else if (part_is(part, "call") && call_count < json_array_size(calls)) {
            json_object_set(part, "call", json_array_get(calls, call_count++));
        } else if (!part_is(part, "reasoning")) {
            return NULL;
        }
        json_array_append(parts, part);
    }
    /* Reasoning that leads to nothing is refused. */
    while (part_is(json_array_get(parts, json_array_size(parts) - 1), "reasoning"))
        json_array_remove(parts, json_array_size(parts) - 1);
    return !*text && call_count == json_array_size(calls) ? json_incref(parts) : NULL;
}

json_t *parts_of(const json_t *message)
{
    const char *text = json_get_text(message, "content");
    const json_t *calls = json_object_get(message, "calls");
    json_t *parts = fill(wire_native(message), text, calls);
    if (parts)
        return parts;
    parts = json_array();
    if (*text)
        json_array_append_new(parts, json_pack("{ss so}", "kind", "text", "text", json_text(text)));
    for (size_t i = 0; i < json_array_size(calls); i++)
        json_array_append_new(
            parts, json_pack("{ss sO}", "kind", "call", "call", json_array_get(calls, i)));
    return parts;
}
