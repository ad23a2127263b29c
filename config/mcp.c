#include "config/mcp.h"

#include <stdlib.h>
#include <string.h>

#include "base/shell_words.h"
#include "base/text.h"
#include "base/variables.h"

#define AT(member) .offset = offsetof(struct mcp_settings, member)

enum {
    USUAL_TIMEOUT = 300,
    SHOWN_MEMBERS = 8,
};

bool mcp_is_header_name(const char *name)
{
    return *name && !name[strspn(name, SHELL_NAME_CHARACTERS "!#$%&'*+-.^`|~")];
}

bool mcp_is_header_value(const char *text)
{
    while (*text >= ' ' && *text <= '~')
        text++;
    return !*text;
}

/* The values may be secrets, so no error shows one. */
static bool read_variables(const struct reading *reading)
{
    const char *name = NULL;
    json_t *value = NULL;
    if (!json_is_object(reading->value))
        return error_set(reading->error, "it must be an object, not %s", json_kind(reading->value));
    json_object_foreach (reading->value, name, value) {
        AUTO_FREE char *text = json_as_text(value);
        if (!*name || strchr(name, '=') || json_is_array(value) || json_is_object(value) ||
            json_is_null(value))
            return error_set(reading->error, "it must have a string for each variable's name");
        variables_set(reading->field, name, text);
    }
    return true;
}

static bool read_variable_names(const struct reading *reading)
{
    return read_list(reading, ", ");
}

/* An address may hold a token, so no error shows it. */
static bool read_url(const struct reading *reading)
{
    AUTO_FREE char *given = json_as_text(reading->value);
    AUTO_FREE char *url = text_trimmed(given);
    AUTO_FREE char *lowered = text_lowered(url);
    if (!text_after(lowered, "http://") && !text_after(lowered, "https://"))
        return error_set(reading->error, "it must start with https:// or http://");
    replace_text(reading->field, take_text(&url));
    return true;
}

static bool read_headers(const struct reading *reading)
{
    const char *name = NULL;
    json_t *value = NULL;
    if (!json_is_object(reading->value))
        return error_set(reading->error, "it must be an object, not %s", json_kind(reading->value));
    json_object_foreach (reading->value, name, value) {
        AUTO_FREE char *given = json_as_text(value);
        AUTO_FREE char *text = text_trimmed(given);
        if (!mcp_is_header_name(name))
            return error_set(reading->error, "a header's name must be one word, with no colon");
        if (json_is_array(value) || json_is_object(value) || json_is_null(value))
            return error_set(reading->error, "%s must be a string", name);
        if (!mcp_is_header_value(text))
            return error_set(reading->error,
                             "%s has a line break or a character outside ASCII; copy it again",
                             name);
        variables_set(reading->field, name, text);
    }
    return true;
}

static const struct key stdio_keys[] = {
    {"command", read_text, AT(command)},
    {"args", read_arguments, AT(arguments)},
    {"env", read_variables, AT(variables)},
    {"env_names", read_variable_names, AT(variable_names)},
    {"timeout", read_number, AT(timeout), 0, 1e9},
    {"sandbox", read_switch, AT(confined)},
    {"disabled", read_switch, AT(disabled)},
    {"enabled", read_opposite, AT(disabled)},
    {0},
};

static const struct key http_keys[] = {
    {"url", read_url, AT(url)},
    {"headers", read_headers, AT(headers)},
    {"timeout", read_number, AT(timeout), 0, 1e9},
    {"disabled", read_switch, AT(disabled)},
    {"enabled", read_opposite, AT(disabled)},
    {0},
};

/* A misspelt "sandbox" counts as a member of a program's entry, so that it is refused. */
static bool is_own_member(const struct key *keys, const char *name)
{
    AUTO_FREE char *lowered = text_lowered(name);
    AUTO_FREE char *start = xstrndup(lowered, strlen("sandbox"));
    bool is_own = keys == stdio_keys && text_distance(start, "sandbox") <= 2;
    for (const struct key *key = keys; key->name; key++)
        is_own = is_own || text_equal(lowered, key->name);
    return is_own;
}

