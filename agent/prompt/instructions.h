/*
 * The instruction files, in the order in which the model gets them. They are gathered anew for each
 * request: first those that always hold, and then what each file that the model met adds to them.
 */
#ifndef AGENT_PROMPT_INSTRUCTIONS_H
#define AGENT_PROMPT_INSTRUCTIONS_H

#include "agent/prompt/path_rule.h"

/* What has been gathered. It starts zeroed but for the borrowed `context`, and owns the rest. */
struct instructions {
    const struct context *context;
    /* Each file that was given, for people, and the sightings of those files. */
    struct strings names;
    json_t *sightings;
    size_t size;
    /* The real paths of the files that were tried, and the folders that were looked into. */
    struct strings tried;
    struct strings folders;
    /* Each given text's digest and folder, since CLAUDE.md is often a copy of AGENTS.md. */
    struct strings copies;
    /* The rules that wait for a matching path. */
    struct path_rule *rules;
    size_t rule_count;
};

/* Appends the user's own files, and those of each folder from the project's root to the working
 * directory. A review gets none. */
void instructions_add_start(struct instructions *instructions, struct buffer *out);
/* Appends what the file at the real `path` adds: the files of its folders, and matching rules. */
void instructions_add_for(struct instructions *instructions, const char *path, struct buffer *out);
void instructions_release(struct instructions *instructions);

#endif
