/* Conveniences over jansson. */
#ifndef BASE_JSON_H
#define BASE_JSON_H

#include <jansson.h>
#include <stdbool.h>

#include "base/error.h"
#include "base/strings.h"

#define AUTO_JSON __attribute__((cleanup(json_release)))

void json_release(json_t **value);
/* A new string from any bytes; what is not UTF-8 becomes U+FFFD. NULL gives "". */
json_t *json_text(const char *text);
void json_set_text(json_t *object, const char *key, const char *text);
/* Borrowed; NULL when `object` has no string under `key`. */
const char *json_get_text(const json_t *object, const char *key);
/* 0 when `object` has no integer under `key`. */
json_int_t json_get_integer(const json_t *object, const char *key);
/* The object or list under `key`, borrowed; an empty one replaces anything of another type. */
json_t *json_ensure(json_t *object, const char *key, json_type type);
/* What another program wrote. Bytes and escapes that are no Unicode become U+FFFD, and huge
 * integers reals. The caller owns it; or NULL. */
json_t *json_parse_foreign(const char *bytes, size_t length);
/* A string as it is, and any other value on one line. The caller frees it. */
char *json_as_text(const json_t *value);
/* On one line. The caller frees it. */
char *json_to_line(const json_t *value);
/* "a string", "a list" and so on, for messages. */
const char *json_kind(const json_t *value);
/* A new list of the strings, which the caller owns. */
json_t *json_from_strings(const struct strings *list);
/* A file that only dgc writes, whose "version" must be `version`. The caller owns it; or NULL. */
json_t *json_load_versioned(const char *file, int version, struct error *error);
/* Atomic, and for the owner alone. */
bool json_save_private(const json_t *value, const char *file, struct error *error);

#endif
