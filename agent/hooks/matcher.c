#include "agent/hooks/matcher.h"

#include <string.h>

#include "base/shell_words.h"
#include "base/text.h"
#include "config/claude_rules.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* Adds the names of the tools that do the call's work in Claude Code, the usual one first. */
static void add_counterparts(struct strings *names, const struct tool_use *use)
{
    const struct tool *tool = use->tool;
    claude_add_tool_names(names, tool->rule_name);
    if (text_equal(tool->rule_name, "MultiEdit") || text_equal(tool->rule_name, "ApplyPatch"))
        strings_add(names, "Edit");
    /* A guard on new files must also see a patch that makes one. */
    if (text_equal(tool->rule_name, "ApplyPatch") && !use->place.exists)
        strings_add(names, "Write");
    if (!tool->server)
        return;
    /* dgc ends a long or unusual name in a digest, which no matcher from elsewhere expects. */
    char *name = xformat("mcp__%s__%s", tool->server->name, tool->server_tool);
    for (char *at = name; *(at += strspn(at, SHELL_NAME_CHARACTERS "-"));)
        *at = '_';
    strings_push(names, name);
}

static void add_tool_names(struct strings *names, const struct tool_use *use, const char *matcher)
{
    AUTO(strings) all = {0};
    add_counterparts(&all, use);
    strings_add_each(&all, use->tool->rule_name, use->tool->name, NULL);
    if (!text_holds_any(matcher, (const char *const[]){"(?!", "(?<!", NULL})) {
        strings_extend(names, &all);
        return;
    }
    /* An expression that excludes one name would still match the others. So it is tried on only
     * the longest that it mentions, since Edit is a part of MultiEdit. */
    const char *meant = NULL;
    for (size_t i = 0; i < all.count; i++) {
        const char *name = all.items[i];
        if (strstr(matcher, name) && (!meant || strlen(name) > strlen(meant)))
            meant = name;
    }
    strings_add(names, meant ? meant : all.items[0]);
}

static bool expression_matches(const struct context *context, const struct hook *hook,
                               const struct strings *names, struct error *fault)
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
    if (hook->blocks_on_failure && !hook->is_async) {
        error_set(fault, "its matcher \"%s\" cannot be used (%s)", hook->matcher,
                  (const char *)cause);
        return true;
    }
    context_notice_once(
        context, "hooks.%s: the matcher \"%s\" cannot be used (%s), so its hooks do not run.",
        hook_event_name(hook->event), hook->matcher, (const char *)cause);
    return false;
}

static bool nested_matcher_matches(const struct context *context, const struct hook *hook,
                                   const struct hook_occasion *occasion, struct error *fault)
{
    AUTO(strings) names = {0};
    if (occasion->use)
        add_tool_names(&names, occasion->use, hook->matcher);
    else if (hook->event == HOOK_SESSION_START)
        strings_add(&names, occasion->resumed ? "resume" : "startup");
    else if (hook->event == HOOK_PRE_COMPACT)
        strings_add(&names, occasion->by_user ? "manual" : "auto");
    else
        return true;
    AUTO(strings) listed = {0};
    if (!hook_split_matcher(hook->matcher, &listed))
        return expression_matches(context, hook, &names, fault);
    for (size_t i = 0; i < listed.count; i++) {
        for (size_t j = 0; j < names.count; j++) {
            if (text_equal_folded(listed.items[i], names.items[j]))
                return true;
        }
    }
    return false;
}

bool hook_applies(const struct context *context, const struct hook *hook,
                  const struct hook_occasion *occasion, struct error *fault)
{
    const struct tool_use *use = occasion->use;
    /* A sub-agent's prompt and end are not the user's. */
    bool of_the_session = !use && occasion->event != HOOK_PRE_COMPACT;
    if (hook->event != occasion->event || (of_the_session && context->role != ROLE_MAIN))
        return false;
    if (hook->form == HOOK_FLAT)
        return !use || !hook->matcher || text_equal(hook->matcher, use->tool->name);
    if (hook->matcher && !nested_matcher_matches(context, hook, occasion, fault))
        return false;
    if (hook->fault)
        error_set(fault, "it cannot run: %s", hook->fault);
    if (!use || !hook->condition)
        return true;
    const struct permission_request request = tool_request(use);
    return permissions_rule_applies(context->host, hook->condition, &request);
}
