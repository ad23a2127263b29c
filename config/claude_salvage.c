#include "config/claude_salvage.h"

#include <string.h>

#include "base/text.h"

/* A string ends with its line at the latest, so that a missing quote costs only its own rule. */
static size_t string_length(const char *start)
{
    const char *at = start + 1;
    while (*at && *at != '"' && *at != '\n')
        at += at[0] == '\\' && at[1] ? 2 : 1;
    return (size_t)(at - start) + (*at == '"');
}

json_t *claude_salvage(const char *text, size_t limit, size_t *count)
{
    json_t *permissions = json_object();
    json_t *list = NULL;
    *count = 0;
    for (const char *at = text; *(at += strcspn(at, "\"]}")) && *count < limit;) {
        size_t length = *at == '"' ? string_length(at) : 1;
        AUTO_JSON json_t *string = json_loadb(at, length, JSON_DECODE_ANY, NULL);
        const char *word = json_string_value(string);
        bool ends_list = *at != '"' || at[length + strspn(at + length, " \t")] == ':';
        at += length;
        if (text_equal(word, "deny") || text_equal(word, "ask"))
            list = json_ensure(permissions, word, JSON_ARRAY);
        else if (ends_list)
            list = NULL;
        else if (list && word && json_array_append(list, string) == 0)
            ++*count;
    }
    return json_pack("{so}", "permissions", permissions);
}
