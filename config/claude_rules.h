/* Claude Code's permission rules, rewritten where dgc would read them otherwise. */
#ifndef CONFIG_CLAUDE_RULES_H
#define CONFIG_CLAUDE_RULES_H

#include "config/rules.h"

/*
 * Appends to `list` the rules that mean in dgc what `text` does in Claude Code. Returns NULL, or a
 * static reason why there are none. `is_personal` says that it comes from ~/.claude/.
 */
const char *claude_rule_translate(json_t *list, const char *text, enum verdict verdict,
                                  bool is_personal);

#endif
