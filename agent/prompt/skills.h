/* The skills and custom commands of the project and of the user, each under a name of its own. */
#ifndef AGENT_PROMPT_SKILLS_H
#define AGENT_PROMPT_SKILLS_H

#include "agent/history/conversation.h"
#include "agent/model/client.h"
#include "agent/prompt/skill.h"

/* The owner zeroes it, and sets the first three members, which are borrowed. */
struct skills {
    const struct context *context;
    struct conversation *conversation;
    const struct client *client;
    /* The names that a view keeps for its own commands, without the slash. */
    struct strings reserved;
    struct skill *items;
    size_t count;
    bool is_current;
};

/* Searches the folders, unless `is_current`. What cannot be used is named to the user once. */
void skills_update(struct skills *skills);
/* Returns the skill of that name, borrowed until the next update, or NULL. A name that only its
 * folder or its file has serves too, if no other skill has it. */
const struct skill *skills_find(struct skills *skills, const char *name);
/* Finds the skill of a line such as "/name words". Unless `arguments` is NULL, it gets the words,
 * which the caller frees. */
const struct skill *skills_find_line(struct skills *skills, const char *line, char **arguments);
/* Names the skills and commands of a folder below the project's root, since none of them is used.
 */
void skills_name_nested(const struct context *context, const char *relative);
void skills_release(struct skills *skills);

#endif
