/* The YAML between two `---` lines at the top of a skill, a command or a rule. */
#ifndef AGENT_PROMPT_FRONT_MATTER_H
#define AGENT_PROMPT_FRONT_MATTER_H

#include "base/json.h"

struct front_matter {
    /* An object, which is empty for a text without front matter. Each scalar in it is a string,
     * `true` and `12` too. A member without a value is left out. */
    json_t *members;
    /* What follows the front matter and any empty lines. It points into the text. */
    const char *body;
};

/*
 * Splits `text`, which is UTF-8 without a byte-order mark. A value that YAML refuses, as in
 * `description: Use when: x`, is taken as text. The error completes "FILE is not used: ".
 */
bool front_matter_parse(struct front_matter *front, const char *text, struct error *error);
/*
 * Adds the items of the member `key`: those of a list, or the pieces of a string between any of
 * `separators` that stand outside brackets and quotes. Fails on a map, or a list that holds one.
 */
bool front_matter_list(const struct front_matter *front, const char *key, const char *separators,
                       struct strings *items, struct error *error);
void front_matter_release(struct front_matter *front);

#endif
