#include "agent/tool_api/tool.h"

#include "base/path.h"
#include "base/text.h"

#define LARGEST_NUMBER 1e9

enum {
    MAX_UNKNOWN_NAMES = 20,
    MAX_NAME = 80,
};

static const char *type_name(json_type type)
{
    static const char *const names[] = {[JSON_STRING] = "string",
                                        [JSON_REAL] = "number",
                                        [JSON_TRUE] = "boolean",
                                        [JSON_ARRAY] = "array"};
    return names[type];
}

static json_t *object_schema(const struct parameter *parameter)
{
    json_t *properties = json_object();
    json_t *required = json_array();
    for (; parameter->name; parameter++) {
        json_t *items = parameter->items ? object_schema(parameter->items) : NULL;
        if (!items && parameter->type == JSON_ARRAY)
            items = json_pack("{ss}", "type", "string");
        json_object_set_new(properties, parameter->name,
                            json_pack("{ss ss so*}", "type", type_name(parameter->type),
                                      "description", parameter->description, "items", items));
        if (parameter->required)
            json_array_append_new(required, json_string(parameter->name));
    }
    return json_pack("{ss so so}", "type", "object", "properties", properties, "required",
                     required);
}

json_t *tool_schema(const struct tool *tool)
{
    json_t *parameters =
        tool->server ? json_incref(tool->server_schema) : object_schema(tool->parameters);
    return json_pack("{ss so so}", "name", tool->name, "description", json_text(tool->description),
                     "parameters", parameters);
}

/* Small models quote numbers and leave ids unquoted. Returns the value as `type`, which the caller
 * owns, or NULL when it has no such reading. */
static json_t *convert(json_t *value, json_type type)
{
    AUTO_FREE char *text = json_as_text(value);
    double number = 0;
    bool on = false;
    if (type == JSON_STRING)
        return json_is_string(value) || json_is_integer(value) ? json_string(text) : NULL;
    AUTO_JSON json_t *list = type == JSON_ARRAY ? json_loads(text, 0, NULL) : NULL;
    if (type == JSON_ARRAY)
        return json_is_array(list) ? json_incref(list) : NULL;
    if (type == JSON_TRUE)
        return text_to_switch(text, &on) ? json_boolean(on) : NULL;
    if (!text_to_number(text, &number) || number < 0 || number > LARGEST_NUMBER)
        return NULL;
    return json_is_number(value) ? json_incref(value) : json_real(number);
}

static bool check_members(const struct tool *tool, const struct parameter *parameter,
                          json_t *object, struct error *error)
{
    for (; parameter->name; parameter++) {
        json_t *value = json_object_get(object, parameter->name);
        if (!value || json_is_null(value)) {
            if (parameter->required)
                return error_set(error, "%s needs the argument \"%s\"", tool->name,
                                 parameter->name);
            continue;
        }
        json_t *converted = convert(value, parameter->type);
        if (!converted)
            return error_set(error, "the argument \"%s\" must be a%s %s%s", parameter->name,
                             parameter->type == JSON_ARRAY ? "n" : "", type_name(parameter->type),
                             parameter->type == JSON_REAL ? " from 0 to 1000000000" : "");
        json_object_set_new(object, parameter->name, converted);
        for (size_t i = 0; parameter->items && i < json_array_size(converted); i++) {
            if (!check_members(tool, parameter->items, json_array_get(converted, i), error))
                return error_wrap(error, "item %zu of \"%s\"", i + 1, parameter->name);
        }
    }
    return true;
}

bool tool_check_arguments(const struct tool *tool, json_t *arguments, struct error *error)
{
    return check_members(tool, tool->parameters, arguments, error);
}

static void find_unknown(const struct parameter *parameters, json_t *object, const char *prefix,
                         struct strings *unknown)
{
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (object, name, value) {
        const struct parameter *known = parameters;
        while (known->name && !text_equal(known->name, name))
            known++;
        AUTO_FREE char *short_name = text_first_line(name, MAX_NAME);
        AUTO_FREE char *quoted = xformat("\"%s%s\"", prefix, short_name);
        if (!known->name && unknown->count < MAX_UNKNOWN_NAMES)
            strings_add_once(unknown, quoted);
        AUTO_FREE char *inner = xformat("%s[].", short_name);
        for (size_t i = 0; known->items && i < json_array_size(value); i++)
            find_unknown(known->items, json_array_get(value, i), inner, unknown);
    }
}

void tool_name_unknown_arguments(const struct tool *tool, json_t *arguments, struct buffer *out)
{
    AUTO(strings) unknown = {0};
    if (!tool->server)
        find_unknown(tool->parameters, arguments, "", &unknown);
    if (!unknown.count)
        return;
    AUTO_FREE char *names = strings_join(&unknown, ", ");
    buffer_end_line(out);
    buffer_format(out, "[Ignored, as unknown to %s: %s. Its arguments are", tool->name, names);
    for (const struct parameter *known = tool->parameters; known->name; known++)
        buffer_format(out, "%s %s", known == tool->parameters ? "" : ",", known->name);
    buffer_add_text(out, ".]");
}

struct permission_request tool_request(const struct tool_use *use)
{
    const struct tool *tool = use->tool;
    struct permission_request request = {
        .tool = tool->rule_name,
        .action = tool->action,
        .place = use->place.path ? &use->place : NULL,
        .only_reads = use->reading_sandbox != NULL,
        .reading_obstacle = use->reading_obstacle.message,
        .server = tool->server ? tool->server->name : NULL,
        .server_tool = tool->server_tool,
        .server_is_confined = tool->server && tool->server->confined,
    };
    if (tool->fill_request)
        tool->fill_request(use, &request);
    return request;
}

struct sandbox *tool_sandbox(const struct tool_use *use)
{
    return use->reading_sandbox ? use->reading_sandbox : use->context->sandbox;
}

double tool_number(const struct tool_use *use, const char *name, double otherwise)
{
    double value = json_number_value(json_object_get(use->arguments, name));
    return value > 0 ? value : otherwise;
}

const char *tool_shown_path(const struct tool_use *use, const char *path)
{
    const char *relative = path_below(path, use->context->host->directory);
    return text_is_empty(relative) ? path : relative;
}

void tool_add_output(struct tool_use *use, const char *bytes, size_t length)
{
    if (!length)
        return;
    excerpt_add(&use->output, bytes, length);
    context_emit(use->context,
                 (struct event){EVENT_CALL_OUTPUT, bytes, length, .call = use->summary});
}

void tool_result_release(struct tool_result *result)
{
    buffer_release(&result->text);
    buffer_release(&result->diff);
    free_pointer(&result->summary);
    free_pointer(&result->basis);
    json_release(&result->sighting);
    json_release(&result->images);
    result->removes_file = result->failed = false;
}
