#include "agent/model/wire.h"

#include <math.h>
#include <string.h>

#include "base/sha256.h"

bool wire_uses(struct wire_request *request, enum feature feature)
{
    if (request->refused & feature)
        return false;
    request->used |= feature;
    return true;
}

void wire_add_bearer(struct strings *headers, const struct endpoint *endpoint)
{
    if (endpoint->key)
        strings_format(headers, "Authorization: Bearer %s", endpoint->key);
}

void wire_add_function_tools(json_t *body, const struct wire_request *request)
{
    for (size_t i = 0; i < json_array_size(request->tools); i++)
        json_array_append_new(json_ensure(body, "tools", JSON_ARRAY),
                              json_pack("{ss sO}", "type", "function", "function",
                                        json_array_get(request->tools, i)));
}

void wire_add_sampling(json_t *object, struct wire_request *request)
{
    const struct settings *settings = request->settings;
    if (!isnan(settings->temperature) && wire_uses(request, FEATURE_TEMPERATURE))
        json_object_set_new(object, "temperature", json_real(settings->temperature));
    if (!isnan(settings->top_p) && wire_uses(request, FEATURE_TOP_P))
        json_object_set_new(object, "top_p", json_real(settings->top_p));
}

/* The conversations of a project begin alike, so they share a key. */
void wire_add_cache_key(json_t *body, struct wire_request *request)
{
    const struct settings *settings = request->settings;
    if (!settings->prompt_cache || !wire_uses(request, FEATURE_CACHE))
        return;
    AUTO_FREE char *digest = sha256_hex(request->project, strlen(request->project));
    AUTO_FREE char *own = xformat("dgc-%.24s", digest);
    json_set_text(body, "prompt_cache_key",
                  settings->prompt_cache_key ? settings->prompt_cache_key : own);
}

const char *wire_effort(struct wire_request *request)
{
    enum effort effort = request->settings->effort;
    if (effort == EFFORT_DEFAULT || !wire_uses(request, FEATURE_EFFORT))
        return NULL;
    return effort == EFFORT_OFF ? "none" : effort_name(effort);
}

json_t *wire_image_url(const json_t *image)
{
    return json_sprintf("data:%s;base64,%s", json_get_text(image, "media_type"),
                        json_get_text(image, "data"));
}

json_t *wire_native(const json_t *message)
{
    return json_object_get(json_object_get(message, "native"), "data");
}
