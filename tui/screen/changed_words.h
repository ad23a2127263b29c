/* Finds the words in which a changed line differs from the line that it replaces. */
#ifndef TUI_SCREEN_CHANGED_WORDS_H
#define TUI_SCREEN_CHANGED_WORDS_H

#include <stdbool.h>

/*
 * Returns for each byte of `after`, or else of `before`, whether its word is missing from the other
 * line. Returns NULL for lines that have too little in common. The caller frees the result.
 */
bool *changed_words(const char *before, const char *after, bool of_after);

#endif
