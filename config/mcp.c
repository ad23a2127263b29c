#include "config/mcp.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/variables.h"

#define AT(member) .offset = offsetof(struct mcp_settings, member)

enum {
    USUAL_TIMEOUT = 300
};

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

static const struct key keys[] = {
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

/* Entries are pasted from other programs, with members of theirs. A misspelt "sandbox" stays, to be
 * refused. */
static json_t *without_foreign_members(json_t *entry)
{
    json_t *own = json_object();
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (entry, name, value) {
        AUTO_FREE char *lowered = text_lowered(name);
        AUTO_FREE char *start = xstrndup(lowered, strlen("sandbox"));
        bool is_own = text_distance(start, "sandbox") <= 2;
        for (const struct key *key = keys; key->name; key++)
            is_own = is_own || text_equal(lowered, key->name);
        if (is_own)
            json_object_set(own, name, value);
    }
    return own;
}

static bool read_server(const struct reading *reading, const char *name, json_t *entry)
{
    struct mcp_settings **list = reading->field;
    if (!json_is_object(entry))
        return error_set(reading->error, "it must be an object with a \"command\"");
    if (!json_object_get(entry, "command") && json_object_get(entry, "url")) {
        strings_format(reading->warnings,
                       "The MCP server %s is left out: dgc speaks MCP only over stdio.", name);
        return true;
    }
    if (json_object_get(entry, "cwd"))
        strings_format(reading->warnings,
                       "The MCP server %s starts in the project; \"cwd\" has no effect.", name);
    struct mcp_settings *server = xcalloc(1, sizeof(*server));
    *server = (struct mcp_settings){*list, xstrdup(name), .timeout = USUAL_TIMEOUT};
    *list = server;
    AUTO_JSON json_t *own = without_foreign_members(entry);
    const struct reading group = {reading->key, own, server, reading->warnings, reading->error};
    return read_group(&group, keys) &&
           (server->command || error_set(reading->error, "it needs a \"command\""));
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
        strings_release(&list->arguments);
        strings_release(&list->variables);
        strings_release(&list->variable_names);
        free(list);
        list = next;
    }
}
