#include "config/hooks.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "base/shell_words.h"
#include "base/text.h"
#include "config/rules.h"

enum {
    MAX_FLAT_PER_EVENT = 32,
    MAX_HOOKS_PER_EVENT = 256,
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

bool hook_split_matcher(const char *matcher, struct strings *names)
{
    if (matcher[strspn(matcher, SHELL_NAME_CHARACTERS "-|, ")])
        return false;
    strings_split(names, matcher, "|, ");
    return true;
}

PRINTF_LIKE(3)
static void warn(struct strings *warnings, enum hook_event event, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = xvformat(format, arguments);
    va_end(arguments);
    AUTO_FREE char *warning = xformat("hooks.%s: %s", hook_event_name(event), text);
    strings_add_once(warnings, warning);
}

/* `known` ends with NULL. */
static void name_unknown_members(json_t *object, const char *const *known, enum hook_event event,
                                 struct strings *warnings)
{
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (object, name, value) {
        if (!text_in(name, known))
            warn(warnings, event, "\"%s\" has no effect there.", name);
    }
}

static void check_flat_matcher(const struct hook *hook, struct strings *warnings)
{
    AUTO_FREE char *lowered = text_lowered(hook->matcher);
    bool short_name = text_in(lowered, (const char *const[]){"read", "write", "edit", NULL});
    if (!text_equal(lowered, hook->matcher) || strchr(lowered, '*') || short_name ||
        !rules_know_tool(lowered))
        warn(warnings, hook->event,
             "the matcher \"%s\" never matches. A flat hook takes one tool name, such as bash or "
             "edit_file, or *.",
             hook->matcher);
}

/* `dgc run` reads the settings too, and does not load PCRE2. So what POSIX lacks is checked only
 * when the agent compiles it. */
static bool may_be_expression(const char *text)
{
    regex_t compiled;
    if (regcomp(&compiled, text, REG_EXTENDED | REG_NOSUB) != 0)
        return strstr(text, "(?") || strchr(text, '\\');
    regfree(&compiled);
    return true;
}

/* Tells Bash(git *) and Edit(*.ts) from an expression with a group, such as Web(Fetch|Search). */
static bool is_rule(const char *matcher)
{
    AUTO(rule) rule = {0};
    if (!rule_parse(&rule, matcher, NULL) || !rule.pattern || *rule.pattern == '?')
        return false;
    return *rule.pattern == '*' || strpbrk(rule.pattern, " :/");
}

static bool check_nested_matcher(const struct hook *hook, struct strings *warnings,
                                 struct error *error)
{
    AUTO(strings) names = {0};
    bool is_list = hook_split_matcher(hook->matcher, &names);
    if (hook->event == HOOK_SESSION_START && strings_contain(&names, "compact"))
        warn(warnings, hook->event,
             "no hook runs after a compaction, so \"compact\" never matches.");
    if (hook->event == HOOK_SESSION_START && strings_contain(&names, "clear") &&
        !strings_contain(&names, "startup"))
        warn(warnings, hook->event, "/clear counts as \"startup\", so \"clear\" never matches.");
    if (is_rule(hook->matcher)) {
        warn(warnings, hook->event,
             "the matcher \"%s\" is tried on a tool's name alone. Put a rule in \"if\".",
             hook->matcher);
        return true;
    }
    return is_list || may_be_expression(hook->matcher) ||
           error_set(error, "the matcher \"%s\" is not a regular expression", hook->matcher);
}

static bool read_timeout(struct hook *hook, const json_t *timeout, struct strings *warnings,
                         struct error *error)
{
    hook->timeout = hook->event == HOOK_USER_PROMPT_SUBMIT ? PROMPT_TIMEOUT : USUAL_TIMEOUT;
    if (timeout && !json_is_null(timeout))
        hook->timeout = json_number_value(timeout);
    if (hook->timeout <= 0)
        return error_set(error, "\"timeout\" must be a number of seconds above 0");
    /* People write milliseconds here, and Claude Code runs such a hook. */
    if (hook->timeout > (double)MAX_TIMEOUT) {
        hook->timeout = MAX_TIMEOUT;
        warn(warnings, hook->event, "\"timeout\" counts seconds, and is cut to %d.", MAX_TIMEOUT);
    }
    return true;
}

static bool read_condition(struct hook *hook, const json_t *condition, struct error *error)
{
    if (!condition)
        return true;
    AUTO(rule) rule = {0};
    const char *text = json_is_string(condition) ? json_string_value(condition) : "";
    if (!rule_parse(&rule, text, error))
        return error_wrap(error, "\"if\"");
    hook->condition = xstrdup(text);
    return true;
}

static bool read_argv(struct hook *hook, const json_t *arguments, struct error *error)
{
    if (!arguments || json_is_null(arguments))
        return true;
    if (!json_is_array(arguments))
        return error_set(error, "\"args\" must be a list, not %s", json_kind(arguments));
    strings_add(&hook->argv, hook->command);
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        const json_t *item = json_array_get(arguments, i);
        if (!json_is_string(item) && !json_is_number(item))
            return error_set(error, "\"args\" must hold strings, not %s", json_kind(item));
        strings_push(&hook->argv, json_as_text(item));
    }
    replace_text(&hook->command, shell_join(strings_vector(&hook->argv)));
    return true;
}

