/* A file in .claude/rules, whose front matter may tie it to certain paths. */
#ifndef AGENT_PROMPT_PATH_RULE_H
#define AGENT_PROMPT_PATH_RULE_H

#include "agent/prompt/setup_file.h"

/* A rule owns its members. */
struct path_rule {
    /* Its text is what follows the front matter. */
    struct setup_file file;
    /* The folder that holds .claude, where the patterns start. */
    char *base;
    /* The patterns as they were written, and without braces. With none, the rule always holds. */
    struct strings written;
    struct strings patterns;
};

/* Reads `rule->file`, which was found. A rule whose paths cannot be read gets a notice, and always
 * holds. */
bool path_rule_read(const struct context *context, struct path_rule *rule);
bool path_rule_matches(const struct path_rule *rule, const char *path);
void path_rule_release(struct path_rule *rule);

#endif
