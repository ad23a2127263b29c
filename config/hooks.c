#include "config/hooks.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "config/rules.h"

enum {
    MAX_HOOKS_PER_EVENT = 32,
    USUAL_TIMEOUT = 600,
    PROMPT_TIMEOUT = 30,
    MAX_TIMEOUT = 86400,
};

const char *hook_event_name(enum hook_event event)
{
    static const char *const names[HOOK_EVENT_COUNT] = {
        "SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PreCompact", "Stop"};
    return names[event];
}

static bool is_name_list(const char *matcher)
{
    return !matcher[strspn(matcher,
                           "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-|, ")];
}

/* Returns regcomp's error if there is one, and otherwise regexec's result. */
static int try_expression(const char *expression, const char *name)
{
    regex_t compiled;
    int result = regcomp(&compiled, expression, REG_EXTENDED | REG_NOSUB);
    if (result == 0) {
        result = regexec(&compiled, name, 0, NULL, 0);
        regfree(&compiled);
    }
    return result;
}

bool hook_matches_name(const struct hook *hook, const char *name)
{
    if (!hook->matcher)
        return true;
    if (!is_name_list(hook->matcher))
        return try_expression(hook->matcher, name) == 0;
    AUTO(strings) names = {0};
    strings_split(&names, hook->matcher, "|, ");
    for (size_t i = 0; i < names.count; i++) {
        if (text_equal_folded(names.items[i], name))
            return true;
    }
    return false;
}

static bool check_matcher(const struct hook *hook, struct strings *warnings, struct error *error)
{
    if (!hook->matcher)
        return true;
    if (hook->form == HOOK_FLAT) {
        AUTO_FREE char *lowered = text_lowered(hook->matcher);
        bool short_name = text_in(lowered, (const char *const[]){"read", "write", "edit", NULL});
        if (!text_equal(lowered, hook->matcher) || strchr(lowered, '*') || short_name ||
            !rules_know_tool(lowered))
            strings_format(warnings,
                           "hooks.%s: the matcher \"%s\" never matches. A flat hook takes one "
                           "tool name, such as bash or edit_file, or *.",
                           hook_event_name(hook->event), hook->matcher);
        return true;
    }
    int result = is_name_list(hook->matcher) ? 0 : try_expression(hook->matcher, "");
    return result == 0 || result == REG_NOMATCH ||
           error_set(error, "the matcher \"%s\" is not an extended regular expression",
                     hook->matcher);
}

static bool read_timeout_and_condition(struct hook *hook, const json_t *handler,
                                       struct error *error)
{
    const json_t *timeout = json_object_get(handler, "timeout");
    const json_t *condition = json_object_get(handler, "if");
    hook->timeout = hook->event == HOOK_USER_PROMPT_SUBMIT ? PROMPT_TIMEOUT : USUAL_TIMEOUT;
    if (timeout)
        hook->timeout = json_number_value(timeout);
    if (hook->timeout <= 0 || hook->timeout > (double)MAX_TIMEOUT)
        return error_set(error, "\"timeout\" must be a number of seconds, at most %d", MAX_TIMEOUT);
    if (!condition)
        return true;
    AUTO(rule) rule = {0};
    hook->condition = xstrdup(json_is_string(condition) ? json_string_value(condition) : "");
    return rule_parse(&rule, hook->condition, error) || error_wrap(error, "\"if\"");
}

/* `shared` holds what the handlers of one entry have in common; its matcher is borrowed. */
static bool read_handler(struct hooks *hooks, struct hook shared, const json_t *handler,
                         struct error *error)
{
    const char *command = json_get_text(handler, "command");
    const json_t *type = json_object_get(handler, "type");
    if (type && !text_equal(json_string_value(type), "command"))
        return error_set(error, "dgc runs only hooks whose \"type\" is \"command\"");
    if (text_is_empty(command))
        return error_set(error, "each hook must be an object with a \"command\" string");
    hooks->items = array_grow(hooks->items, hooks->count, sizeof(shared));
    struct hook *hook = &hooks->items[hooks->count++];
    *hook = shared;
    hook->matcher = xstrdup(shared.matcher);
    hook->command = xstrdup(command);
    return hook->form == HOOK_FLAT || read_timeout_and_condition(hook, handler, error);
}

