#include "base/json.h"

#include <string.h>

#include "base/file.h"
#include "base/file_replace.h"
#include "base/text.h"
#include "base/unicode.h"

enum {
    ESCAPE_LENGTH = 6
};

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

json_int_t json_get_integer(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

json_t *json_ensure(json_t *object, const char *key, json_type type)
{
    const json_t *present = json_object_get(object, key);
    if (!present || json_typeof(present) != type)
        json_object_set_new(object, key, type == JSON_ARRAY ? json_array() : json_object());
    return json_object_get(object, key);
}

bool json_list_has(const json_t *list, const json_t *item)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (json_equal(json_array_get(list, i), item))
            return true;
    }
    return false;
}

bool json_list_remove_text(json_t *list, const char *text)
{
    size_t before = json_array_size(list);
    for (size_t i = json_array_size(list); i-- > 0;) {
        if (text_equal(json_string_value(json_array_get(list, i)), text))
            json_array_remove(list, i);
    }
    return json_array_size(list) < before;
}

/* Returns 'H' or 'L' at the escape of a high or a low surrogate, and otherwise 0. */
static char surrogate_at(const char *at)
{
    if (at[0] != '\\' || at[1] != 'u' || text_lower(at[2]) != 'd' ||
        strnlen(at, ESCAPE_LENGTH) < ESCAPE_LENGTH || !strchr("89abcdef", text_lower(at[3])))
        return 0;
    return strchr("89ab", text_lower(at[3])) ? 'H' : 'L';
}

static void replace_lone_surrogates(char *at)
{
    while ((at = strchr(at, '\\')) && at[1]) {
        if (surrogate_at(at) == 'H' && surrogate_at(at + ESCAPE_LENGTH) == 'L')
            at += ESCAPE_LENGTH;
        else if (surrogate_at(at))
            memmove(at + 2, (const char[]){'f', 'f', 'f', 'd'}, ESCAPE_LENGTH - 2);
        at += 2;
    }
}

json_t *json_parse_foreign(const char *bytes, size_t length)
{
    AUTO(buffer) text = {0};
    json_error_t fault;
    utf8_add_repaired(&text, bytes, length);
    if (!text.length)
        return NULL;
    replace_lone_surrogates(text.data);
    json_t *value = json_loads(text.data, JSON_ALLOW_NUL, &fault);
    if (value || json_error_code(&fault) != json_error_numeric_overflow)
        return value;
    return json_loads(text.data, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, NULL);
}

char *json_to_line(const json_t *value)
{
    char *line = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    return line ? line : xstrdup("null");
}

char *json_as_text(const json_t *value)
{
    return json_is_string(value) ? xstrdup(json_string_value(value)) : json_to_line(value);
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

json_t *json_from_strings(const struct strings *list)
{
    json_t *items = json_array();
    for (size_t i = 0; i < list->count; i++)
        json_array_append_new(items, json_text(list->items[i]));
    return items;
}

static json_t *load_between(const char *file, int oldest, int newest, struct error *error)
{
    AUTO(buffer) content = {0};
    if (!file_read(file, 64 * MIB, &content, error))
        return NULL;
    AUTO_JSON json_t *value = json_loadb(buffer_text(&content), content.length, 0, NULL);
    if (!json_is_object(value))
        error_set(error, "%s is damaged. Move it away", file);
    else if (json_get_integer(value, "version") < oldest ||
             json_get_integer(value, "version") > newest)
        error_set(error, "%s is in a format that this dgc does not know. Upgrade dgc", file);
    else
        return json_incref(value);
    return NULL;
}

json_t *json_load_versioned(const char *file, int version, struct error *error)
{
    return load_between(file, version, version, error);
}

json_t *json_load_up_to(const char *file, int newest, struct error *error)
{
    return load_between(file, 1, newest, error);
}

bool json_save_private(const json_t *value, const char *file, struct error *error)
{
    AUTO_FREE char *line = json_to_line(value);
    AUTO(buffer) content = {0};
    buffer_format(&content, "%s\n", line);
    return file_replace_private(file, &content, error);
}
