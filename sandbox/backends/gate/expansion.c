#include "sandbox/backends/gate/expansion.h"

#include <string.h>

#include "base/shell_lexer.h"
#include "base/shell_words.h"
#include "base/text.h"
#include "sandbox/backends/gate/words.h"

#define DIGITS "0123456789"

enum {
    MAX_BRACE_STEPS = 2048
};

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
    for (const char *at = start; (at = word_find_unquoted(at, "{,}")); at++) {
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

/* Pushes the expansions of the word's first braces, last first. Returns false if it has none. */
static bool split_braces(struct gate_scan *scan, const char *word, struct strings *pending)
{
    for (const char *open = word;
         (open = word_find_unquoted(open, "{")) && gate_spend_on_text(scan, open); open++) {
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

/* Bash also expands `~` in any word that looks like an assignment, such as dd's `of=~/x`. */
static char *expand_tilde(const struct gate_scan *scan, const char *word)
{
    const char *tilde = shell_is_assignment(word) ? strchr(word, '=') + 1 : word;
    if (*tilde != '~')
        return xstrdup(word);
    AUTO_FREE char *home = !tilde[1] || tilde[1] == '/' ? gate_variable(scan, "HOME") : NULL;
    return xformat("%.*s%s%s", (int)(tilde - word), word, home ? home : "$~", tilde + 1);
}

void gate_expand(struct gate_scan *scan, const char *word, struct strings *words)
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
