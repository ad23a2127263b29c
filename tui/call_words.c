#include "tui/call_words.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"

static const struct call_words table[] = {
    {"read_file", "Read", "file"},
    {"list_dir", "List", "folder"},
    {"grep", "Search for", "pattern"},
    {"glob", "Find", "pattern"},
    {"bash", "$", NULL},
    {"bash_output", "Check job", NULL},
    {"bash_kill", "Stop job", NULL},
    {"write_file", "Write", NULL},
    {"edit_file", "Edit", NULL},
    {"multi_edit", "Edit", NULL},
    {"apply_patch", "Edit", NULL},
    {"download_file", "Download", NULL},
    {"web_fetch", "Fetch", NULL},
    {"todo", "To do", NULL},
    {"present_plan", "Plan", NULL},
    {"propose_options", "Ask", NULL},
    {"skill", "Skill", NULL},
    {"task", "Task", NULL},
    {"python", "Python", NULL},
};

const struct call_words *call_words_find(const char *tool)
{
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        if (text_equal(tool, table[i].tool))
            return &table[i];
    }
    return NULL;
}

char *call_words_verb(const char *tool)
{
    const struct call_words *words = call_words_find(tool);
    const char *server = text_after(tool, "mcp__");
    const char *divider = server ? strstr(server, "__") : NULL;
    if (divider)
        return xformat("%.*s: %s", (int)(divider - server), server, divider + 2);
    return xstrdup(words ? words->verb : tool);
}

char *call_words_ending(const char *ending)
{
    static const char success[] = "exit code 0";
    if (text_equal(ending, "Denied by the user."))
        return xstrdup("Denied by you");
    const char *found = strstr(ending, success);
    if (!found)
        return xstrdup(ending);
    return xformat("%.*sdone%s", (int)(found - ending), ending, found + strlen(success));
}
