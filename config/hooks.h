/* Hooks as they are configured, in DGC's flat form and in Claude Code's nested one. */
#ifndef CONFIG_HOOKS_H
#define CONFIG_HOOKS_H

#include "base/error.h"
#include "base/json.h"
#include "base/strings.h"

enum hook_event {
    HOOK_SESSION_START,
    HOOK_USER_PROMPT_SUBMIT,
    HOOK_PRE_TOOL_USE,
    HOOK_POST_TOOL_USE,
    HOOK_PRE_COMPACT,
    HOOK_STOP,
    HOOK_EVENT_COUNT,
};

const char *hook_event_name(enum hook_event event);

/* The form decides what the hook is sent and what its answer means. */
enum hook_form {
    HOOK_FLAT,
    HOOK_NESTED,
};

/* A hook owns its text. */
struct hook {
    enum hook_event event;
    enum hook_form form;
    /* A NULL matcher matches everything. */
    char *matcher;
    char *command;
    /* Only nested hooks have these: a rule that the call must match (or NULL), and a timeout. */
    char *condition;
    double timeout;
    bool from_project;
};

struct hooks {
    struct hook *items;
    size_t count;
};

/* Adds the hooks in `events`, the value of a `hooks` setting. */
bool hooks_read(struct hooks *hooks, json_t *events, struct strings *warnings, struct error *error);
/* Returns whether the matcher of a nested hook matches `name`. */
bool hook_matches_name(const struct hook *hook, const char *name);
void hooks_release(struct hooks *hooks);

#endif
