#include "config/reading.h"

#include <string.h>

#include "base/text.h"

bool read_expected(const struct reading *reading, const char *what)
{
    AUTO_FREE char *shown = json_to_line(reading->value);
    bool showable = strlen(shown) < 40 && !strstr(reading->key->name, "api_key");
    return error_set(reading->error, "it must be %s, not %s", what,
                     showable ? shown : json_kind(reading->value));
}

char *read_as_word(const json_t *value)
{
    return json_is_string(value) ? text_trimmed(json_string_value(value)) : json_to_line(value);
}

bool read_switch(const struct reading *reading)
{
    AUTO_FREE char *word = read_as_word(reading->value);
    return text_to_switch(word, reading->field) || read_expected(reading, "true or false");
}

bool read_opposite(const struct reading *reading)
{
    bool *value = reading->field;
    if (!read_switch(reading))
        return false;
    *value = !*value;
    return true;
}

bool read_number(const struct reading *reading)
{
    const struct key *key = reading->key;
    AUTO_FREE char *word = read_as_word(reading->value);
    double number = 0;
    if (text_to_number(word, &number) && number >= key->minimum && number <= key->maximum) {
        *(double *)reading->field = number;
        return true;
    }
    AUTO_FREE char *range = xformat("a number from %.10g to %.10g", key->minimum, key->maximum);
    return read_expected(reading, range);
}

/* An empty string leaves the setting as it is. */
bool read_text(const struct reading *reading)
{
    if (!json_is_string(reading->value))
        return read_expected(reading, "a string");
    AUTO_FREE char *text = read_as_word(reading->value);
    if (*text)
        replace_text(reading->field, take_text(&text));
    return true;
}

static bool add_items(const struct reading *reading, const json_t *item, const char *separators)
{
    if (!json_is_string(item))
        return read_expected(reading, "a list of strings");
    AUTO(strings) pieces = {0};
    strings_split(&pieces, json_string_value(item), separators);
    for (size_t i = 0; i < pieces.count; i++) {
        AUTO_FREE char *piece = text_trimmed(pieces.items[i]);
        if (*piece)
            strings_add_once(reading->field, piece);
    }
    return true;
}

bool read_list(const struct reading *reading, const char *separators)
{
    if (!json_is_array(reading->value))
        return add_items(reading, reading->value, separators);
    for (size_t i = 0; i < json_array_size(reading->value); i++) {
        if (!add_items(reading, json_array_get(reading->value, i), separators))
            return false;
    }
    return true;
}

bool read_paths(const struct reading *reading)
{
    /* A comma may be part of a path or may part two, and a wrong guess would hide nothing. */
    const char *single = json_string_value(reading->value);
    if (single && strchr(single, ','))
        return read_expected(reading, "a list of strings");
    return read_list(reading, "");
}

bool read_arguments(const struct reading *reading)
{
    if (!json_is_array(reading->value))
        return read_expected(reading, "a list with a string for each argument");
    strings_release(reading->field);
    for (size_t i = 0; i < json_array_size(reading->value); i++) {
        const json_t *item = json_array_get(reading->value, i);
        if (!json_is_string(item) && !json_is_number(item))
            return read_expected(reading, "a list with a string for each argument");
        strings_push(reading->field, json_as_text(item));
    }
    return true;
}

static bool refuse_member(const char *name, const struct key *keys, struct error *error)
{
    AUTO(strings) names = {0};
    for (; keys->name; keys++)
        strings_add(&names, keys->name);
    AUTO_FREE char *known = strings_join(&names, ", ");
    return error_set(error, "\"%s\" is not a setting here; there are %s", name, known);
}

bool read_group(const struct reading *reading, const struct key *keys)
{
    const char *name = NULL;
    json_t *value = NULL;
    if (!json_is_object(reading->value))
        return read_expected(reading, "an object");
    json_object_foreach (reading->value, name, value) {
        const struct key *key = keys;
        while (key->name && !text_equal(key->name, name))
            key++;
        if (!key->name)
            return refuse_member(name, keys, reading->error);
        const struct reading member = {key, value, (char *)reading->field + key->offset,
                                       reading->warnings, reading->error};
        if (!json_is_null(value) && !key->read(&member))
            return error_wrap(reading->error, "\"%s\"", name);
    }
    return true;
}
