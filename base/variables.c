#include "base/variables.h"

#include <string.h>

#include "base/text.h"

static bool is_named(const char *entry, const char *name)
{
    const char *rest = text_after(entry, name);
    return rest && *rest == '=';
}

const char *variables_get(const struct strings *variables, const char *name)
{
    for (size_t i = 0; i < variables->count; i++) {
        if (is_named(variables->items[i], name))
            return variable_value(variables->items[i]);
    }
    return NULL;
}

const char *variables_get_filled(const struct strings *variables, const char *name)
{
    const char *value = variables_get(variables, name);
    return text_is_empty(value) ? NULL : value;
}

void variables_split(const struct strings *variables, const char *name, const char *otherwise,
                     struct strings *entries)
{
    const char *value = variables_get(variables, name);
    if (value || otherwise)
        strings_split(entries, value ? value : otherwise, ":");
}

void variables_unset(struct strings *variables, const char *name)
{
    for (size_t i = variables->count; i-- > 0;) {
        if (is_named(variables->items[i], name))
            strings_remove(variables, i);
    }
}

void variables_set(struct strings *variables, const char *name, const char *value)
{
    char *entry = xformat("%s=%s", name, value);
    variables_unset(variables, name);
    strings_push(variables, entry);
}

char *variable_name(const char *entry)
{
    return xstrndup(entry, strcspn(entry, "="));
}

const char *variable_value(const char *entry)
{
    const char *equals = strchr(entry, '=');
    return equals ? equals + 1 : "";
}

void variables_set_all(struct strings *variables, const struct strings *more)
{
    for (size_t i = 0; i < more->count; i++) {
        AUTO_FREE char *name = variable_name(more->items[i]);
        variables_set(variables, name, variable_value(more->items[i]));
    }
}
