/* Claude Code's permission rules, rewritten where dgc would read them otherwise. */
#ifndef CONFIG_CLAUDE_RULES_H
#define CONFIG_CLAUDE_RULES_H

#include "config/rules.h"

/*
 * Appends to `list` the rules that mean in dgc what `text` does in Claude Code. Returns NULL, or a
 * static reason why there are none. `base` is the pattern of the folder that the file belongs
 * to: NULL for the top of the project, "./web" for a folder in it, or "~/.claude".
 */
const char *claude_rule_translate(json_t *list, const char *text, enum verdict verdict,
                                  const char *base);

/* Adds what Claude Code calls the tool that dgc's rules call `tool`, the usual name first. It may
 * add none where the two agree. */
void claude_add_tool_names(struct strings *names, const char *tool);

#endif
