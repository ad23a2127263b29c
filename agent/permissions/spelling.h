/*
 * Shell words as a row of symbols that no longer depends on how they were quoted, but still tells
 * text from what bash would expand. It knows only the small grammar that an allow rule vouches for.
 */
#ifndef AGENT_PERMISSIONS_SPELLING_H
#define AGENT_PERMISSIONS_SPELLING_H

#include "base/shell_lexer.h"

/* In the words of a rule, this byte stands before each wildcard. UTF-8 text never has it. */
#define WILDCARD_MARK '\xff'
#define WILDCARD_STAR "\xff*"

enum symbol_kind {
    SYMBOL_CHARACTER,
    /* Every word starts with one of these. */
    SYMBOL_WORD_START,
    /* A variable, a tilde, a glob or a list in braces, whose value is not known. */
    SYMBOL_EXPANSION,
    SYMBOL_QUOTED_EXPANSION,
    /* The rest occur only in rules: a star, a star in quotes, and `?` or a set. */
    SYMBOL_ANYTHING,
    SYMBOL_ANY_TEXT,
    SYMBOL_ANY_CHARACTER,
};

struct symbol {
    enum symbol_kind kind;
    /* The text is borrowed from the word's source. */
    const char *text;
    size_t length;
};

struct spelling {
    struct symbol *symbols;
    size_t count;
};

/* Appends `count` words, which must outlive `spelling`. Returns false if one is outside the
 * grammar. */
bool spelling_add_words(struct spelling *spelling, const struct shell_word *words, size_t count);
/* Appends a symbol that has no text. */
void spelling_add(struct spelling *spelling, enum symbol_kind kind);
/* Appends the first character of the borrowed `at`, and returns what follows it. */
const char *spelling_add_character(struct spelling *spelling, const char *at);
bool spelling_has_wildcard(const struct spelling *rule);
/* Returns true when the symbols of `rule` match all of `words`, whatever those expand to. */
bool spelling_matches(const struct spelling *rule, const struct spelling *words);
/* Returns true when `rule` might match `words` once bash has expanded them. */
bool spelling_may_match(const struct spelling *rule, const struct spelling *words);
/* Returns true when bash passes the word on as its `text` has it. */
bool spelling_is_literal(const struct shell_word *word);
void spelling_release(struct spelling *spelling);

#endif
