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

/* Owns its text. */
struct hook {
    enum hook_event event;
    enum hook_form form;
    /* NULL matches everything. */
    char *matcher;
    char *command;
    /* Nested only: a rule that the call must match, or NULL; and the time limit. */
    char *condition;
    double timeout;
    bool from_project;
};

struct hooks {
    struct hook *items;
    size_t count;
};

/* Adds a `hooks` object. */
bool hooks_read(struct hooks *hooks, json_t *events, struct strings *warnings, struct error *error);
/* For a nested hook: whether its matcher takes `name`. */
bool hook_matches_name(const struct hook *hook, const char *name);
void hooks_release(struct hooks *hooks);

#endif
