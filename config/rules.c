#include "config/rules.h"

#include <string.h>

#include "base/address.h"
#include "base/glob.h"
#include "base/shell_words.h"
#include "base/text.h"

const char *permission_mode_name(enum permission_mode mode)
{
    static const char *const names[MODE_COUNT] = {"plan", "default", "acceptEdits", "confined",
                                                  "auto"};
    return names[mode];
}

const char *permission_mode_meaning(enum permission_mode mode)
{
    static const char *const meanings[MODE_COUNT] = {
        [MODE_PLAN] = "reads only; edits and commands that do more are denied",
        [MODE_DEFAULT] = "asks before edits and commands",
        [MODE_ACCEPT_EDITS] = "edits the project freely; asks before commands",
        [MODE_CONFINED] = "edits the project and runs sandboxed commands freely",
        [MODE_AUTO] = "asks only where a rule or the sandbox says so",
    };
    return meanings[mode];
}

bool permission_mode_parse(const char *text, enum permission_mode *mode)
{
    AUTO(strings) words = {0};
    strings_split(&words, text, " \t-_");
    AUTO_FREE char *joined = strings_join(&words, "");
    for (enum permission_mode candidate = 0; candidate < MODE_COUNT; candidate++) {
        if (text_equal_folded(joined, permission_mode_name(candidate))) {
            *mode = candidate;
            return true;
        }
    }
    return false;
}

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[VERDICT_COUNT] = {"allow", "ask", "deny"};
    return names[verdict];
}

bool rule_parse(struct rule *rule, const char *text, struct error *error)
{
    AUTO_FREE char *trimmed = text_trimmed(text);
    size_t length = strspn(trimmed, SHELL_NAME_CHARACTERS "-.*");
    const char *rest = trimmed + length + strspn(trimmed + length, " ");
    bool has_pattern = rest[0] == '(' && text_ends_with(rest, ")") && strlen(rest) > 2;
    if (!length || (*rest && !has_pattern))
        return error_set(error, "\"%s\" is not a rule; write Tool or Tool(pattern)", text);
    if (strstr(rest, "\u00A0"))
        return error_set(error,
                         "\"%s\" has a no-break space, as text from a web page does; type it again",
                         text);
    AUTO_FREE char *inside = has_pattern ? xstrndup(rest + 1, strlen(rest) - 2) : NULL;
    rule->tool = xstrndup(trimmed, length);
    rule->pattern = inside ? text_trimmed(inside) : NULL;
    return true;
}

void rule_release(struct rule *rule)
{
    free_pointer(&rule->tool);
    free_pointer(&rule->pattern);
}

static char *plain_name(const char *name)
{
    AUTO(strings) words = {0};
    AUTO_FREE char *lowered = text_lowered(name);
    strings_split(&words, lowered, "_");
    if (words.count == 2 && text_equal(words.items[1], "file"))
        strings_remove(&words, 1);
    return strings_join(&words, "");
}

bool rules_name_tool(const char *name, const char *tool)
{
    AUTO_FREE char *left = plain_name(name);
    AUTO_FREE char *right = plain_name(tool);
    return glob_match_text(left, right);
}

bool rules_know_tool(const char *name)
{
    static const char *const tools[] = {"Bash",         "BashOutput",     "BashKill",
                                        "Read",         "Write",          "Edit",
                                        "Glob",         "Grep",           "ExternalDirectory",
                                        "Python",       "MultiEdit",      "ApplyPatch",
                                        "GitDiff",      "Task",           "Agent",
                                        "Todo",         "TodoWrite",      "WebFetch",
                                        "WebSearch",    "PresentPlan",    "MCPCall",
                                        "NotebookEdit", "ListDir",        "DownloadFile",
                                        "GitPush",      "ProposeOptions", "Skill"};
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        if (rules_name_tool(name, tools[i]))
            return true;
    }
    return text_after(name, "mcp__") != NULL;
}

char *rules_domain(const char *pattern)
{
    AUTO_FREE char *lowered = text_lowered(pattern);
    const char *rest = text_after(lowered, "domain:");
    return rest ? text_trimmed(rest) : NULL;
}

