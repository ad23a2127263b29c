#include "base/json.h"

#include <string.h>

#include "base/unicode.h"

void json_release(json_t **value)
{
    json_decref(*value);
    *value = NULL;
}

json_t *json_text(const char *text)
{
    AUTO(buffer) repaired = {0};
    if (text)
        utf8_add_repaired(&repaired, text, strlen(text));
    return json_string_nocheck(buffer_text(&repaired));
}

void json_set_text(json_t *object, const char *key, const char *text)
{
    json_object_set_new(object, key, json_text(text));
}

const char *json_get_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

json_t *json_ensure(json_t *object, const char *key, json_type type)
{
    const json_t *present = json_object_get(object, key);
    if (!present || json_typeof(present) != type)
        json_object_set_new(object, key, type == JSON_ARRAY ? json_array() : json_object());
    return json_object_get(object, key);
}

char *json_to_line(const json_t *value)
{
    char *line = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    return line ? line : xstrdup("null");
}

const char *json_kind(const json_t *value)
{
    if (json_is_object(value))
        return "an object";
    if (json_is_array(value))
        return "a list";
    if (json_is_string(value))
        return "a string";
    if (json_is_number(value))
        return "a number";
    return json_is_boolean(value) ? "true or false" : "null";
}
