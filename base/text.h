/* Small questions about C strings. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>

/* Either text may be NULL, which equals only NULL. */
bool text_equal(const char *left, const char *right);
/* Compares without regard to the case of ASCII letters, in every locale. */
bool text_equal_folded(const char *left, const char *right);
bool text_is_empty(const char *text);
bool text_ends_with(const char *text, const char *suffix);
/* Returns what follows `prefix`, or NULL when `text` starts otherwise. */
const char *text_after(const char *text, const char *prefix);
/* Returns whether `text` is in `table`, which ends with NULL. */
bool text_in(const char *text, const char *const *table);

/* Returns whether one of `parts`, which ends with NULL, stands anywhere in `text`. */
bool text_holds_any(const char *text, const char *const *parts);
char text_lower(char character);
/* The caller frees the results of these two. */
char *text_lowered(const char *text);
char *text_trimmed(const char *text);
/* Returns `text` with each `part` replaced; an empty part matches nowhere. The caller frees it. */
char *text_replaced(const char *text, const char *part, const char *replacement);
/* Returns two lower-case hex digits for each byte. The caller frees them. */
char *text_hex(const void *bytes, size_t length);
/* Returns at most `limit` bytes of the first line, and "..." if there is more. */
char *text_first_line(const char *text, size_t limit);

/* Accepts on/off, true/false, yes/no and 1/0 in any letter case. */
bool text_to_switch(const char *text, bool *value);
/* Accepts a finite decimal number that fills the whole text. */
bool text_to_number(const char *text, double *value);
/* Returns the Levenshtein distance, for "did you mean". */
size_t text_distance(const char *left, const char *right);

#endif
