#include "config/expansion.h"

#include <string.h>

#include "base/buffer.h"
#include "base/shell_words.h"
#include "base/text.h"
#include "base/variables.h"

/* Adds what the text from "${" at `start` to "}" at `end` stands for. Returns false if nothing. */
static bool add_reference(struct expansion *expansion, const char *start, const char *end,
                          struct buffer *out)
{
    const char *inside = start + strlen("${");
    size_t length = strspn(inside, SHELL_NAME_CHARACTERS);
    const char *fallback = text_after(inside + length, ":-");
    if (!length || (!fallback && inside + length != end))
        return false;
    AUTO_FREE char *name = xstrndup(inside, length);
    const char *value = variables_get(expansion->variables, name);
    if (fallback && text_is_empty(value)) {
        strings_add_once(&expansion->defaulted, name);
        buffer_add(out, fallback, (size_t)(end - fallback));
        return true;
    }
    strings_add_once(value ? &expansion->used : &expansion->unset, name);
    if (!value)
        return false;
    buffer_add_text(out, value);
    return true;
}

/* What a variable holds is not scanned again. */
static json_t *expand_text(struct expansion *expansion, const char *text)
{
    AUTO(buffer) out = {0};
    const char *closing = strchr(text, '}');
    for (const char *at = text; *at; at++) {
        if (closing && closing < at)
            closing = strchr(at, '}');
        if (closing && text_after(at, "${") && add_reference(expansion, at, closing, &out))
            at = closing;
        else
            buffer_add(&out, at, 1);
    }
    return json_text(buffer_text(&out));
}

static json_t *expand_value(struct expansion *expansion, json_t *value)
{
    if (json_is_string(value))
        return expand_text(expansion, json_string_value(value));
    json_t *copy = json_copy(value);
    for (size_t i = 0; i < json_array_size(value); i++)
        json_array_set_new(copy, i, expand_value(expansion, json_array_get(value, i)));
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach (value, key, member)
        json_object_set_new(copy, key, expand_value(expansion, member));
    return copy;
}

json_t *expansion_of_server(struct expansion *expansion, json_t *entry)
{
    static const char *const members[] = {"command", "args", "env", "url", "headers"};
    json_t *copy = json_copy(entry);
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        json_t *value = json_object_get(entry, members[i]);
        if (value)
            json_object_set_new(copy, members[i], expand_value(expansion, value));
    }
    return copy;
}

void expansion_release(struct expansion *expansion)
{
    strings_release(&expansion->used);
    strings_release(&expansion->defaulted);
    strings_release(&expansion->unset);
}
