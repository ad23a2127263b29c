/*
 * The scan keeps each word as a pattern, in the form of `struct shell_token`, so that it can tell
 * what was quoted from what bash would expand. The caller frees every `char *` result.
 */
#ifndef SANDBOX_BACKENDS_GATE_WORDS_H
#define SANDBOX_BACKENDS_GATE_WORDS_H

#include "base/strings.h"

char *word_from_text(const char *text);
/* With its expansions and wildcards as they were written. */
char *word_text(const char *word);
/* The same, cut short for a message. */
char *word_excerpt(const char *word);

/* Returns the first of `characters` in `word` that is not quoted, or NULL. */
const char *word_find_unquoted(const char *word, const char *characters);
/* It holds a variable or a substitution. */
bool word_is_unseen(const char *word);
bool word_has_wildcard(const char *word);
bool word_is_assignment(const char *word);
/* `list` has blanks between its names, and may be NULL. */
bool word_listed(const char *word, const char *list);
char *word_replace(const char *word, const char *part, const char *replacement);

/* The words from number `first` on. It borrows them, and is not to be released. */
struct strings words_from(const struct strings *words, size_t first);

#endif
