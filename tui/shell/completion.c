#include "tui/shell/completion.h"

#include <fcntl.h>
#include <string.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/shell_lexer.h"
#include "base/text.h"
#include "base/unicode.h"
#include "tui/safe_text.h"
#include "tui/shell/slash.h"

/* In a command, a name that a confined process chose must not become shell syntax. */
static void add_file(struct completion *completion, const char *typed_directory, const char *name,
                     bool is_directory, bool for_shell)
{
    AUTO_FREE char *safe = safe_text(name);
    AUTO_FREE char *word = for_shell ? shell_quote(name) : xstrdup(name);
    if (text_equal(safe, name) && !strpbrk(name, "\n\t"))
        strings_format(&completion->choices, "%s%s%s", typed_directory, word,
                       is_directory ? "/" : "");
}

static void find_files(struct completion *completion, const struct host *host, const char *word,
                       bool for_shell)
{
    const char *start = path_name(word);
    AUTO_FREE char *typed_directory = xstrndup(word, (size_t)(start - word));
    AUTO_FREE char *directory = path_expand(typed_directory, host->directory, host->home);
    AUTO_FREE char *inside = path_join(directory, ".");
    AUTO(strings) names = {0};
    directory_list(AT_FDCWD, inside, &names);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        AUTO_FREE char *path = path_join(directory, name);
        if (text_after(name, start) && (name[0] != '.' || start[0] == '.'))
            add_file(completion, typed_directory, name, file_is_directory(path), for_shell);
    }
}

void completion_find(struct completion *completion, const struct host *host, const char *typed)
{
    const char *word = typed + strlen(typed);
    if (typed[0] == '/') {
        completion->replaced = strlen(typed);
        slash_complete(typed, &completion->choices);
        return;
    }
    while (word > typed && !strchr(" \t\n!@<>=", word[-1]))
        word--;
    completion->replaced = strlen(word);
    find_files(completion, host, word, typed[0] == '!');
}

char *completion_common(const struct completion *completion)
{
    const struct strings *choices = &completion->choices;
    if (!choices->count)
        return xstrdup("");
    const char *first = choices->items[0];
    if (choices->count == 1)
        return xformat("%s%s", first, text_ends_with(first, "/") ? "" : " ");
    size_t length = strlen(first);
    for (size_t i = 1; i < choices->count; i++) {
        while (strncmp(first, choices->items[i], length) != 0)
            length--;
    }
    return xstrndup(first, utf8_prefix(first, length));
}

void completion_release(struct completion *completion)
{
    strings_release(&completion->choices);
}