/* A value that dgc does not know is read in the way that lets the hook guard. */
static bool blocks_on_failure(const json_t *handler)
{
    const json_t *value = json_object_get(handler, "onFailure");
    return value && !json_is_null(value) && !text_equal(json_string_value(value), "continue");
}

/*
 * A guard is kept even if it cannot run, since leaving it out would let everything pass. At a stop
 * its block would only send the model on, to work that cannot mend it.
 */
static bool is_guard(const json_t *handler, enum hook_event event)
{
    return blocks_on_failure(handler) && event != HOOK_SESSION_START && event != HOOK_STOP &&
           !json_is_true(json_object_get(handler, "async"));
}

static bool has_only_guards(const json_t *handlers, enum hook_event event)
{
    for (size_t i = 0; i < json_array_size(handlers); i++) {
        if (!is_guard(json_array_get(handlers, i), event))
            return false;
    }
    return json_array_size(handlers) > 0;
}

static void read_blocking(struct hook *hook, const json_t *handler, struct strings *warnings)
{
    const json_t *on_failure = json_object_get(handler, "onFailure");
    const json_t *async = json_object_get(handler, "async");
    hook->blocks_on_failure = blocks_on_failure(handler);
    if (hook->blocks_on_failure && !text_equal(json_string_value(on_failure), "block"))
        warn(warnings, hook->event,
             "\"onFailure\" is neither \"block\" nor \"continue\", and is taken as \"block\".");
    if (async && !json_is_boolean(async))
        warn(warnings, hook->event, "\"async\" is neither true nor false, and is taken as false.");
    hook->is_async = json_is_true(async);
    if (hook->blocks_on_failure && (hook->is_async || hook->event == HOOK_SESSION_START))
        warn(warnings, hook->event, "\"onFailure\" has no effect, because %s hook cannot block.",
             hook->is_async ? "an async" : "such a");
}

/* Returns the member that asks for what dgc lacks, and what dgc has, or NULL. */
static const char *const *find_unmet_need(const json_t *handler)
{
    static const char *const needs[][2] = {{"type", "command"}, {"shell", "bash"}};
    for (size_t i = 0; i < COUNT_OF(needs); i++) {
        const json_t *value = json_object_get(handler, needs[i][0]);
        if (value && !text_equal(json_string_value(value), needs[i][1]))
            return needs[i];
    }
    return NULL;
}

/* The condition comes first, so that a faulty guard blocks no more calls than it was meant for. */
static bool read_members(struct hook *hook, json_t *handler, struct strings *warnings,
                         struct error *error)
{
    static const char *const flat_members[] = {"type", "shell", "command", "matcher", NULL};
    static const char *const nested_members[] = {"type",    "shell", "command",   "args", "if",
                                                 "timeout", "async", "onFailure", NULL};
    const char *const *need = find_unmet_need(handler);
    if (hook->form == HOOK_NESTED) {
        read_blocking(hook, handler, warnings);
        if (!read_condition(hook, json_object_get(handler, "if"), error))
            return false;
    }
    if (need)
        return error_set(error, "its \"%s\" must be \"%s\"", need[0], need[1]);
    if (text_is_empty(json_get_text(handler, "command")))
        return error_set(error, "each hook must be an object with a \"command\" string");
    name_unknown_members(handler, hook->form == HOOK_FLAT ? flat_members : nested_members,
                         hook->event, warnings);
    if (hook->form == HOOK_FLAT)
        return true;
    if (hook->condition && hook->event != HOOK_PRE_TOOL_USE && hook->event != HOOK_POST_TOOL_USE)
        warn(warnings, hook->event, "\"if\" has no effect there.");
    return read_argv(hook, json_object_get(handler, "args"), error) &&
           read_timeout(hook, json_object_get(handler, "timeout"), warnings, error);
}

