#include "sandbox/report/explain.h"

#include <string.h>
#include <sys/stat.h>

#include "base/address.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/variables.h"
#include "sandbox/backends/backend.h"
#include "sandbox/backends/refusals.h"
#include "sandbox/guest.h"
#include "sandbox/plan/stores.h"
#include "sandbox/planning/git_paths.h"
#include "sandbox/protect/parent_state.h"
#include "sandbox/remedy.h"
#include "sandbox/traits.h"

#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"

/* Returns the rule that decides `path`. A rule that only repeats a link defers to the one above. */
static const struct plan_rule *rule_for(const struct plan *plan, const char *path)
{
    const struct plan_rule *rule = plan_verdict(plan, path);
    return rule && rule->access == PLAN_LINK ? plan_rules_above(&plan->paths, rule->path) : rule;
}

static enum visibility visibility_of(const struct plan_rule *rule)
{
    if (!rule || rule->access == PLAN_HIDDEN)
        return VISIBILITY_ABSENT;
    switch (rule->access) {
    case PLAN_WRITE:
    case PLAN_PINNED:
    case PLAN_SOCKET:
    case PLAN_DEVICE:
        return VISIBILITY_WRITABLE;
    case PLAN_READ:
    case PLAN_PROTECTED:
    case PLAN_WATCHED:
    case PLAN_SUPPLIED:
        return VISIBILITY_READ_ONLY;
    case PLAN_MASKED:
        return VISIBILITY_MASKED;
    case PLAN_COPIED:
        return VISIBILITY_COPIED;
    default:
        return VISIBILITY_PRIVATE;
    }
}

enum visibility explain_visibility(const struct plan *plan, const char *path)
{
    return visibility_of(rule_for(plan, path));
}

/* What does not exist yet needs a grant for the directory that would hold it. */
static char *suggest_grant(const struct plan *plan, const char *path, bool for_writing,
                           struct grant *cure)
{
    const struct host *host = plan->host;
    AUTO_FREE char *place = xstrdup(path);
    while (!file_mode(place) && !text_equal(place, "/"))
        replace_text(&place, path_parent(place));
    enum grant_kind kind = for_writing ? GRANT_WRITE : GRANT_READ;
    if (S_ISSOCK(file_mode(place)))
        kind = GRANT_SOCKET;
    else if (S_ISCHR(file_mode(place)))
        kind = GRANT_DEVICE;
    if (path_within(place, host->state))
        return xstrdup("No grant gives dgc's own settings.");
    if (path_within(host->home, place))
        return xstrdup("No grant gives the whole home; use a directory below it.");
    if (host->parent && path_within(place, host->parent->project))
        return xstrdup("A sub-agent gets only what is committed, dependency folders, and "
                       "subagent_link_paths.");
    if (for_writing && plan->policy.mode == SANDBOX_READ_ONLY)
        return xstrdup("Under read-only no grant allows a write.");
    /* A command chooses the path in its error message, and so what a note would propose. */
    if (stores_are_near(host, place))
        return xstrdup("Credentials are kept there, so dgc proposes no grant.");
    grant_propose(cure, kind, place);
    return xformat("To allow it: %s %s", remedy_command(grant_form(kind)->key), place);
}

static char *explain_repository(const struct plan *plan, const char *path, struct grant *cure)
{
    enum commits commits = traits_commits(&plan->policy, plan->host);
    if (commits == COMMITS_NEED_GRANT) {
        grant_propose(cure, GRANT_COMMITS, plan->host->repository);
        return xformat("%s is in this project's repository, which lies outside it and is "
                       "read-only, so git cannot add or commit. To allow it: /sandbox allow "
                       "commits",
                       path);
    }
    bool is_backends_limit = commits == COMMITS_IN_PART || commits == COMMITS_IMPOSSIBLE;
    return xformat("%s is read-only. %s", path,
                   is_backends_limit && !plan->host->parent
                       ? traits_describe_commits(commits)
                       : "No grant opens it; run that one command outside.");
}

static char *explain_read_only(const struct plan *plan, const struct plan_rule *rule,
                               const char *path, struct grant *cure)
{
    if (plan->policy.mode == SANDBOX_READ_ONLY)
        return xformat(
            "%s cannot be changed, because the sandbox is read-only. To allow it: /sandbox on",
            path);
    if (rule->reason == git_worktree_reason)
        return explain_repository(plan, path, cure);
    if (rule->reason == git_others_reason || parent_state_holds(plan, path))
        return xformat("%s is read-only: it belongs to another worktree of this repository. No "
                       "grant opens it; run that one command outside.",
                       path);
    if (text_equal(rule->reason, "sandbox_protect"))
        return xformat("%s is read-only by sandbox_protect. To allow it, take %s out of that "
                       "setting, in ~/.dgc/config.json or the project's .dgc/config.json.",
                       path, rule->path);
    if (rule->access != PLAN_READ || text_after(rule->reason, "a control file"))
        return xformat("%s is read-only: it is %s, which could run code outside the sandbox. %sNo "
                       "grant opens it; run that one command outside.",
                       path, rule->reason,
                       plan->mounts_late && plan->layout == LAYOUT_MOUNTED
                           ? ""
                           : "Only the bwrap backend, on Linux 5.12 or later, "
                             "can give commands a private copy. ");
    AUTO_FREE char *grant = suggest_grant(plan, path, true, cure);
    return xformat("%s is read-only in the sandbox (%s). %s", path, rule->reason, grant);
}