/* A pattern that no URL's host could match must not pass for a rule that works. */
static void check_fetch_rule(const struct rule *rule, enum verdict verdict, const char *text,
                             struct strings *warnings)
{
    if (!rule->pattern || !rules_name_tool("WebFetch", rule->tool))
        return;
    AUTO_FREE char *domain = rules_domain(rule->pattern);
    for (char *star = domain; star && (star = strchr(star, '*'));)
        *star = 'x';
    AUTO(address) address = {0};
    if (domain ? !address_parse(&address, domain) : verdict == VERDICT_ALLOW)
        strings_format(warnings,
                       "permissions.%s: %s %s nothing; write WebFetch(domain:HOST), with only a "
                       "host's name, in ASCII.",
                       verdict_name(verdict), text, verdict == VERDICT_ALLOW ? "allows" : "stops");
}

static bool read_rule(struct rules *rules, enum verdict verdict, const json_t *item,
                      struct strings *warnings, struct error *error)
{
    AUTO(rule) rule = {0};
    AUTO(error) fault = {0};
    if (!json_is_string(item))
        return error_set(error, "\"%s\" must hold strings, not %s", verdict_name(verdict),
                         json_kind(item));
    if (rule_parse(&rule, json_string_value(item), &fault))
        strings_add_once(&rules->lists[verdict], json_string_value(item));
    else if (verdict == VERDICT_ALLOW)
        strings_format(warnings, "permissions.allow: %s. It allows nothing.", fault.message);
    else
        return error_set(error, "\"%s\": %s", verdict_name(verdict), fault.message);
    check_fetch_rule(&rule, verdict, json_string_value(item), warnings);
    if (rule.tool && verdict != VERDICT_ALLOW && !rules_know_tool(rule.tool))
        strings_format(warnings, "permissions.%s: %s stops nothing, because no tool is called %s.",
                       verdict_name(verdict), json_string_value(item), rule.tool);
    return true;
}

static bool read_rule_list(struct rules *rules, enum verdict verdict, const json_t *list,
                           struct strings *warnings, struct error *error)
{
    if (!json_is_array(list))
        return error_set(error, "\"%s\" must be a list of rules, not %s", verdict_name(verdict),
                         json_kind(list));
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (!read_rule(rules, verdict, json_array_get(list, i), warnings, error))
            return false;
    }
    return true;
}

static bool read_member(struct rules *rules, const char *key, const json_t *value,
                        struct strings *warnings, struct error *error)
{
    AUTO_FREE char *lowered = text_lowered(key);
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        if (text_equal(key, verdict_name(verdict)))
            return read_rule_list(rules, verdict, value, warnings, error);
        if (text_distance(lowered, verdict_name(verdict)) <= 2)
            return error_set(error, "\"%s\" is not a list of rules; did you mean \"%s\"?", key,
                             verdict_name(verdict));
    }
    strings_format(warnings, "permissions.%s has no effect; dgc reads allow, ask and deny.", key);
    return true;
}

bool rules_read(struct rules *rules, json_t *permissions, struct strings *warnings,
                struct error *error)
{
    if (!json_is_object(permissions))
        return error_set(error, "it must be an object with allow, ask and deny lists, not %s",
                         json_kind(permissions));
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (permissions, key, value) {
        if (!read_member(rules, key, value, warnings, error))
            return false;
    }
    return true;
}

void rules_update_policy(const struct rules *rules, struct policy *policy)
{
    struct strings *const patterns[VERDICT_COUNT] = {&policy->git_push_allow, &policy->git_push_ask,
                                                     &policy->git_push_deny};
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        strings_release(patterns[verdict]);
        for (size_t i = 0; i < rules->lists[verdict].count; i++) {
            AUTO(rule) rule = {0};
            /* A rule that allows every tool was not written with the user's credentials in mind. */
            if (rule_parse(&rule, rules->lists[verdict].items[i], NULL) &&
                rules_name_tool(rule.tool, "GitPush") &&
                !(verdict == VERDICT_ALLOW && !text_equal_folded(rule.tool, "GitPush")))
                strings_add_once(patterns[verdict], rule.pattern ? rule.pattern : "*");
        }
    }
}

void rules_release(struct rules *rules)
{
    for (size_t i = 0; i < VERDICT_COUNT; i++)
        strings_release(&rules->lists[i]);
}
