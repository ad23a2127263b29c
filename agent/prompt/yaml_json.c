#include "agent/prompt/yaml_json.h"

#include <string.h>
#include <yaml.h>

#include "base/text.h"

enum {
    MAX_DEPTH = 16,
    /* Each value costs one and its length, and an alias as much as what it stands for. */
    MAX_COST = 256 * 1024,
};

struct yaml_reader {
    yaml_parser_t parser;
    /* For each anchor, a list of its value and its cost. */
    json_t *anchors;
    json_int_t cost;
    bool is_too_big;
    struct error *error;
};

static bool next_event(struct yaml_reader *reader, yaml_event_t *event)
{
    const yaml_parser_t *parser = &reader->parser;
    if (yaml_parser_parse(&reader->parser, event))
        return true;
    return error_set(reader->error, "%s", parser->problem ? parser->problem : "it is not YAML");
}

static json_t *read_scalar(struct yaml_reader *reader, const yaml_event_t *event)
{
    static const char *const nothing[] = {"", "~", "null", NULL};
    const char *text = (const char *)event->data.scalar.value;
    reader->cost += (json_int_t)event->data.scalar.length;
    if (event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE && text_in(text, nothing))
        return json_null();
    return json_text(text);
}

static json_t *read_alias(struct yaml_reader *reader, const char *anchor)
{
    const json_t *known = json_object_get(reader->anchors, anchor);
    if (!known) {
        error_set(reader->error, "*%s names no anchor", anchor);
        return NULL;
    }
    reader->cost += json_integer_value(json_array_get(known, 1));
    return json_incref(json_array_get(known, 0));
}

static json_t *read_value(struct yaml_reader *reader, const yaml_event_t *event, int depth);

/* Returns the values up to the end of a sequence or a mapping, as a list. */
static json_t *read_items(struct yaml_reader *reader, int depth)
{
    AUTO_JSON json_t *items = json_array();
    for (yaml_event_t event; next_event(reader, &event);) {
        if (event.type == YAML_SEQUENCE_END_EVENT || event.type == YAML_MAPPING_END_EVENT)
            return json_incref(items);
        json_t *item = read_value(reader, &event, depth + 1);
        yaml_event_delete(&event);
        if (!item)
            break;
        json_array_append_new(items, item);
    }
    return NULL;
}

static json_t *read_mapping(struct yaml_reader *reader, int depth)
{
    AUTO_JSON json_t *items = read_items(reader, depth);
    AUTO_JSON json_t *object = json_object();
    for (size_t i = 0; i < json_array_size(items); i += 2) {
        const char *key = json_string_value(json_array_get(items, i));
        json_t *value = json_array_get(items, i + 1);
        if (!key || json_object_get(object, key)) {
            error_set(reader->error, key ? "%s is given twice" : "a key is not text", key);
            return NULL;
        }
        if (!json_is_null(value))
            json_object_set(object, key, value);
    }
    return items ? json_incref(object) : NULL;
}

static json_t *read_value(struct yaml_reader *reader, const yaml_event_t *event, int depth)
{
    json_int_t cost_before = reader->cost++;
    if (depth > MAX_DEPTH || reader->cost > MAX_COST) {
        reader->is_too_big = true;
        if (depth > MAX_DEPTH)
            error_set(reader->error, "it nests more than %d deep", MAX_DEPTH);
        else
            error_set(reader->error, "its aliases stand for more than %d KiB", MAX_COST / 1024);
        return NULL;
    }
    const yaml_char_t *anchor = NULL;
    json_t *value = NULL;
    switch (event->type) {
    case YAML_ALIAS_EVENT:
        return read_alias(reader, (const char *)event->data.alias.anchor);
    case YAML_SCALAR_EVENT:
        anchor = event->data.scalar.anchor;
        value = read_scalar(reader, event);
        break;
    case YAML_SEQUENCE_START_EVENT:
        anchor = event->data.sequence_start.anchor;
        value = read_items(reader, depth);
        break;
    case YAML_MAPPING_START_EVENT:
        anchor = event->data.mapping_start.anchor;
        value = read_mapping(reader, depth);
        break;
    default:
        return json_null();
    }
    if (value && anchor)
        json_object_set_new(reader->anchors, (const char *)anchor,
                            json_pack("[OI]", value, reader->cost - cost_before));
    return value;
}

/* Reads to the document's end, because a fault may follow a value that is whole in itself. */
static json_t *read_document(struct yaml_reader *reader)
{
    AUTO_JSON json_t *value = json_null();
    for (yaml_event_t event; value && next_event(reader, &event);) {
        yaml_event_type_t type = event.type;
        if (type == YAML_DOCUMENT_END_EVENT || type == YAML_STREAM_END_EVENT)
            return json_incref(value);
        if (type != YAML_STREAM_START_EVENT && type != YAML_DOCUMENT_START_EVENT)
            value = read_value(reader, &event, 0);
        yaml_event_delete(&event);
    }
    return NULL;
}

json_t *yaml_json_parse(const char *text, bool *is_too_big, struct error *error)
{
    AUTO_JSON json_t *anchors = json_object();
    struct yaml_reader reader = {.anchors = anchors, .error = error};
    if (!yaml_parser_initialize(&reader.parser))
        abort();
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text, strlen(text));
    json_t *value = read_document(&reader);
    yaml_parser_delete(&reader.parser);
    *is_too_big = reader.is_too_big;
    return value;
}
