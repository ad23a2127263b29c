/* Permission modes, and permission rules as they are written: `Tool` or `Tool(pattern)`. */
#ifndef CONFIG_RULES_H
#define CONFIG_RULES_H

#include "base/error.h"
#include "base/json.h"
#include "base/strings.h"
#include "sandbox/policy.h"

/* The modes are ordered from tightest to loosest. */
enum permission_mode {
    MODE_PLAN,
    MODE_DEFAULT,
    MODE_ACCEPT_EDITS,
    /* Edits run, and so do commands while the sandbox is a real boundary. */
    MODE_CONFINED,
    MODE_AUTO,
    MODE_COUNT,
};

const char *permission_mode_name(enum permission_mode mode);
/* Returns a static clause on what dgc does in the mode. */
const char *permission_mode_meaning(enum permission_mode mode);
bool permission_mode_parse(const char *text, enum permission_mode *mode);

enum verdict {
    VERDICT_ALLOW,
    VERDICT_ASK,
    VERDICT_DENY,
    VERDICT_COUNT,
};

const char *verdict_name(enum verdict verdict);

/* A rule owns its text. */
struct rule {
    char *tool;
    /* A NULL pattern covers every use of the tool. */
    char *pattern;
};

/* Parses `text` into the zeroed `rule`. */
bool rule_parse(struct rule *rule, const char *text, struct error *error);
void rule_release(struct rule *rule);

/* Returns whether a rule's `name` means `tool`: in any case, with `*`, or `read_file` for Read. */
bool rules_name_tool(const char *name, const char *tool);
/* Returns whether `name` means a tool of dgc, of the original DGC or of Claude Code. */
bool rules_know_tool(const char *name);
/* Returns the host of a pattern `domain:HOST` in lower case, or NULL. The caller frees it. */
char *rules_domain(const char *pattern);

/* The text of each valid rule, in a list for each verdict. */
struct rules {
    struct strings lists[VERDICT_COUNT];
};

/* Adds a `permissions` object. A bad rule that would restrict is an error, not a warning. */
bool rules_read(struct rules *rules, json_t *permissions, struct strings *warnings,
                struct error *error);
/* Replaces the policy's patterns for pushes with those of the GitPush rules. */
void rules_update_policy(const struct rules *rules, struct policy *policy);
void rules_release(struct rules *rules);

#endif
