#include "agent/permissions/spelling.h"

#include <ctype.h>
#include <string.h>

#include "base/file.h"
#include "base/glob.h"
#include "base/shell_words.h"
#include "base/text.h"
#include "base/unicode.h"

/* Linux passes no longer argument, and the time to read a word can grow faster than its length. */
#define MAX_WORD (128 * KIB)

/* Appends the symbol that has the first `length` bytes of `text`, and returns what follows. */
static const char *add_symbol(struct spelling *spelling, enum symbol_kind kind, const char *text,
                              size_t length)
{
    spelling->symbols = array_grow(spelling->symbols, spelling->count, sizeof(struct symbol));
    spelling->symbols[spelling->count++] = (struct symbol){kind, text, length};
    return text + length;
}

void spelling_add(struct spelling *spelling, enum symbol_kind kind)
{
    add_symbol(spelling, kind, "", 0);
}

const char *spelling_add_character(struct spelling *spelling, const char *at)
{
    uint32_t code = 0;
    size_t length = utf8_decode(at, strnlen(at, 4), &code);
    return add_symbol(spelling, SYMBOL_CHARACTER, at, length ? length : 1);
}

static const char *add_wildcard(struct spelling *spelling, const char *at, bool quoted)
{
    if (*at == '*')
        return add_symbol(spelling, quoted ? SYMBOL_ANY_TEXT : SYMBOL_ANYTHING, at, 1);
    const char *close = *at == '[' ? strchr(at, ']') : at;
    return *at && close ? add_symbol(spelling, SYMBOL_ANY_CHARACTER, at, (size_t)(close - at) + 1)
                        : NULL;
}

/*
 * Reads what starts with a dollar, or returns NULL. The grammar has the parameters that hold a
 * number, and variables by name. It lacks `$_` and bash's own, which repeat parts of the line.
 */
static const char *add_variable(struct spelling *spelling, const char *at, bool quoted)
{
    enum symbol_kind kind = quoted ? SYMBOL_QUOTED_EXPANSION : SYMBOL_EXPANSION;
    bool has_braces = at[1] == '{';
    const char *name = at + 1 + has_braces;
    size_t length = strspn(name, SHELL_NAME_CHARACTERS);
    if (at[1] && strchr("?$!#", at[1]))
        return add_symbol(spelling, kind, at, 2);
    if (!at[1] || (quoted && !length && !strchr("{([@*-", at[1])))
        return spelling_add_character(spelling, at);
    if (!length || !isalpha((unsigned char)*name) || text_after(name, "BASH") ||
        (has_braces && name[length] != '}'))
        return NULL;
    return add_symbol(spelling, kind, at, (size_t)(name - at) + length + has_braces);
}

/* Reads from after an opening `quote` to after the closing one, which a rule may leave out. */
static const char *add_quoted(struct spelling *spelling, const char *at, char quote)
{
    while (at && *at && *at != quote) {
        if (*at == WILDCARD_MARK)
            at = add_wildcard(spelling, at + 1, true);
        else if (quote == '\'')
            at = spelling_add_character(spelling, at);
        else if (text_after(at, "\\\n"))
            at += 2;
        else if (*at == '$')
            at = add_variable(spelling, at, true);
        else if (*at == '`')
            at = NULL;
        else
            at = spelling_add_character(spelling,
                                        at + (*at == '\\' && at[1] && strchr("$`\"\\", at[1])));
    }
    return at && *at ? at + 1 : at;
}

/*
 * Bash expands braces first, and then reads the result as if it had been typed. So `{$,}_` is `$_`,
 * and `{Z..a}` yields a backslash that undoes the next quote. `open` is the word's first brace.
 */
static bool braces_are_plain(const char *word, const char *open)
{
    const char *close = strrchr(open, '}');
    for (const char *at = open; (at = strstr(at, "..")) && at < close; at += 2) {
        unsigned char before = (unsigned char)at[-1];
        unsigned char after = (unsigned char)at[2];
        bool is_range = at - open >= 2 && at[-2] == '{' && isalpha(before);
        if (is_range && !(islower(before) && islower(after)))
            return false;
    }
    return !strpbrk(word, "$`");
}

/* Returns the length of the unquoted expansion other than a variable at `at`, or 0. */
static size_t expansion_length(const char *word, const char *at)
{
    if (*at == '~')
        return at == word || strchr("=:", at[-1]) ? 1 + strspn(at + 1, SHELL_NAME_CHARACTERS "+-.")
                                                  : 0;
    if (*at == '*' || *at == '?')
        return 1;
    const char *close = *at == '[' || *at == '{' ? strrchr(at, *at == '[' ? ']' : '}') : NULL;
    return close && close > at + 1 ? (size_t)(close - at) + 1 : 0;
}

/* A set or a list is one symbol, so nothing in it may change how the rest is read. */
static bool is_plain_expansion(const char *word, const char *at, size_t length)
{
    const char *brace = memchr(at, '{', length);
    return strcspn(at, "$`'\"\\") >= length &&
           (!brace || !strchr(brace, '}') || braces_are_plain(word, brace));
}

