#include "agent/model/outgoing.h"

#include <string.h>

#include "agent/history/images.h"
#include "agent/model/refusal.h"
#include "base/sha256.h"
#include "base/shell_words.h"
#include "base/text.h"

enum {
    MAX_ID_LENGTH = 64
};

static void leave_out_images(json_t *message, struct wire_request *request,
                             const struct strings *refusals)
{
    const json_t *images = json_object_get(message, "images");
    if (!images)
        return;
    AUTO_JSON json_t *kept = json_array();
    AUTO(buffer) text = {0};
    buffer_add_text(&text, json_get_text(message, "content"));
    for (size_t i = 0; i < json_array_size(images); i++) {
        json_t *image = json_array_get(images, i);
        bool is_whole = json_get_text(image, "media_type") && json_get_text(image, "data");
        if (!is_whole || refusal_covers_image(refusals, request->endpoint, image)) {
            buffer_add_text(&text, "\n[An image is left out here, because the server refused it.]");
        } else if (!wire_uses(request, FEATURE_IMAGES)) {
            buffer_add_text(&text, "\n[An image is left out here, because this model takes none.]");
        } else {
            request->used |= FEATURE_THESE_IMAGES;
            json_array_append(kept, image);
        }
    }
    json_set_text(message, "content", text.data);
    json_object_set(message, "images", kept);
}

static bool is_plain_id(const char *id)
{
    size_t length = strspn(id, SHELL_NAME_CHARACTERS "-");
    return length && length <= MAX_ID_LENGTH && !id[length];
}

/* Gives the calls of one message all their members, and ids that the wire takes. A new id depends
 * only on its place, so it is the same in every request. `taken` is a set of the ids so far. */
static void settle_calls(json_t *messages, size_t index, const struct wire *wire, json_t *taken)
{
    json_t *message = json_array_get(messages, index);
    AUTO_JSON json_t *calls = json_incref(json_object_get(message, "calls"));
    json_object_del(message, "calls");
    for (size_t i = 0; i < json_array_size(calls); i++) {
        const json_t *call = json_array_get(calls, i);
        const char *given = json_get_text(call, "id");
        bool fits = given && (!wire->needs_plain_ids ||
                              (is_plain_id(given) && !json_object_get(taken, given)));
        AUTO_FREE char *id = fits ? xstrdup(given) : xformat("dgc_call_%zu_%zu", index, i);
        json_object_set_new(taken, id, json_true());
        /* A name that is not plain is one that a model made up, and its result says so. */
        const char *name = json_get_text(call, "name");
        if (!name || (wire->needs_plain_ids && !is_plain_id(name)))
            name = "unnamed";
        json_array_append_new(json_ensure(message, "calls", JSON_ARRAY),
                              json_pack("{ss so so}", "id", id, "name", json_text(name),
                                        "arguments", json_text(json_get_text(call, "arguments"))));
        json_set_text(json_array_get(messages, index + 1 + i), "call_id", id);
    }
}

static bool has_same_origin(const json_t *native, const json_t *origin)
{
    const json_t *service = json_object_get(native, "service");
    return json_equal(json_object_get(native, "wire"), json_object_get(origin, "wire")) &&
           (!service || json_equal(service, json_object_get(origin, "service")));
}

static void keep_own_reasoning(struct outgoing *outgoing, bool keeps)
{
    for (size_t i = json_array_size(outgoing->messages); i-- > 0;) {
        json_t *message = json_array_get(outgoing->messages, i);
        const json_t *native = json_object_get(message, "native");
        if (!keeps || !has_same_origin(native, outgoing->origin))
            json_object_del(message, "native");
        else if (json_is_true(json_object_get(native, "restarts")))
            keeps = false;
    }
}

static void extend_binding(char **binding, const json_t *value)
{
    AUTO_FREE char *line = json_to_line(value);
    AUTO_FREE char *both = xformat("%s%s", *binding, line);
    replace_text(binding, sha256_hex(both, strlen(both)));
}

/* Returns the message with each image's identity in place of its megabytes. The caller owns it. */
static json_t *outline_of(json_t *message)
{
    const json_t *images = json_object_get(message, "images");
    json_t *outline = json_copy(message);
    json_object_del(outline, "images");
    for (size_t i = 0; i < json_array_size(images); i++)
        json_array_append_new(json_ensure(outline, "images", JSON_ARRAY),
                              json_text(images_identity(json_array_get(images, i))));
    return outline;
}

/* After a compaction, or a new system prompt or list of tools, the older reasoning is refused. */
static void keep_bound_reasoning(struct outgoing *outgoing, const struct wire_request *request)
{
    AUTO_FREE char *binding = xstrdup(request->system);
    extend_binding(&binding, request->tools);
    for (size_t i = 0; i < json_array_size(outgoing->messages); i++) {
        json_t *message = json_array_get(outgoing->messages, i);
        AUTO_JSON json_t *native = json_incref(json_object_get(message, "native"));
        bool still_holds = text_equal(json_get_text(native, "binding"), binding);
        json_object_del(message, "native");
        AUTO_JSON json_t *outline = outline_of(message);
        extend_binding(&binding, outline);
        if (still_holds)
            json_object_set(message, "native", native);
    }
    json_set_text(outgoing->origin, "binding", binding);
}

void outgoing_prepare(struct outgoing *outgoing, const struct wire *wire,
                      struct wire_request *request, const struct strings *refusals)
{
    AUTO_FREE char *service = refusal_service(request->endpoint);
    AUTO_JSON json_t *taken_ids = json_object();
    bool restarts = request->refused & FEATURE_OWN_REASONING;
    outgoing->origin = json_pack("{ss ss so*}", "wire", wire->name, "service", service, "restarts",
                                 restarts ? json_true() : NULL);
    outgoing->messages = json_array();
    for (size_t i = 0; i < json_array_size(request->messages); i++)
        json_array_append_new(outgoing->messages, json_copy(json_array_get(request->messages, i)));
    for (size_t i = 0; i < json_array_size(outgoing->messages); i++) {
        leave_out_images(json_array_get(outgoing->messages, i), request, refusals);
        settle_calls(outgoing->messages, i, wire, taken_ids);
    }
    keep_own_reasoning(outgoing, !restarts);
    if (wire->binds_reasoning)
        keep_bound_reasoning(outgoing, request);
    for (size_t i = 0; i < json_array_size(outgoing->messages); i++) {
        if (wire_native(json_array_get(outgoing->messages, i)))
            request->used |= FEATURE_OWN_REASONING;
    }
}

void outgoing_release(struct outgoing *outgoing)
{
    json_release(&outgoing->messages);
    json_release(&outgoing->origin);
}