/* `shared` holds what the handlers of one entry have in common; its text is borrowed. */
static bool read_handler(struct hooks *hooks, struct hook shared, json_t *handler,
                         struct strings *warnings, struct error *error)
{
    const char *command = json_get_text(handler, "command");
    const char *const *need = find_unmet_need(handler);
    bool guards = shared.form == HOOK_NESTED && is_guard(handler, shared.event);
    if (need && !guards) {
        AUTO_FREE char *shown = json_to_line(json_object_get(handler, need[0]));
        warn(warnings, shared.event,
             "a hook whose \"%s\" is %s never runs, and so checks nothing. dgc has only \"%s\".",
             need[0], shown, need[1]);
        return true;
    }
    hooks->items = array_grow(hooks->items, hooks->count, sizeof(shared));
    struct hook *hook = &hooks->items[hooks->count++];
    *hook = shared;
    hook->matcher = xstrdup(shared.matcher);
    hook->fault = xstrdup(shared.fault);
    hook->command = text_is_empty(command) ? json_to_line(handler) : xstrdup(command);
    AUTO(error) fault = {0};
    if (!read_members(hook, handler, warnings, guards ? &fault : error) && !guards)
        return false;
    if (fault.message)
        replace_text(&hook->fault, take_text(&fault.message));
    if (hook->fault)
        warn(warnings, hook->event, "a hook with \"onFailure\" cannot run, and so blocks: %s.",
             hook->fault);
    return true;
}

static bool check_entry(const json_t *entry, struct error *error)
{
    const json_t *matcher = json_object_get(entry, "matcher");
    const json_t *handlers = json_object_get(entry, "hooks");
    if (matcher && !json_is_string(matcher) && !json_is_null(matcher))
        return error_set(error, "\"matcher\" must be a string, not %s", json_kind(matcher));
    return !handlers || (json_is_array(handlers) && !json_object_get(entry, "command")) ||
           error_set(error, "an entry has either a \"command\" or a \"hooks\" list");
}

static bool read_entry(struct hooks *hooks, enum hook_event event, json_t *entry,
                       struct strings *warnings, struct error *error)
{
    const json_t *handlers = json_object_get(entry, "hooks");
    bool guards = has_only_guards(handlers, event);
    AUTO(error) fault = {0};
    if (!check_entry(entry, guards ? &fault : error) && !guards)
        return false;
    const char *text = json_get_text(entry, "matcher");
    AUTO_FREE char *pattern = text_is_empty(text) || text_equal(text, "*") ? NULL : xstrdup(text);
    const struct hook shared = {event, handlers ? HOOK_NESTED : HOOK_FLAT, .matcher = pattern,
                                .fault = fault.message};
    if (!handlers) {
        if (pattern)
            check_flat_matcher(&shared, warnings);
        return read_handler(hooks, shared, entry, warnings, error);
    }
    /* A guard with a faulty expression blocks when the agent tries that. */
    if (pattern && !check_nested_matcher(&shared, warnings, guards ? NULL : error) && !guards)
        return false;
    name_unknown_members(entry, (const char *const[]){"matcher", "hooks", NULL}, event, warnings);
    for (size_t i = 0; i < json_array_size(handlers); i++) {
        if (!read_handler(hooks, shared, json_array_get(handlers, i), warnings, error))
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
    size_t flat = 0;
    for (size_t i = before; i < hooks->count; i++)
        flat += hooks->items[i].form == HOOK_FLAT;
    if (flat > MAX_FLAT_PER_EVENT)
        return error_set(error, "%s has more than the limit of %d hooks in the flat form",
                         hook_event_name(event), MAX_FLAT_PER_EVENT);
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
    AUTO_FREE char *warning = xformat("hooks.%s never runs, because dgc has no such event.", name);
    strings_add_once(warnings, warning);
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
        strings_release(&hooks->items[i].argv);
        free(hooks->items[i].condition);
        free(hooks->items[i].fault);
    }
    free_pointer(&hooks->items);
    hooks->count = 0;
}
