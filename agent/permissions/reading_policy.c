#include "agent/permissions/reading_policy.h"

#include <string.h>

#include "base/glob.h"
#include "base/path.h"
#include "base/route.h"
#include "base/text.h"
#include "sandbox/hiding.h"

enum {
    MAX_SPELLINGS = 256
};

/* In a rule that restricts, `*` also spans folders. Adds a spelling for each choice of the stars
 * from `start` on that do. A last star needs none, since a folder is hidden with its contents. */
static void add_spellings(const char *pattern, size_t start, struct strings *spellings)
{
    size_t star = start + strcspn(pattern + start, "*");
    size_t end = star + strspn(pattern + star, "*");
    if (!pattern[end] || spellings->count > MAX_SPELLINGS) {
        strings_add(spellings, pattern);
        return;
    }
    add_spellings(pattern, end, spellings);
    if (text_after(pattern + star, "**/") && (!star || pattern[star - 1] == '/'))
        return;
    AUTO_FREE char *spanning = xformat("%.*s*/**/*%s", (int)star, pattern, pattern + end);
    add_spellings(spanning, star + strlen("*/**/*"), spellings);
}

/* Returns the real place that `pattern` names before its first wildcard. The caller frees it. */
static char *find_lead(const char *directory, const char *pattern)
{
    size_t length = strcspn(pattern, "*?[\\");
    while (pattern[length] && length && pattern[length] != '/')
        length--;
    AUTO_FREE char *lead = xformat("%s/%.*s", directory, (int)length, pattern);
    return route_locate(lead);
}

static void drop_path_grants(struct policy *policy)
{
    strings_release(&policy->read_allow);
    strings_release(&policy->write_allow);
}

/* Only the project is searched for matches. Elsewhere, all that could hold one is left out. */
static void hide_below(struct policy *policy, const struct host *host, const char *directory,
                       const char *pattern)
{
    pattern += strspn(pattern, "/");
    AUTO_FREE char *lead = find_lead(directory, pattern);
    const char *inner = path_below(directory, host->project);
    AUTO_FREE char *way = glob_escape(inner ? inner : "");
    /* With this end a pattern spares no public file, as a rule spares none. */
    const char *end = text_ends_with(pattern, "/**") ? "" : "/**";
    AUTO_FREE char *anchored = xformat("./%s/%s%s", way, pattern, end);
    bool holds_project = path_within(host->project, lead);
    bool is_path = !strpbrk(pattern, "*?[\\");
    if (holds_project && is_path)
        hiding_add_pattern(host, host->project, "*", &policy->hide);
    else if (is_path || !(holds_project || path_within(lead, host->project)))
        strings_add_once(&policy->hide, lead);
    else
        hiding_add_pattern(host, inner ? host->project : directory, anchored, &policy->hide);
    if (holds_project && !text_equal(lead, host->project)) {
        drop_path_grants(policy);
        policy->hides_toolchains |= !text_after(pattern, "**/");
    }
}

/* This reads the starts of a pattern as paths.c does. */
static void hide_matches(struct policy *policy, const struct host *host, const char *pattern)
{
    if (text_after(pattern, "~/") || text_equal(pattern, "~")) {
        hide_below(policy, host, host->home, pattern + 1);
        return;
    }
    if (*pattern == '/')
        hide_below(policy, host, "/", pattern);
    if (text_after(pattern, "//"))
        return;
    if (text_after(pattern, "./"))
        hide_below(policy, host, host->directory, pattern);
    hide_below(policy, host, host->project, pattern);
    for (size_t i = 0; i < host->enclosing.count; i++)
        hide_below(policy, host, host->enclosing.items[i], pattern);
}

static bool hide_by_rule(struct policy *policy, const struct host *host, const char *pattern)
{
    AUTO(strings) choices = {0};
    AUTO(strings) spellings = {0};
    if (!pattern || !glob_expand_braces(&choices, pattern, NULL))
        return false;
    for (size_t i = 0; i < choices.count; i++) {
        const char *choice = choices.items[i];
        const char *slash = strchr(choice, '/');
        bool is_anywhere = !text_equal(choice, "~") && *choice != '/' &&
                           !text_equal(choice, "~/") &&
                           (!slash || !slash[1] || text_after(choice, "**/"));
        AUTO_FREE char *whole = xformat("%s%s", is_anywhere ? "//**/" : "", choice);
        add_spellings(whole, 0, &spellings);
    }
    for (size_t i = 0; i < spellings.count; i++)
        hide_matches(policy, host, spellings.items[i]);
    return spellings.count <= MAX_SPELLINGS;
}

bool reading_policy_narrow(struct policy *policy, const struct rules *rules,
                           const struct host *host, struct error *error)
{
    policy->mode = SANDBOX_READ_ONLY;
    policy_isolate(policy);
    /* A command cannot ask before it reads a file, so an ask rule hides too. */
    for (enum verdict verdict = VERDICT_ASK; verdict <= VERDICT_DENY; verdict++) {
        for (size_t i = 0; i < rules->lists[verdict].count; i++) {
            const char *text = rules->lists[verdict].items[i];
            AUTO(rule) rule = {0};
            if (rule_parse(&rule, text, NULL) && rules_name_tool(rule.tool, "Read") &&
                !hide_by_rule(policy, host->parent ? host->parent : host, rule.pattern))
                return error_set(error, "no boundary can hide all that the rule %s covers", text);
        }
    }
    return true;
}
