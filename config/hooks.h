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
    /* The script, or for a hook with `argv` the same words as a shell would read them. */
    char *command;
    bool from_project;

    /* Only nested hooks have the rest. Unless `argv` is empty, it runs without a shell. */
    struct strings argv;
    /* A rule that the call must match, or NULL. */
    char *condition;
    double timeout;
    bool blocks_on_failure;
    /* Why a hook that blocks on failure cannot run, or NULL. It then fails wherever it applies. */
    char *fault;
    bool is_async;
};

struct hooks {
    struct hook *items;
    size_t count;
};

/* Adds the hooks in `events`, the value of a `hooks` setting. What is malformed is an error. What
 * dgc cannot do is a warning, and the other hooks are added. A hook that blocks on failure is added
 * in either case, with a `fault`. */
bool hooks_read(struct hooks *hooks, json_t *events, struct strings *warnings, struct error *error);
/* Returns whether a nested hook's matcher is a list of names, which it then adds to `names`, rather
 * than an expression. */
bool hook_split_matcher(const char *matcher, struct strings *names);
void hooks_release(struct hooks *hooks);

#endif
