/* The list of skills, for the model and for a view. */
#ifndef AGENT_PROMPT_SKILL_LIST_H
#define AGENT_PROMPT_SKILL_LIST_H

#include "agent/prompt/skills.h"

/* Appends the system prompt's section, which keeps to a share of the model's context. */
void skill_list_write(struct buffer *out, const struct context *context);
/* Returns the list that `agent_list_skills` describes. The caller owns it. */
json_t *skill_list_describe(struct skills *skills);

#endif
