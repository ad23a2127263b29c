/* What the lexer knows of each language. */
#ifndef TUI_SCREEN_LANGUAGES_H
#define TUI_SCREEN_LANGUAGES_H

#include <stdbool.h>
#include <stddef.h>

enum region_trait {
    /* The region is a comment, and not a string. */
    REGION_COMMENT = 1 << 0,
    REGION_SPANS_LINES = 1 << 1,
    /* A backslash in the region is an ordinary character. */
    REGION_RAW = 1 << 2,
    /* The opening mark counts only where a word could start, so not in `$#` or `it's`. */
    REGION_STANDS_APART = 1 << 3,
    /* The region holds one character. Otherwise its mark starts a lifetime or a label. */
    REGION_CHARACTER = 1 << 4,
};

/* A string or a comment. */
struct region {
    const char *open;
    /* This is NULL if only the end of the line closes the region. */
    const char *close;
    unsigned traits;
};

/* The lists of words are separated by single spaces. */
struct language {
    /* What a fence may call the language, and how the names of its files end. */
    const char *names;
    const char *keywords;
    const char *constants;
    /* The first that matches is taken. The list ends with a zeroed region. */
    const struct region *regions;
    /* What belongs to a word, beside letters, digits and the underscore. */
    const char *word_characters;
    /* A word or a string before a colon is a key. */
    bool has_keys;
    /* A word after a dollar sign is a variable. */
    bool has_variables;
};

/* Returns the language that the first word of `name` names in any letter case, or NULL. */
const struct language *language_named(const char *name);
/* Returns the language that the file's name suggests, or NULL. */
const struct language *language_of_file(const char *path);
bool language_lists(const char *list, const char *word, size_t length);

#endif