static bool asks_for_nothing(const char *name, const json_t *value)
{
    static const char *const remarks[] = {"type", "transport", "name", "description", NULL};
    return text_in(name, remarks) || json_is_null(value) || json_is_false(value) ||
           (json_is_array(value) && !json_array_size(value)) ||
           (json_is_object(value) && !json_object_size(value));
}

/* Entries are pasted from other programs, with members of theirs. Those are named and skipped. */
static bool read_members(const struct reading *reading, struct mcp_settings *server, json_t *entry,
                         const struct key *keys)
{
    AUTO_JSON json_t *own = json_object();
    AUTO(strings) unused = {0};
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (entry, name, value) {
        if (is_own_member(keys, name))
            json_object_set(own, name, value);
        else if (!asks_for_nothing(name, value))
            strings_format(&unused, "\"%s\"", name);
    }
    const struct reading group = {reading->key, own, server, reading->warnings, reading->error};
    if (!read_group(&group, keys))
        return false;
    AUTO_FREE char *names = strings_summary(&unused, SHOWN_MEMBERS);
    if (unused.count)
        strings_format(reading->warnings, "The MCP server %s %s; %s %s no effect.", server->name,
                       server->url ? "is reached over HTTP" : "starts in the project", names,
                       unused.count == 1 ? "has" : "have");
    return true;
}

static bool is_http_type(const char *type)
{
    static const char *const types[] = {"http",           "streamable-http", "streamable_http",
                                        "streamablehttp", "remote",          NULL};
    AUTO_FREE char *lowered = text_lowered(type ? type : "");
    return text_in(lowered, types);
}

static bool read_http_server(const struct reading *reading, struct mcp_settings *server,
                             json_t *entry)
{
    const char *type = json_get_text(entry, "type");
    if (type && !is_http_type(type))
        return error_set(reading->error,
                         "its \"type\" is \"%.20s\", and with a \"url\" dgc speaks only \"http\". "
                         "Give it that type and its address for Streamable HTTP, often /mcp",
                         type);
    return read_members(reading, server, entry, http_keys);
}

static bool read_server(const struct reading *reading, const char *name, json_t *entry)
{
    struct mcp_settings **list = reading->field;
    if (!json_is_object(entry))
        return error_set(reading->error, "it must be an object with a \"command\" or a \"url\"");
    struct mcp_settings *server = xcalloc(1, sizeof(*server));
    *server = (struct mcp_settings){*list, xstrdup(name), .timeout = USUAL_TIMEOUT};
    *list = server;
    if (!json_object_get(entry, "url") ||
        (json_object_get(entry, "command") && !is_http_type(json_get_text(entry, "type"))))
        return read_members(reading, server, entry, stdio_keys) &&
               (server->command ||
                error_set(reading->error, "it needs a \"command\" or a \"url\""));

    /* A faulty entry with a "url" has never kept dgc from starting. */
    AUTO(error) fault = {0};
    struct reading lenient = *reading;
    lenient.error = &fault;
    if (!read_http_server(&lenient, server, entry)) {
        strings_format(reading->warnings, "The MCP server %s is left out: %s.", name,
                       fault.message);
        *list = server->next;
        server->next = NULL;
        mcp_settings_free(server);
    }
    return true;
}

bool read_mcp_servers(const struct reading *reading)
{
    const char *name = NULL;
    json_t *entry = NULL;
    if (!json_is_object(reading->value))
        return error_set(reading->error,
                         "it must be an object with a member for each server, not %s",
                         json_kind(reading->value));
    json_object_foreach (reading->value, name, entry) {
        if (!read_server(reading, name, entry))
            return error_wrap(reading->error, "\"%s\"", name);
    }
    return true;
}

void mcp_settings_free(struct mcp_settings *list)
{
    while (list) {
        struct mcp_settings *next = list->next;
        free(list->name);
        free(list->command);
        free(list->url);
        strings_release(&list->headers);
        strings_release(&list->arguments);
        strings_release(&list->variables);
        strings_release(&list->variable_names);
        free(list);
        list = next;
    }
}
