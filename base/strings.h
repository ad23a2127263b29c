/* A list that owns its strings. */
#ifndef BASE_STRINGS_H
#define BASE_STRINGS_H

#include <stdbool.h>

#include "base/memory.h"

struct strings {
    char **items;
    size_t count;
};

/* Takes ownership of `text`. The other adders copy. */
void strings_push(struct strings *list, char *text);
void strings_add(struct strings *list, const char *text);
void strings_add_once(struct strings *list, const char *text);
/* Adds each argument up to the closing NULL. */
void strings_add_each(struct strings *list, ...) __attribute__((sentinel));
void strings_extend(struct strings *list, const struct strings *more);
void strings_format(struct strings *list, const char *format, ...) PRINTF_LIKE(2);
/* Adds the non-empty pieces of `text` between any of the characters in `separators`. */
void strings_split(struct strings *list, const char *text, const char *separators);

/* Adds each piece of `bytes` that a NUL ends. */
void strings_split_at_nul(struct strings *list, const char *bytes, size_t length);
void strings_remove(struct strings *list, size_t index);
/* Removes every item equal to `text`, which must not be an item. Returns whether there was one. */
bool strings_remove_equal(struct strings *list, const char *text);
void strings_sort(struct strings *list);
/* Sorts the list, and keeps one of each run of equal items. */
void strings_sort_unique(struct strings *list);
bool strings_contain(const struct strings *list, const char *text);
/* Returns whether both have the same items in the same order. */
bool strings_equal(const struct strings *left, const struct strings *right);
/* Returns whether every item of `part` is in `list`. */
bool strings_include(const struct strings *list, const struct strings *part);

/* Returns the items and a closing NULL, as exec wants them, borrowed until the next change. */
char *const *strings_vector(const struct strings *list);
/* The caller frees the result. */
char *strings_join(const struct strings *list, const char *separator);
/* Joins the first `limit` with commas, and says how many more there are. The caller frees it. */
char *strings_summary(const struct strings *list, size_t limit);
void strings_release(struct strings *list);

#endif