char *explain_denial(const struct plan *plan, const char *path, bool for_writing,
                     struct grant *cure)
{
    const struct plan_rule *rule = rule_for(plan, path);
    if (visibility_of(rule) == VISIBILITY_READ_ONLY)
        return explain_read_only(plan, rule, path, cure);
    if (visibility_of(rule) == VISIBILITY_COPIED)
        return xformat(
            "%s is %s, which could run code outside the sandbox. Commands can write in "
            "it, as git does, but cannot remove or replace %s itself. No grant opens the "
            "real one; /git shows what is private, and accepts it.",
            path, rule->reason, rule->path);
    if (visibility_of(rule) == VISIBILITY_MASKED)
        return xformat("%s exists, but the sandbox makes it unreadable (%s).%s", path, rule->reason,
                       text_equal(rule->reason, "sandbox_hide")
                           ? " To allow it, type /sandbox unhide and its entry."
                           : "");
    AUTO_FREE char *grant = suggest_grant(plan, path, for_writing, cure);
    return xformat("%s is outside what the sandbox shows%s. %s", path,
                   file_mode(path) ? ", though it exists" : "", grant);
}

char *explain_obstacle(const struct plan *plan, const char *path, bool for_writing)
{
    return explain_denial(plan, path, for_writing, NULL);
}

static const char *access_word(const struct plan_rule *rule)
{
    static const char *const words[] = {
        [VISIBILITY_WRITABLE] = "write",  [VISIBILITY_READ_ONLY] = "read",
        [VISIBILITY_PRIVATE] = "private", [VISIBILITY_COPIED] = "private",
        [VISIBILITY_ABSENT] = "hidden",   [VISIBILITY_MASKED] = "hidden"};
    if (rule->access == PLAN_SOCKET || rule->access == PLAN_DEVICE)
        return "use";
    return rule->access == PLAN_WATCHED ? "watched" : words[visibility_of(rule)];
}

static void write_rules(const struct plan_rules *rules, struct buffer *out)
{
    for (size_t i = 0; i < rules->count; i++) {
        const struct plan_rule *rule = &rules->items[i];
        if (rule->access != PLAN_LINK && rule->access != PLAN_PINNED)
            buffer_format(out, "  %-8s %s (%s)\n", access_word(rule), rule->path, rule->reason);
    }
}

static void write_list(const char *title, const struct strings *items, struct buffer *out)
{
    AUTO_FREE char *joined = strings_join(items, " ");
    if (items->count)
        buffer_format(out, "%s: %s\n", title, joined);
}

static void write_variables(const struct plan *plan, struct buffer *out)
{
    AUTO(strings) passed = {0};
    AUTO(strings) withheld = {0};
    for (size_t i = 0; i < plan->environment.count; i++)
        strings_push(&passed, variable_name(plan->environment.items[i]));
    for (size_t i = 0; i < plan->host->environment.count; i++) {
        AUTO_FREE char *name = variable_name(plan->host->environment.items[i]);
        if (!strings_contain(&passed, name))
            strings_add(&withheld, name);
    }
    strings_sort(&passed);
    strings_sort(&withheld);
    write_list("Variables passed or set", &passed, out);
    write_list("Variables withheld", &withheld, out);
    write_list("Never passed, as they may hold a model's key", &plan->host->secret_names, out);
}

void explain_plan(const struct plan *plan, struct buffer *out)
{
    const struct policy *policy = &plan->policy;
    guest_add_preface(plan, out);
    buffer_add_text(out, "Paths; a deeper rule wins, and what none covers is out of reach:\n");
    write_rules(&plan->paths, out);
    write_rules(&plan->controls, out);
    buffer_format(out, "Network: %s\n",
                  policy->network || traits_of(policy).is_advisory ? "on" : "off");
    if (policy->localhost)
        buffer_add_text(out, "Every port of the host's localhost is open. To close them: /sandbox "
                             "revoke localhost\n");
    write_list("Hosts through the proxy", &policy->network_allow, out);
    write_list("Host ports that commands reach", &policy->port_allow, out);
    write_list("Ports published on 127.0.0.1", &policy->port_publish, out);
    if (policy->mode == SANDBOX_ON)
        write_list("Git remotes through dgc", &policy->git_remotes, out);
    if (policy->git_signing && policy->mode == SANDBOX_ON)
        buffer_add_text(out, "dgc signs commits and tags with your key.\n");
    write_variables(plan, out);
}

