#include "sandbox/backends/gate/words.h"

#include <string.h>

#include "base/buffer.h"
#include "base/shell_lexer.h"
#include "base/shell_words.h"
#include "base/text.h"

#define DIGITS "0123456789"

enum {
    EXCERPT_LENGTH = 80,
    MAX_BRACE_STEPS = 2048,
};

char *word_from_text(const char *text)
{
    struct buffer word = {0};
    for (; *text; text++) {
        if (strchr(SHELL_SPECIAL, *text))
            buffer_add_char(&word, '\\');
        buffer_add_char(&word, *text);
    }
    return buffer_take(&word);
}

char *word_text(const char *word)
{
    struct buffer text = {0};
    for (; *word; word++) {
        if (word[0] == '\\' && word[1])
            word++;
        buffer_add_char(&text, *word);
    }
    return buffer_take(&text);
}

char *word_excerpt(const char *word)
{
    AUTO_FREE char *text = word_text(word);
    return text_first_line(text, EXCERPT_LENGTH);
}

/* The first of `characters` that is not quoted, or NULL. */
static const char *find_live(const char *word, const char *characters)
{
    for (; *word; word++) {
        if (word[0] == '\\' && word[1])
            word++;
        else if (strchr(characters, *word))
            return word;
    }
    return NULL;
}

bool word_is_unseen(const char *word)
{
    return find_live(word, "$`") != NULL;
}

bool word_has_wildcard(const char *word)
{
    const char *bracket = find_live(word, "[");
    return find_live(word, "*?") || (bracket && find_live(bracket, "]"));
}

bool word_is_assignment(const char *word)
{
    const char *rest = word + strspn(word, SHELL_NAME_CHARACTERS);
    if (rest == word)
        return false;
    if (*rest == '[' && strchr(rest, ']'))
        rest = strchr(rest, ']') + 1;
    return *rest == '=' || text_after(rest, "+=");
}

bool word_listed(const char *word, const char *list)
{
    while (list && *list) {
        size_t length = strcspn(list, " ");
        if (strncmp(word, list, length) == 0 && !word[length])
            return true;
        list += length + strspn(list + length, " ");
    }
    return false;
}

char *word_replace(const char *word, const char *part, const char *replacement)
{
    struct buffer result = {0};
    for (const char *found = NULL; *part && (found = strstr(word, part));
         word = found + strlen(part)) {
        buffer_add(&result, word, (size_t)(found - word));
        buffer_add_text(&result, replacement);
    }
    buffer_add_text(&result, word);
    return buffer_take(&result);
}

/* A range becomes a wildcard that covers it, which costs the same at any length. */
static void add_range(const char *range, struct strings *choices)
{
    if (strstr(range, "..") && !range[strspn(range, DIGITS "-.")] && *range != '.')
        strings_add(choices, "[0-9-]*");
    else if (*range && text_after(range + 1, "..") && range[3] &&
             strchr(SHELL_NAME_CHARACTERS, *range))
        strings_add(choices, "?");
}

/* Returns what follows the braces that start at `open`, or NULL if they give no choices. */
static const char *read_choices(const char *open, struct strings *choices)
{
    const char *start = open + 1;
    size_t depth = 0;
    for (const char *at = start; (at = find_live(at, "{,}")); at++) {
        if (*at == '{') {
            depth++;
        } else if (depth) {
            depth -= *at == '}';
        } else {
            AUTO_FREE char *choice = xstrndup(start, (size_t)(at - start));
            if (*at == '}' && !choices->count)
                add_range(choice, choices);
            else
                strings_add(choices, choice);
            if (*at == '}')
                return choices->count ? at + 1 : NULL;
            start = at + 1;
        }
    }
    return NULL;
}

/* Pushes the results of its first braces, last first. False if it has none. */
static bool split_braces(struct gate_scan *scan, const char *word, struct strings *pending)
{
    for (const char *open = word; (open = find_live(open, "{")) && gate_spend_on_text(scan, open);
         open++) {
        AUTO(strings) choices = {0};
        const char *rest = read_choices(open, &choices);
        if (!rest)
            continue;
        for (size_t i = choices.count; i-- > 0 && gate_spend_on_text(scan, word);)
            strings_format(pending, "%.*s%s%s", (int)(open - word), word, choices.items[i], rest);
        return true;
    }
    return false;
}

/* Bash also expands it in any word that looks like an assignment, such as dd's `of=~/x`. */
static char *expand_tilde(const struct gate_scan *scan, const char *word)
{
    const char *tilde = word_is_assignment(word) ? strchr(word, '=') + 1 : word;
    if (*tilde != '~')
        return xstrdup(word);
    AUTO_FREE char *home = !tilde[1] || tilde[1] == '/' ? gate_variable(scan, "HOME") : NULL;
    return xformat("%.*s%s%s", (int)(tilde - word), word, home ? home : "$~", tilde + 1);
}

void word_expand(struct gate_scan *scan, const char *word, struct strings *words)
{
    AUTO(strings) pending = {0};
    strings_add(&pending, word);
    for (size_t steps = 0; pending.count; steps++) {
        if (steps == MAX_BRACE_STEPS) {
            strings_add(words, "${too many choices}");
            return;
        }
        AUTO_FREE char *next = xstrdup(pending.items[pending.count - 1]);
        strings_remove(&pending, pending.count - 1);
        /* An empty choice gives no word. */
        if (!split_braces(scan, next, &pending) && (*next || !steps))
            strings_push(words, expand_tilde(scan, next));
    }
}

struct strings words_from(const struct strings *words, size_t first)
{
    if (first >= words->count)
        return (struct strings){0};
    return (struct strings){words->items + first, words->count - first};
}
