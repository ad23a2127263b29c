#include "agent/model/text_calls.h"

#include <string.h>

#include "base/text.h"

#define BLANKS " \t\r\n"
#define FENCE "```"

enum {
    MAX_CALLS = 64
};

static const char *skip_blanks(const char *at)
{
    return at + strspn(at, BLANKS);
}

/* Moves past `word` if it comes next. */
static bool skip_word(const char **at, const char *word)
{
    const char *rest = text_after(skip_blanks(*at), word);
    if (rest)
        *at = rest;
    return rest != NULL;
}

static bool read_json(const char **at, json_t *calls)
{
    json_error_t fault;
    AUTO_JSON json_t *value = json_loads(*at, JSON_DISABLE_EOF_CHECK, &fault);
    if (!value)
        return false;
    *at += fault.position;
    return (json_is_array(value) ? json_array_extend(calls, value)
                                 : json_array_append(calls, value)) == 0;
}

/* Returns the text before `end`, and moves `at` past that, or returns NULL. The caller frees the
 * text. */
static char *read_until(const char **at, const char *end)
{
    const char *start = *at;
    const char *found = strstr(start, end);
    if (!found)
        return NULL;
    *at = found + strlen(end);
    return xstrndup(start, (size_t)(found - start));
}

/* Reads <function=NAME><parameter=KEY>VALUE</parameter></function>, whose opening has been
 * passed. */
static bool read_tags(const char **at, json_t *calls)
{
    AUTO_FREE char *name = read_until(at, ">");
    json_t *arguments = json_object();
    json_array_append_new(calls,
                          json_pack("{so so}", "name", json_text(name), "arguments", arguments));
    while (skip_word(at, "<parameter=")) {
        AUTO_FREE char *key = read_until(at, ">");
        AUTO_FREE char *value = read_until(at, "</parameter>");
        if (!key || !value)
            return false;
        if (text_ends_with(value, "\n"))
            value[strlen(value) - 1] = '\0';
        json_set_text(arguments, key, value + (*value == '\n'));
    }
    return skip_word(at, "</function>");
}

static bool read_call(const char **at, json_t *calls)
{
    bool fenced = skip_word(at, FENCE "json") || skip_word(at, FENCE);
    if (!skip_word(at, "<tool_call>"))
        skip_word(at, "[TOOL_CALLS]");
    if (!(skip_word(at, "<function=") ? read_tags(at, calls) : read_json(at, calls)))
        return false;
    skip_word(at, "</tool_call>");
    return !fenced || skip_word(at, FENCE);
}

/* Returns the first marker of a call after `start`, or NULL. */
static const char *next_marker(const char *start)
{
    static const char *const markers[] = {"<tool_call>", "<function=", "[TOOL_CALLS]"};
    const char *first = NULL;
    for (size_t i = 0; *start && i < COUNT_OF(markers); i++) {
        const char *found = strstr(start + 1, markers[i]);
        if (found && (!first || found < first))
            first = found;
    }
    return first;
}

static const json_t *arguments_of(const json_t *call)
{
    const json_t *arguments = json_object_get(call, "arguments");
    return arguments ? arguments : json_object_get(call, "parameters");
}

static bool is_offered(const json_t *call, const json_t *tools)
{
    for (size_t i = 0; arguments_of(call) && i < json_array_size(tools); i++) {
        if (json_equal(json_object_get(json_array_get(tools, i), "name"),
                       json_object_get(call, "name")))
            return true;
    }
    return false;
}

static bool take_from(struct reply *reply, const char *start, const json_t *tools)
{
    AUTO_JSON json_t *calls = json_array();
    for (const char *at = start; *skip_blanks(at);) {
        if (!read_call(&at, calls) || json_array_size(calls) > MAX_CALLS)
            return false;
    }
    for (size_t i = 0; i < json_array_size(calls); i++) {
        if (!is_offered(json_array_get(calls, i), tools))
            return false;
    }
    for (size_t i = 0; i < json_array_size(calls); i++) {
        const json_t *arguments = arguments_of(json_array_get(calls, i));
        AUTO_FREE char *text = json_as_text(arguments);
        reply_add_call(reply, NULL, json_get_text(json_array_get(calls, i), "name"), text);
    }
    return reply->call_count > 0;
}

/* Makes a call of a malformed one. With its tags the text is no JSON, so the call is refused, and
 * the model hears why. */
static bool take_broken(struct reply *reply, const char *start, const json_t *tools)
{
    AUTO_FREE char *rest = text_trimmed(start);
    for (size_t i = 0; text_after(rest, "<tool_call>") && text_ends_with(rest, "</tool_call>") &&
                       i < json_array_size(tools);
         i++) {
        const char *name = json_get_text(json_array_get(tools, i), "name");
        AUTO_FREE char *quoted = xformat("\"%s\"", name);
        if (strstr(rest, quoted)) {
            reply_add_call(reply, NULL, name, rest);
            return true;
        }
    }
    return false;
}

/* Only the whole message may be bare JSON or a code block. Within prose that is an example. */
void text_calls_take(struct reply *reply, const json_t *tools)
{
    const char *content = buffer_text(&reply->content);
    const char *start = content;
    for (int tries = 0; start && tries < MAX_CALLS; tries++) {
        const char *next = next_marker(start);
        if (take_from(reply, start, tools) || (!next && take_broken(reply, start, tools))) {
            buffer_resize(&reply->content, (size_t)(start - content));
            return;
        }
        start = next;
    }
}
