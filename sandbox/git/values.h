/*
 * One config file as a table: a JSON object with the list of values of each key. In a table of
 * *changes*, an empty list stands for a key that is removed. The text in a table is raw bytes, so
 * a table cannot be saved as JSON. The caller owns each table that is returned.
 */
#ifndef SANDBOX_GIT_VALUES_H
#define SANDBOX_GIT_VALUES_H

#include "base/json.h"
#include "sandbox/git/config.h"

json_t *git_values_of(const struct git_config *config);
/* Follows no include. */
json_t *git_values_parse(const struct buffer *text);
/* Returns the changes that turn `before` into `after`. */
json_t *git_values_compare(json_t *before, json_t *after);
/* Returns the last value of `key`, which is the one that git takes, borrowed, or NULL. */
const char *git_values_last(const json_t *values, const char *key);
/* Makes the changes in the `text` of a config file, and keeps its order and its comments. */
bool git_values_apply(json_t *changes, struct buffer *text, struct error *error);

#endif
