/* One skill or custom command, as its file has it. A command is a skill without a folder. */
#ifndef AGENT_PROMPT_SKILL_H
#define AGENT_PROMPT_SKILL_H

#include "agent/prompt/setup_file.h"

/* A skill starts zeroed, and owns its members. */
struct skill {
    struct setup_file file;
    bool is_command;
    /* It was found in one of the project's own folders, so the project's trust covers it. */
    bool is_projects;
    char *name;
    /* The name that its path gives. */
    char *default_name;
    /* These two are single lines, and may be empty. */
    char *description;
    char *argument_hint;
    bool is_for_model;
    bool is_for_user;
    struct strings argument_names;
    /* The rules of allowed-tools and disallowed-tools. */
    struct strings allowed;
    struct strings disallowed;
    /* The members of its front matter that have no effect in dgc. */
    struct strings unused;
    /* The body points into the file's text. */
    const char *body;
};

/* Reads the rest of a skill that has its found `file`, its two flags and its `default_name`. A
 * file that cannot be used gets a notice. */
bool skill_read(struct skill *skill, const struct context *context);
/* Reads into the zeroed `skill` what the file of `known` holds now. */
bool skill_read_again(struct skill *skill, const struct skill *known,
                      const struct context *context);
/* Returns whether the skill may run commands and allow tools. Call it right after reading. */
bool skill_is_trusted(const struct skill *skill, const struct context *context,
                      struct error *error);
void skill_release(struct skill *skill);

#endif