static void explain_path(const struct plan *plan, const char *given, struct buffer *out)
{
    AUTO_FREE char *path = path_expand(given, plan->host->directory, plan->host->home);
    AUTO(route) route = {0};
    replace_text(&path, guest_host_path(&plan->policy, plan->host, path));
    if (!route_find(&route, path, NULL))
        replace_text(&route.real, path_tidy(path));
    const struct plan_rule *rule = rule_for(plan, route.real);
    enum visibility visibility = visibility_of(rule);
    if (visibility == VISIBILITY_WRITABLE) {
        buffer_format(out, "%s can be read and changed (%s).\n", route.real, rule->reason);
        return;
    }
    AUTO_FREE char *obstacle =
        explain_obstacle(plan, route.real, visibility == VISIBILITY_READ_ONLY);
    if (visibility == VISIBILITY_PRIVATE)
        buffer_format(out, "Commands have %s there, and what they write does not last.\n",
                      rule->reason);
    if (visibility != VISIBILITY_PRIVATE || route.mode)
        buffer_format(out, "%s\n", obstacle);
}

static void explain_variable(const struct plan *plan, const char *name, struct buffer *out)
{
    const char *inside = variables_get(&plan->environment, name);
    const char *outside = variables_get(&plan->host->environment, name);
    if (inside)
        buffer_format(out, "The variable %s is %s.\n", name,
                      text_equal(inside, outside) ? "passed" : "set by the sandbox");
    else if (strings_contain(&plan->host->secret_names, name))
        buffer_format(out, "The variable %s is never passed, as it may hold a model's key.\n",
                      name);
    else if (outside)
        buffer_format(out, "The variable %s is withheld. To allow it: /sandbox allow env %s\n",
                      name, name);
    else
        buffer_format(out, "The variable %s is not set, outside the sandbox either.\n", name);
}

static void explain_localhost(const struct policy *policy, int port, struct buffer *out)
{
    AUTO_FREE char *number = port ? xformat("%d", port) : xstrdup("PORT");
    if (strings_contain(&policy->port_allow, number))
        buffer_format(out, "The host's port %s can be reached, by /sandbox port allow.\n", number);
    else
        buffer_format(
            out,
            "The sandbox has a localhost of its own. To reach the host's: /sandbox port allow %s\n",
            number);
}

static void explain_host(const struct plan *plan, const struct address *address, struct buffer *out)
{
    const struct policy *policy = &plan->policy;
    AUTO_FREE char *place = address_text(address);
    AUTO(strings) matching = {0};
    for (size_t i = 0; i < policy->network_allow.count; i++) {
        AUTO(address) listed = {0};
        address_parse_pattern(&listed, policy->network_allow.items[i]);
        if (address_matches(
                &(struct address){address->host, address->port ? address->port : listed.port},
                policy->network_allow.items[i]))
            strings_add(&matching, policy->network_allow.items[i]);
    }
    AUTO_FREE char *rules = strings_join(&matching, ", ");
    bool is_localhost = address_is_localhost(address);
    if (policy->network || traits_of(policy).is_advisory)
        buffer_format(out, "%s can be reached: the network is on.\n", place);
    else if (is_localhost && policy->localhost)
        buffer_format(out, "%s can be reached: localhost is allowed.\n", place);
    else if (is_localhost && !backend_refuses(policy, "sandbox_localhost"))
        buffer_format(out, "%s cannot be reached. To allow it: /sandbox allow localhost\n", place);
    else if (plan->layout != LAYOUT_MOUNTED)
        buffer_format(out, "%s cannot be reached. To allow it: /sandbox network on\n", place);
    else if (is_localhost && (!matching.count || text_equal(address->host, "localhost")))
        explain_localhost(policy, address->port, out);
    else if (matching.count)
        buffer_format(out, "%s can be reached through dgc's proxy, by the rule %s.\n", place,
                      rules);
    else
        buffer_format(
            out,
            "%s cannot be reached: the network is off. To allow it: /sandbox network allow %s\n",
            place, place);
}

void explain_thing(const struct plan *plan, const char *thing, struct buffer *out)
{
    AUTO_FREE char *path = path_expand(thing, plan->host->directory, plan->host->home);
    const char *name = thing + (*thing == '$');
    AUTO(address) address = {0};
    bool is_variable = *thing == '$' || variables_get(&plan->host->environment, name) ||
                       (!file_mode(path) && !name[strspn(name, CAPITALS)]);
    bool may_be_host = !file_mode(path) && !strpbrk(thing, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") &&
                       (strpbrk(thing, ".:") || text_equal(thing, "localhost"));
    if (traits_of(&plan->policy).is_advisory)
        buffer_format(out,
                      "The %s is not a security boundary: reads and the network are open, "
                      "whatever follows.\n",
                      backend_name(&plan->policy));
    guest_add_preface(plan, out);
    if (plan->policy.mode == SANDBOX_ON && strings_contain(&plan->policy.git_remotes, thing))
        buffer_format(out, "Git reaches the remote %s through dgc (/sandbox allow remote).\n",
                      thing);
    if (is_variable)
        explain_variable(plan, name, out);
    else if (address_in_url(thing) ? address_parse_url(&address, thing)
                                   : may_be_host && address_parse(&address, thing))
        explain_host(plan, &address, out);
    else
        explain_path(plan, thing, out);
}
