#include "tui/editing/completion.h"

#include <fcntl.h>
#include <string.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "tui/safe_text.h"
#include "tui/slash/slash.h"
#include "worktree/scan.h"

enum {
    MAX_SEARCHED = 20000,
    MAX_FOUND = 200,
    SHORTEST_SEARCH = 2,
};

/* A name is escaped with backslashes, since one that a confined process chose must not become
 * syntax in a command. */
static void add_escaped(struct buffer *out, const char *name, bool for_shell)
{
    for (; *name; name++) {
        if (strchr(for_shell ? " \\'\"`$&|;<>()*?[]{}#~!" : " \\", *name))
            buffer_add_char(out, '\\');
        buffer_add_char(out, *name);
    }
}

static char *unescaped(const char *word, size_t length)
{
    struct buffer text = {0};
    for (size_t i = 0; i < length; i++) {
        i += word[i] == '\\' && i + 1 < length;
        buffer_add_char(&text, word[i]);
    }
    return buffer_take(&text);
}

static void add_file(struct completion *completion, const char *typed_directory, const char *name,
                     bool is_directory, bool for_shell)
{
    AUTO_FREE char *safe = safe_text(name);
    if (!text_equal(safe, name) || strpbrk(name, "\n\t"))
        return;
    struct buffer choice = {0};
    buffer_add_text(&choice, typed_directory);
    add_escaped(&choice, name, for_shell);
    buffer_add_text(&choice, is_directory ? "/" : "");
    strings_push(&completion->choices, buffer_take(&choice));
}

static void find_files(struct completion *completion, const struct host *host, const char *word,
                       bool for_shell)
{
    const char *typed_name = path_name(word);
    AUTO_FREE char *start = unescaped(typed_name, strlen(typed_name));
    AUTO_FREE char *typed_directory = xstrndup(word, (size_t)(typed_name - word));
    AUTO_FREE char *plain_directory = unescaped(word, strlen(typed_directory));
    AUTO_FREE char *directory = path_expand(plain_directory, host->directory, host->home);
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

/* Looks through the project for a name that nothing starts with where it was typed. In a huge
 * project it gives up. */
static void search_project(struct completion *completion, const struct host *host, const char *word)
{
    AUTO(manifest) files = {0};
    AUTO_FREE char *wanted = unescaped(word, strlen(word));
    scan_tree(&(struct scan){host, host->directory, .limit = MAX_SEARCHED}, &files, NULL);
    for (size_t i = 0; i < files.count && completion->choices.count < MAX_FOUND; i++) {
        if (entry_is_content(&files.entries[i]) && strcasestr(files.entries[i].path, wanted))
            add_file(completion, "", files.entries[i].path, false, false);
    }
}

static const char *last_word(const char *typed)
{
    const char *word = typed + strlen(typed);
    while (word > typed &&
           (!strchr(" \t\n!<>=(", word[-1]) || (word - 1 > typed && word[-2] == '\\')))
        word--;
    return word;
}

bool completion_offers_itself(const char *typed)
{
    return slash_is_command(typed) || (typed[0] != '!' && last_word(typed)[0] == '@');
}

void completion_find(struct completion *completion, const struct shell *shell, const char *typed)
{
    const struct host *host = &shell->config->host;
    const char *word = last_word(typed);
    bool attaches = typed[0] != '!' && word[0] == '@';
    word += attaches;
    bool is_command = slash_is_command(typed) && !attaches;
    completion->replaced = strlen(is_command ? typed : word);
    if (is_command)
        slash_complete(shell, typed, &completion->choices, &completion->helps);
    else
        find_files(completion, host, word, typed[0] == '!');
    completion->searched = attaches && !completion->choices.count &&
                           strlen(word) >= SHORTEST_SEARCH && !strchr("/~", *word);
    if (completion->searched)
        search_project(completion, host, word);
}

char *completion_whole(const char *choice)
{
    return xformat("%s%s", choice, text_ends_with(choice, "/") ? "" : " ");
}

char *completion_common(const struct completion *completion)
{
    const struct strings *choices = &completion->choices;
    if (!choices->count || (completion->searched && choices->count > 1))
        return xstrdup("");
    const char *first = choices->items[0];
    if (choices->count == 1)
        return completion_whole(first);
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
    strings_release(&completion->helps);
}
