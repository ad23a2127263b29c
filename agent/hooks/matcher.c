#include "agent/hooks/matcher.h"

#include <string.h>

#include "base/text.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* Returns the name of the tool that does the same work in Claude Code. */
static const char *counterpart_of(const struct tool *tool)
{
    static const char *const names[][2] = {
        {"MultiEdit", "Edit"},
        {"ApplyPatch", "Edit"},
        {"Task", "Agent"},
        {"Todo", "TodoWrite"},
        {"PresentPlan", "ExitPlanMode"},
        {"ProposeOptions", "AskUserQuestion"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (text_equal(tool->rule_name, names[i][0]))
            return names[i][1];
    }
    return tool->rule_name;
}

static void add_tool_names(struct strings *names, const struct tool *tool, const char *matcher)
{
    const char *const all[] = {counterpart_of(tool), tool->rule_name, tool->name};
    if (!text_holds_any(matcher, (const char *const[]){"(?!", "(?<!", NULL})) {
        strings_add_each(names, all[0], all[1], all[2], NULL);
        return;
    }
    /* An expression that excludes one name would still match the others. So it is tried on only
     * the longest that it mentions, since Edit is a part of MultiEdit. */
    const char *meant = NULL;
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        if (strstr(matcher, all[i]) && (!meant || strlen(all[i]) > strlen(meant)))
            meant = all[i];
    }
    strings_add(names, meant ? meant : all[0]);
}

static bool expression_matches(const struct context *context, const struct hook *hook,
                               const struct strings *names)
{
    /* PCRE2 would take POSIX's marks for the edges of a word as plain characters. */
    AUTO_FREE char *expression = xstrdup(hook->matcher);
    for (char *at = expression; (at = strchr(at, '\\')) && at[1]; at += 2) {
        if (at[1] == '<' || at[1] == '>')
            at[1] = 'b';
    }
    int code = 0;
    PCRE2_SIZE offset = 0;
    pcre2_code *compiled = pcre2_compile((PCRE2_SPTR)expression, PCRE2_ZERO_TERMINATED,
                                         PCRE2_ALT_BSUX, &code, &offset, NULL);
    pcre2_match_data *match = pcre2_match_data_create(1, NULL);
    if (compiled)
        code = PCRE2_ERROR_NOMATCH;
    for (size_t i = 0; code == PCRE2_ERROR_NOMATCH && i < names->count; i++)
        code = pcre2_match(compiled, (PCRE2_SPTR)names->items[i], PCRE2_ZERO_TERMINATED, 0, 0,
                           match, NULL);
    bool matches = compiled && code >= 0;
    pcre2_match_data_free(match);
    pcre2_code_free(compiled);
    if (matches || code == PCRE2_ERROR_NOMATCH)
        return matches;
    AUTO_FREE PCRE2_UCHAR *cause = xcalloc(KIB, 1);
    pcre2_get_error_message(code, cause, KIB);
    AUTO_FREE char *warning =
        xformat("hooks.%s: the matcher \"%s\" cannot be used (%s), so its hooks do not run.",
                hook_event_name(hook->event), hook->matcher, (const char *)cause);
    context_notice_once(context, warning);
    return false;
}

static bool nested_matcher_matches(const struct context *context, const struct hook *hook,
                                   const struct hook_occasion *occasion)
{
    AUTO(strings) names = {0};
    if (occasion->use)
        add_tool_names(&names, occasion->use->tool, hook->matcher);
    else if (hook->event == HOOK_SESSION_START)
        strings_add(&names, occasion->resumed ? "resume" : "startup");
    else if (hook->event == HOOK_PRE_COMPACT)
        strings_add(&names, occasion->by_user ? "manual" : "auto");
    else
        return true;
    AUTO(strings) listed = {0};
    if (!hook_split_matcher(hook->matcher, &listed))
        return expression_matches(context, hook, &names);
    for (size_t i = 0; i < listed.count; i++) {
        for (size_t j = 0; j < names.count; j++) {
            if (text_equal_folded(listed.items[i], names.items[j]))
                return true;
        }
    }
    return false;
}

bool hook_applies(const struct context *context, const struct hook *hook,
                  const struct hook_occasion *occasion)
{
    const struct tool_use *use = occasion->use;
    /* A sub-agent's prompt and end are not the user's. */
    bool of_the_session = !use && occasion->event != HOOK_PRE_COMPACT;
    if (hook->event != occasion->event || (of_the_session && context->role != ROLE_MAIN))
        return false;
    if (hook->form == HOOK_FLAT)
        return !use || !hook->matcher || text_equal(hook->matcher, use->tool->name);
    if (hook->matcher && !nested_matcher_matches(context, hook, occasion))
        return false;
    if (!use || !hook->condition)
        return true;
    const struct permission_request request = tool_request(use);
    return permissions_rule_applies(context->host, hook->condition, &request);
}