static const char *add_next(struct spelling *spelling, const char *word, const char *at)
{
    if (*at == WILDCARD_MARK)
        return add_wildcard(spelling, at + 1, false);
    if (*at == '\'' || *at == '"')
        return add_quoted(spelling, at + 1, *at);
    if (*at == '\\' && at[1])
        return at[1] == '\n' ? at + 2 : spelling_add_character(spelling, at + 1);
    if (*at == '$')
        return add_variable(spelling, at, false);
    if (*at == '`')
        return NULL;
    size_t length = expansion_length(word, at);
    if (!length)
        return spelling_add_character(spelling, at);
    return is_plain_expansion(word, at, length) ? add_symbol(spelling, SYMBOL_EXPANSION, at, length)
                                                : NULL;
}

bool spelling_add_words(struct spelling *spelling, const struct shell_word *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        spelling_add(spelling, SYMBOL_WORD_START);
        if (strlen(words[i].source) > MAX_WORD)
            return false;
        for (const char *at = words[i].source; *at;) {
            at = add_next(spelling, words[i].source, at);
            if (!at)
                return false;
        }
    }
    return true;
}

/* Returns how many symbols come before the first expansion. */
static size_t count_known(const struct spelling *words)
{
    size_t known = 0;
    while (known < words->count && words->symbols[known].kind <= SYMBOL_WORD_START)
        known++;
    return known;
}

bool spelling_is_literal(const struct shell_word *word)
{
    AUTO(spelling) spelling = {0};
    return spelling_add_words(&spelling, word, 1) && count_known(&spelling) == spelling.count;
}

bool spelling_has_wildcard(const struct spelling *rule)
{
    for (size_t i = 0; i < rule->count; i++) {
        if (rule->symbols[i].kind >= SYMBOL_ANYTHING)
            return true;
    }
    return false;
}

static bool is_star(const struct symbol *symbol)
{
    return symbol->kind == SYMBOL_ANYTHING || symbol->kind == SYMBOL_ANY_TEXT;
}

static bool takes(const struct symbol *wanted, const struct symbol *found)
{
    bool same_text =
        wanted->length == found->length && memcmp(wanted->text, found->text, found->length) == 0;
    if (wanted->kind == SYMBOL_ANYTHING)
        return true;
    if (wanted->kind == SYMBOL_ANY_TEXT)
        return found->kind == SYMBOL_CHARACTER || found->kind == SYMBOL_QUOTED_EXPANSION;
    if (wanted->kind != SYMBOL_ANY_CHARACTER)
        return wanted->kind == found->kind && same_text;
    AUTO_FREE char *pattern = xstrndup(wanted->text, wanted->length);
    AUTO_FREE char *character = xstrndup(found->text, found->length);
    return found->kind == SYMBOL_CHARACTER ? glob_match_text(pattern, character) : same_text;
}

/* The places in a rule that the symbols so far can lead to. All lie from `first` to `last`. */
struct progress {
    bool *reached;
    size_t first;
    size_t last;
};

static void progress_release(struct progress *progress)
{
    free_pointer(&progress->reached);
}

/* A star may take nothing, so the place after one that is reached is reached too. */
static void pass_stars(struct progress *progress, const struct spelling *rule)
{
    for (size_t i = progress->first; i <= progress->last && i < rule->count; i++) {
        if (progress->reached[i] && is_star(&rule->symbols[i])) {
            progress->reached[i + 1] = true;
            progress->last += i == progress->last;
        }
    }
}

/* Follows `rule` through `count` symbols. Returns false when no way through it is left. */
static bool follow(struct progress *progress, const struct spelling *rule,
                   const struct symbol *symbols, size_t count)
{
    bool *reached = progress->reached = xcalloc(rule->count + 1, sizeof(bool));
    reached[0] = true;
    pass_stars(progress, rule);
    for (size_t at = 0; at < count; at++) {
        for (size_t i = progress->last + 1; i-- > progress->first;) {
            bool goes_on = reached[i] && i < rule->count && takes(&rule->symbols[i], &symbols[at]);
            reached[i] = false;
            if (goes_on)
                reached[is_star(&rule->symbols[i]) ? i : i + 1] = true;
        }
        progress->last += progress->last < rule->count && reached[progress->last + 1];
        while (progress->first <= progress->last && !reached[progress->first])
            progress->first++;
        if (progress->first > progress->last)
            return false;
        pass_stars(progress, rule);
    }
    return true;
}

bool spelling_matches(const struct spelling *rule, const struct spelling *words)
{
    AUTO(progress) progress = {0};
    return follow(&progress, rule, words->symbols, words->count) && progress.reached[rule->count];
}

bool spelling_may_match(const struct spelling *rule, const struct spelling *words)
{
    AUTO(progress) progress = {0};
    size_t known = count_known(words);
    /* A word that expands to nothing takes its start with it. */
    bool may_vanish = known < words->count && words->symbols[known - 1].kind == SYMBOL_WORD_START;
    return follow(&progress, rule, words->symbols, known - may_vanish) &&
           (known < words->count || progress.reached[rule->count]);
}

void spelling_release(struct spelling *spelling)
{
    free_pointer(&spelling->symbols);
    spelling->count = 0;
}
