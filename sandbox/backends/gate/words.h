/*
 * The scan keeps each word as a pattern, in the form of `struct shell_token`, so that it can tell
 * what was quoted from what bash would expand. The caller frees every `char *` result.
 */
#ifndef SANDBOX_BACKENDS_GATE_WORDS_H
#define SANDBOX_BACKENDS_GATE_WORDS_H

#include "base/strings.h"

char *word_from_text(const char *text);
/* Returns the word without its quoting. Expansions and wildcards stay as they were written. */
char *word_text(const char *word);
/* Returns the word's text, cut short for a message. */
char *word_excerpt(const char *word);

/* Returns the first of `characters` in `word` that is not quoted, or NULL. */
const char *word_find_unquoted(const char *word, const char *characters);
/* Returns true if the word holds a variable or a substitution, whose value the scan cannot see. */
bool word_is_unseen(const char *word);
bool word_has_wildcard(const char *word);
/* Returns true if `word` is in `list`, which has blanks between its names and may be NULL. */
bool word_listed(const char *word, const char *list);

/* Returns the words from index `first` on. The list is a view: do not release it. */
struct strings words_from(const struct strings *words, size_t first);

#endif
