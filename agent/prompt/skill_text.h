/* One use of a skill or a command, from its file and its arguments to the text for the model. */
#ifndef AGENT_PROMPT_SKILL_TEXT_H
#define AGENT_PROMPT_SKILL_TEXT_H

#include "agent/prompt/skill.h"
#include "agent/prompt/template.h"

/* It starts zeroed, and owns its members. */
struct skill_text {
    struct skill skill;
    /* The body with its placeholders filled. The caller runs the commands. */
    struct template filled;
    /* What follows the body: arguments that found no place, and the files that it names. */
    struct buffer ending;
};

/* Reads the file of `known` anew, fills it, and puts its rules in force for this turn. */
bool skill_text_prepare(struct skill_text *text, const struct skill *known, const char *arguments,
                        const struct context *context, struct error *error);
/* Returns the whole text, given the output of each command. The caller frees it. */
char *skill_text_join(const struct skill_text *text, const struct strings *outputs,
                      const struct context *context);
void skill_text_release(struct skill_text *text);

#endif