static bool read_entry(struct hooks *hooks, enum hook_event event, const json_t *entry,
                       struct strings *warnings, struct error *error)
{
    const json_t *matcher = json_object_get(entry, "matcher");
    const json_t *handlers = json_object_get(entry, "hooks");
    if (matcher && !json_is_string(matcher) && !json_is_null(matcher))
        return error_set(error, "\"matcher\" must be a string, not %s", json_kind(matcher));
    const char *text = json_string_value(matcher);
    AUTO_FREE char *pattern = text_is_empty(text) || text_equal(text, "*") ? NULL : xstrdup(text);
    const struct hook shared = {event, handlers ? HOOK_NESTED : HOOK_FLAT, .matcher = pattern};
    if (!check_matcher(&shared, warnings, error))
        return false;
    if (!handlers)
        return read_handler(hooks, shared, entry, error);
    if (!json_is_array(handlers) || json_object_get(entry, "command"))
        return error_set(error, "an entry has either a \"command\" or a \"hooks\" list");
    for (size_t i = 0; i < json_array_size(handlers); i++) {
        if (!read_handler(hooks, shared, json_array_get(handlers, i), error))
            return false;
    }
    return true;
}

static bool read_entries(struct hooks *hooks, enum hook_event event, const json_t *entries,
                         struct strings *warnings, struct error *error)
{
    size_t before = hooks->count;
    if (!json_is_array(entries))
        return error_set(error, "%s must be a list, not %s", hook_event_name(event),
                         json_kind(entries));
    for (size_t i = 0; i < json_array_size(entries); i++) {
        if (!read_entry(hooks, event, json_array_get(entries, i), warnings, error))
            return error_wrap(error, "%s, entry %zu", hook_event_name(event), i + 1);
    }
    return hooks->count - before <= MAX_HOOKS_PER_EVENT ||
           error_set(error, "%s has more than the limit of %d hooks", hook_event_name(event),
                     MAX_HOOKS_PER_EVENT);
}

static bool read_event(struct hooks *hooks, const char *name, const json_t *entries,
                       struct strings *warnings, struct error *error)
{
    AUTO_FREE char *lowered = text_lowered(name);
    for (enum hook_event event = 0; event < HOOK_EVENT_COUNT; event++) {
        if (text_equal(name, hook_event_name(event)))
            return read_entries(hooks, event, entries, warnings, error);
        AUTO_FREE char *known = text_lowered(hook_event_name(event));
        /* Stop gets less tolerance, since Claude Code's Setup event is only two letters from it. */
        if (text_distance(lowered, known) <= (event == HOOK_STOP ? 1 : 2))
            return error_set(error, "\"%s\" is not an event; did you mean \"%s\"?", name,
                             hook_event_name(event));
    }
    strings_format(warnings, "hooks.%s never runs, because dgc has no such event.", name);
    return true;
}

bool hooks_read(struct hooks *hooks, json_t *events, struct strings *warnings, struct error *error)
{
    if (!json_is_object(events))
        return error_set(error, "it must be an object with a list for each event, not %s",
                         json_kind(events));
    const char *name = NULL;
    json_t *entries = NULL;
    json_object_foreach (events, name, entries) {
        if (!read_event(hooks, name, entries, warnings, error))
            return false;
    }
    return true;
}

void hooks_release(struct hooks *hooks)
{
    for (size_t i = 0; i < hooks->count; i++) {
        free(hooks->items[i].matcher);
        free(hooks->items[i].command);
        free(hooks->items[i].condition);
    }
    free_pointer(&hooks->items);
    hooks->count = 0;
}
