/* Conveniences over jansson. */
#ifndef BASE_JSON_H
#define BASE_JSON_H

#include <jansson.h>
#include <stdbool.h>

#include "base/error.h"
#include "base/strings.h"

#define AUTO_JSON __attribute__((cleanup(json_release)))

void json_release(json_t **value);
/* Returns a new string, in which bytes that are not UTF-8 become U+FFFD. NULL gives "". */
json_t *json_text(const char *text);
void json_set_text(json_t *object, const char *key, const char *text);
/* Returns the string under `key`, borrowed, or NULL if there is none. */
const char *json_get_text(const json_t *object, const char *key);
/* Returns the integer under `key`, or 0 if there is none. */
json_int_t json_get_integer(const json_t *object, const char *key);
/* Returns the object or list under `key`, borrowed. An empty one replaces any other type. */
json_t *json_ensure(json_t *object, const char *key, json_type type);
/* These two take any value that is no list, NULL too, for an empty one. */
bool json_list_has(const json_t *list, const json_t *item);
/* Removes every string that equals `text`. Returns whether there was one. */
bool json_list_remove_text(json_t *list, const char *text);
/*
 * Parses what another program wrote, leniently: bytes and escapes that are not Unicode become
 * U+FFFD, and huge integers become reals. Returns a value that the caller owns, or NULL.
 */
json_t *json_parse_foreign(const char *bytes, size_t length);
/* Returns a string's text, or any other value as JSON on one line. The caller frees it. */
char *json_as_text(const json_t *value);
/* Returns the value as JSON on one line. The caller frees it. */
char *json_to_line(const json_t *value);
/* Names the value's type for a message: "a string", "a list" and so on. */
const char *json_kind(const json_t *value);
/* Returns a new list of the strings, which the caller owns. */
json_t *json_from_strings(const struct strings *list);
/*
 * Loads a file of dgc's own if its "version" is `version`, else NULL. The caller owns the result.
 */
json_t *json_load_versioned(const char *file, int version, struct error *error);
/* Loads as `json_load_versioned` does, but takes any version from 1 to `newest`. */
json_t *json_load_up_to(const char *file, int newest, struct error *error);
/* Replaces the file atomically with one that only its owner may read. */
bool json_save_private(const json_t *value, const char *file, struct error *error);

#endif
