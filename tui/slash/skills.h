/* Skills and custom commands, as slash commands. */
#ifndef TUI_SLASH_SKILLS_H
#define TUI_SLASH_SKILLS_H

#include "tui/shell/shell.h"

/* Returns the hint and the description of an item of `agent_list_skills`, as one short line that
 * is not yet safe for a terminal. The caller frees it. */
char *slash_describe_skill(const json_t *skill);
/* Appends what the project's skills and commands would run or allow once it is trusted. */
void slash_write_skill_powers(const struct shell *shell, struct buffer *out);

#endif
