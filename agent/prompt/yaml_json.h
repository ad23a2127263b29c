/* YAML as JSON values, within limits that suit a file from a stranger. */
#ifndef AGENT_PROMPT_YAML_JSON_H
#define AGENT_PROMPT_YAML_JSON_H

#include "base/json.h"

/*
 * Returns the first document, which the caller owns, or NULL. Scalars become strings, and an empty
 * one null. `is_too_big` tells that a limit was the cause, and not the syntax.
 */
json_t *yaml_json_parse(const char *text, bool *is_too_big, struct error *error);

#endif
