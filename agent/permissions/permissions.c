#include "agent/permissions/permissions.h"

#include <string.h>

#include "agent/permissions/commands.h"
#include "agent/permissions/paths.h"
#include "agent/permissions/prefix.h"
#include "agent/permissions/urls.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/hiding.h"
#include "sandbox/sandbox.h"
#include "sandbox/traits.h"

#define OUTSIDE_TOOL "ExternalDirectory"
#define HOLDS_SECRET "these settings hold a secret"
#define IS_HIDDEN "the sandbox hides this path (/sandbox hide)"

enum {
    MAX_REASON = 500
};

struct evaluation {
    const struct settings *settings;
    const struct host *host;
    const struct permission_request *request;
    struct shell_line line;
    struct decision *decision;
    /* The hard links to the request's file. */
    struct strings other_names;
};

const char *const *permissions_sandbox_denials(enum sandbox_mode mode)
{
    static const char *const denials[][6] = {
        [SANDBOX_OFF] = {NULL},
        [SANDBOX_ON] = {"Python", NULL},
        [SANDBOX_READ_ONLY] = {"Python", "Write", "Edit", "MultiEdit", "ApplyPatch", NULL},
    };
    return denials[mode];
}

const char *permissions_boundary_gap(const struct policy *policy)
{
    const struct traits traits = traits_of(policy);
    if (policy->mode == SANDBOX_OFF)
        return "the sandbox is off";
    if (!traits.exists || traits.is_advisory)
        return "the backend is no boundary";
    if (policy->network)
        return "the network is open";
    if (traits.network_is_unverified)
        return "the network may be open";
    if (policy->localhost)
        return "localhost is granted";
    return policy->socket_allow.count ? "a socket is granted" : NULL;
}

const char *permissions_obstacle_to_confined(const struct sandbox *sandbox)
{
    if (sandbox_health(sandbox) == SANDBOX_UNAVAILABLE)
        return "the sandbox is unavailable";
    return permissions_boundary_gap(sandbox_policy(sandbox));
}

/* A path grant lets the file tools do what it lets commands do. */
static bool is_granted(const struct permission_request *request)
{
    return request->place->grant >= (request->action == ACTION_EDIT ? GRANT_WRITE : GRANT_READ);
}

static bool is_outside(const struct permission_request *request)
{
    return request->place &&
           (request->place->zone == ZONE_OUTSIDE || request->place->grant != GRANT_NONE);
}

/* Read stands for every tool that reads, and Edit for every one that edits. */
static bool names_tool(const struct rule *rule, const struct permission_request *request)
{
    return rules_name_tool(rule->tool, request->tool) ||
           (request->action == ACTION_READ && rules_name_tool(rule->tool, "Read")) ||
           (request->action == ACTION_EDIT && rules_name_tool(rule->tool, "Edit"));
}

/* A rule against reading a file also restricts edits, since whether an edit applies tells the model
 * what the file holds. */
static bool reveals_content(const struct rule *rule, const struct permission_request *request)
{
    return rule->pattern && request->action == ACTION_EDIT && !text_equal(request->tool, "Write") &&
           rules_name_tool(rule->tool, "Read");
}

/* Names count to the letter here, so that a rule for one server cannot mean another. */
static bool names_server_tool(const struct rule *rule, const struct permission_request *request)
{
    bool is_wrapped = text_equal_folded(rule->tool, "MCPCall");
    const char *pattern = is_wrapped ? rule->pattern : rule->tool;
    AUTO_FREE char *server = xformat("mcp__%s", request->server);
    AUTO_FREE char *whole = xformat("%s__%s", server, request->server_tool);
    return !pattern || text_equal(pattern, server) || glob_match_text(pattern, whole) ||
           glob_match_text(pattern, request->tool);
}

static bool restricts(const struct evaluation *evaluation, const char *text)
{
    const struct permission_request *request = evaluation->request;
    AUTO(rule) rule = {0};
    if (request->server)
        return rule_parse(&rule, text, NULL) && names_server_tool(&rule, request);
    if (!rule_parse(&rule, text, NULL) ||
        !(names_tool(&rule, request) || reveals_content(&rule, request) ||
          (is_outside(request) && rules_name_tool(rule.tool, OUTSIDE_TOOL))))
        return false;
    if (!rule.pattern)
        return true;
    if (request->url)
        return urls_may_match(rule.pattern, request->url);
    if (request->code)
        return glob_match_text(rule.pattern, request->code);
    if (request->command)
        return commands_any_match(rule.pattern, request->command, &evaluation->line);
    return request->place &&
           (path_pattern_matches(evaluation->host, rule.pattern, request->place->path, true) ||
            path_pattern_matches(evaluation->host, rule.pattern, request->place->named, true));
}

static const char *find_restriction(const struct evaluation *evaluation, enum verdict verdict)
{
    const struct strings *rules = &evaluation->settings->rules.lists[verdict];
    for (size_t i = 0; i < rules->count; i++) {
        if (restricts(evaluation, rules->items[i]))
            return rules->items[i];
    }
    return NULL;
}

/* Collects the patterns of a list's rules for `tool`, or with NULL for the request's tool. Returns
 * true if such a rule has no pattern. */
static bool collect_patterns(const struct evaluation *evaluation, enum verdict verdict,
                             const char *tool, struct strings *patterns)
{
    const struct strings *rules = &evaluation->settings->rules.lists[verdict];
    bool unconditional = false;
    for (size_t i = 0; i < rules->count; i++) {
        AUTO(rule) rule = {0};
        if (!rule_parse(&rule, rules->items[i], NULL) ||
            !(tool ? rules_name_tool(rule.tool, tool) : names_tool(&rule, evaluation->request)))
            continue;
        if (rule.pattern)
            strings_add(patterns, rule.pattern);
        unconditional = unconditional || !rule.pattern;
    }
    return unconditional;
}

static bool any_path_matches(const struct host *host, const struct strings *patterns,
                             const char *path)
{
    for (size_t i = 0; i < patterns->count; i++) {
        if (path_pattern_matches(host, patterns->items[i], path, false))
            return true;
    }
    return false;
}

/* A pattern after a tool's name cannot be checked, so such a rule allows nothing. */
static bool allows_server_tool(const struct evaluation *evaluation)
{
    const struct strings *rules = &evaluation->settings->rules.lists[VERDICT_ALLOW];
    for (size_t i = 0; i < rules->count; i++) {
        AUTO(rule) rule = {0};
        if (rule_parse(&rule, rules->items[i], NULL) &&
            (!rule.pattern || text_equal_folded(rule.tool, "MCPCall")) &&
            names_server_tool(&rule, evaluation->request))
            return true;
    }
    return false;
}

/* A wildcard does not vouch for an expansion that could be a way round a deny or an ask rule. */
static bool allows_command(const struct evaluation *evaluation, const struct strings *patterns)
{
    const char *command = evaluation->request->command;
    AUTO(strings) restrictions = {0};
    collect_patterns(evaluation, VERDICT_DENY, NULL, &restrictions);
    collect_patterns(evaluation, VERDICT_ASK, NULL, &restrictions);
    return commands_match_exactly(patterns, command) ||
           (commands_all_match(patterns, command, &evaluation->line) &&
            !commands_may_expand_to(&restrictions, &evaluation->line));
}

static bool is_allowed(const struct evaluation *evaluation, const char *tool)
{
    const struct permission_request *request = evaluation->request;
    AUTO(strings) patterns = {0};
    if (request->server)
        return allows_server_tool(evaluation);
    if (collect_patterns(evaluation, VERDICT_ALLOW, tool, &patterns))
        return true;
    if (request->command)
        return allows_command(evaluation, &patterns);
    if (request->url)
        return urls_any_domain_matches(&patterns, request->url);
    /* Only the real path counts, since a link must not carry a grant to another file. */
    return request->place && any_path_matches(evaluation->host, &patterns, request->place->path);
}

/* Records the verdict, and takes `reason`. Returns true, so that the first step to decide ends the
 * evaluation. */
static bool conclude(const struct evaluation *evaluation, enum verdict verdict, char *reason)
{
    evaluation->decision->verdict = verdict;
    evaluation->decision->reason = reason;
    return true;
}

static bool deny_by_sandbox(const struct evaluation *evaluation)
{
    const struct permission_request *request = evaluation->request;
    enum sandbox_mode mode = evaluation->settings->policy.mode;
    if (request->place && request->place->zone == ZONE_HIDDEN)
        return conclude(evaluation, VERDICT_DENY, xstrdup(IS_HIDDEN));
    for (const char *const *tool = permissions_sandbox_denials(mode); *tool; tool++) {
        if (!rules_name_tool(*tool, request->tool))
            continue;
        bool python = text_equal(*tool, "Python");
        return conclude(
            evaluation, VERDICT_DENY,
            xstrdup(python ? "python would run outside the sandbox, which is on; use bash"
                           : "the sandbox is read-only; /sandbox on or --sandbox on allows edits"));
    }
    return false;
}

static bool deny_by_place(const struct evaluation *evaluation)
{
    const struct place *place = evaluation->request->place;
    bool edits = evaluation->request->action == ACTION_EDIT;
    if (place && edits && place->backend_denies_write)
        return conclude(evaluation, VERDICT_DENY,
                        xformat("%s is outside the project, where the %s allows no write; the "
                                "user can grant it with /sandbox allow write",
                                place->path, traits_of(&evaluation->settings->policy).backend));
    if (!place || !evaluation->host->parent)
        return false;
    if (place->zone == ZONE_FORBIDDEN && !place->grant)
        return conclude(
            evaluation, VERDICT_DENY,
            xstrdup("a sub-agent's file tools stay inside its worktree; use relative paths"));
    bool is_read_only =
        place->zone == ZONE_SHARED || place->zone == ZONE_PROTECTED || place->grant == GRANT_READ;
    return edits && is_read_only &&
           conclude(evaluation, VERDICT_DENY, xformat("a sub-agent can only read %s", place->path));
}

static bool deny_by_rule(const struct evaluation *evaluation)
{
    const char *rule = find_restriction(evaluation, VERDICT_DENY);
    return rule && conclude(evaluation, VERDICT_DENY, xformat("the deny rule %s", rule));
}

bool permissions_guards_secret(const struct settings *settings, const struct host *host,
                               const char *path)
{
    AUTO_FREE char *original = path_original(host, path);
    return strings_contain(&settings->secret_files, original);
}

const char *permissions_concealment(const struct settings *settings, const struct host *host,
                                    const char *path)
{
    if (permissions_guards_secret(settings, host, path))
        return HOLDS_SECRET;
    const struct host *owner = host->parent ? host->parent : host;
    AUTO_FREE char *original = path_original(host, path);
    const struct policy *policy = &settings->policy;
    for (size_t i = 0; policy->mode != SANDBOX_OFF && i < policy->hide.count; i++) {
        AUTO_FREE char *hidden = path_expand(policy->hide.items[i], owner->project, owner->home);
        AUTO_FREE char *real = route_real_path(hidden);
        if (real && path_within(original, real))
            return IS_HIDDEN;
    }
    AUTO(hiding) hiding = {0};
    const char *relative = path_below(original, owner->project);
    if (policy->mode == SANDBOX_OFF || !relative)
        return NULL;
    hiding_read(&hiding, host, &policy->hide);
    return hiding_covers(&hiding, relative) ? IS_HIDDEN : NULL;
}

static bool deny_secret_settings(const struct evaluation *evaluation)
{
    const struct place *place = evaluation->request->place;
    return place &&
           permissions_guards_secret(evaluation->settings, evaluation->host, place->path) &&
           conclude(evaluation, VERDICT_DENY, xstrdup(HOLDS_SECRET));
}

/* Applies the restrictions of one verdict to the other names of the file. */
static bool restrict_by_link(const struct evaluation *evaluation, enum verdict verdict)
{
    for (size_t i = 0; i < evaluation->other_names.count; i++) {
        char *name = evaluation->other_names.items[i];
        const struct place place = {.named = name, .path = name};
        struct permission_request request = *evaluation->request;
        request.place = &place;
        const struct evaluation other = {evaluation->settings, evaluation->host,
                                         .request = &request};
        const char *rule = find_restriction(&other, verdict);
        AUTO_FREE char *reason =
            rule ? xformat("the %s rule %s covers that", verdict_name(verdict), rule)
                 : xstrdup(permissions_concealment(evaluation->settings, evaluation->host, name));
        if (reason)
            return conclude(evaluation, verdict,
                            xformat("it is a hard link to %s, and %s", name, reason));
    }
    return false;
}

static bool deny_by_link(const struct evaluation *evaluation)
{
    return restrict_by_link(evaluation, VERDICT_DENY);
}

static bool ask_by_link(const struct evaluation *evaluation)
{
    return restrict_by_link(evaluation, VERDICT_ASK);
}

static bool deny_by_plan_mode(const struct evaluation *evaluation)
{
    const struct permission_request *request = evaluation->request;
    bool acts =
        request->action == ACTION_EDIT || (request->action == ACTION_RUN && !request->only_reads);
    if (evaluation->settings->mode == MODE_PLAN && request->reading_obstacle)
        return conclude(evaluation, VERDICT_DENY,
                        xformat("plan mode cannot hold this command to reading what is allowed, "
                                "since %s; use the file tools",
                                request->reading_obstacle));
    return evaluation->settings->mode == MODE_PLAN &&
           (acts || (is_outside(request) && !is_granted(request))) &&
           conclude(evaluation, VERDICT_DENY,
                    xstrdup("plan mode only reads the project; /mode or --mode changes it"));
}

/* Only the user can let a command leave the sandbox. No mode, rule or hook answers for them. */
static bool ask_before_leaving_sandbox(const struct evaluation *evaluation)
{
    const char *reason = evaluation->request->outside_reason;
    if (!reason)
        return false;
    if (evaluation->settings->policy.mode == SANDBOX_READ_ONLY || evaluation->host->parent)
        return conclude(evaluation, VERDICT_DENY,
                        xformat("no command leaves %s", evaluation->host->parent
                                                            ? "a sub-agent's sandbox"
                                                            : "a read-only sandbox"));
    AUTO_FREE char *shown = text_first_line(reason, MAX_REASON);
    return conclude(
        evaluation, VERDICT_ASK,
        xformat("the model wants to run this without the sandbox, and says \"%s\"", shown));
}

static bool ask_before_server(const struct evaluation *evaluation)
{
    const struct permission_request *request = evaluation->request;
    return request->server && !request->server_is_confined &&
           evaluation->settings->policy.mode == SANDBOX_READ_ONLY &&
           conclude(evaluation, VERDICT_ASK,
                    xformat("the server %s is unconfined, which always asks under read-only",
                            request->server));
}

/* No rule or hook answers this question. Only without a sandbox and in auto mode are git's files
 * as open as dgc's own. */
static bool ask_by_danger(const struct evaluation *evaluation)
{
    const struct place *place = evaluation->request->place;
    const struct settings *settings = evaluation->settings;
    bool is_unguarded = settings->policy.mode == SANDBOX_OFF && settings->mode == MODE_AUTO;
    return place && place->danger && (place->is_obeyed || !is_unguarded) &&
           conclude(evaluation, VERDICT_ASK, xformat("%s, so an edit always asks", place->danger));
}

static bool ask_by_rule(const struct evaluation *evaluation)
{
    const char *rule = find_restriction(evaluation, VERDICT_ASK);
    return rule && conclude(evaluation, VERDICT_ASK, xformat("the ask rule %s", rule));
}

static char *path_rule(const char *tool, const char *path, const char *suffix)
{
    AUTO_FREE char *pattern = glob_escape(path);
    return xformat("%s(/%s%s)", tool, pattern, suffix);
}

static bool ask_by_zone(const struct evaluation *evaluation)
{
    const struct place *place = evaluation->request->place;
    if (!place || (place->zone != ZONE_OUTSIDE && place->zone != ZONE_PROTECTED))
        return false;
    if (is_granted(evaluation->request) ||
        (place->is_hook && evaluation->request->action == ACTION_READ))
        return false;
    const char *what = place->zone == ZONE_OUTSIDE ? "outside the project" : "protected";
    if (evaluation->settings->policy.mode != SANDBOX_OFF)
        return conclude(
            evaluation, VERDICT_ASK,
            xformat("%s is %s, which always asks while the sandbox is on", place->path, what));
    bool harmless = place->zone == ZONE_PROTECTED && evaluation->request->action == ACTION_READ;
    if (harmless || evaluation->settings->mode == MODE_AUTO ||
        (place->zone == ZONE_OUTSIDE && is_allowed(evaluation, OUTSIDE_TOOL)))
        return false;
    if (place->zone == ZONE_OUTSIDE)
        strings_push(&evaluation->decision->rules, path_rule(OUTSIDE_TOOL, place->path, ""));
    return conclude(evaluation, VERDICT_ASK, xformat("%s is %s", place->path, what));
}

static void suggest_for_command(const struct evaluation *evaluation)
{
    AUTO(strings) allowed = {0};
    AUTO(strings) offered = {0};
    AUTO(strings) restrictions = {0};
    collect_patterns(evaluation, VERDICT_ALLOW, NULL, &allowed);
    collect_patterns(evaluation, VERDICT_DENY, NULL, &restrictions);
    collect_patterns(evaluation, VERDICT_ASK, NULL, &restrictions);
    const char *command = evaluation->request->command;
    /* Only the exact line outweighs a doubt that it keeps clear of the restrictions. */
    if (commands_obstacle(&restrictions, &evaluation->line) ||
        commands_may_expand_to(&restrictions, &evaluation->line))
        prefix_suggest_exact(command, &offered);
    else
        prefix_suggest(command, &evaluation->line, &allowed, &offered);
    for (size_t i = 0; i < offered.count; i++)
        strings_format(&evaluation->decision->rules, "Bash(%s)", offered.items[i]);
}

static void suggest_rules(const struct evaluation *evaluation)
{
    const struct permission_request *request = evaluation->request;
    const struct host *owner =
        evaluation->host->parent ? evaluation->host->parent : evaluation->host;
    struct strings *rules = &evaluation->decision->rules;
    if (request->place && request->place->zone == ZONE_PROJECT)
        strings_push(rules, path_rule("Edit", owner->project, "/**"));
    else if (request->place)
        strings_push(rules, path_rule("Edit", request->place->path, ""));
    else if (request->command)
        suggest_for_command(evaluation);
    else if (request->url)
        urls_suggest_rule(request->url, rules);
    else
        strings_add(rules, request->tool);
}

/* A command that cannot be known cannot be shown to keep clear of the deny and ask rules. */
static bool ask_if_unknown(const struct evaluation *evaluation)
{
    AUTO(strings) restrictions = {0};
    AUTO(strings) grants = {0};
    collect_patterns(evaluation, VERDICT_DENY, NULL, &restrictions);
    collect_patterns(evaluation, VERDICT_ASK, NULL, &restrictions);
    collect_patterns(evaluation, VERDICT_ALLOW, NULL, &grants);
    const char *obstacle = commands_obstacle(&restrictions, &evaluation->line);
    if (!obstacle || commands_match_exactly(&grants, evaluation->request->command))
        return false;
    suggest_rules(evaluation);
    return conclude(
        evaluation, VERDICT_ASK,
        xformat("the command has %s, so it cannot be checked against the deny and ask rules",
                obstacle));
}

static bool mode_asks(const struct evaluation *evaluation, enum permission_mode mode)
{
    const struct permission_request *request = evaluation->request;
    if (request->action == ACTION_FETCH)
        return request->host_is_open && mode != MODE_AUTO;
    if (request->action != ACTION_RUN)
        return request->action == ACTION_EDIT && mode < MODE_ACCEPT_EDITS;
    if (mode != MODE_CONFINED)
        return mode != MODE_AUTO;
    return !(request->command || request->server_is_confined) ||
           permissions_boundary_gap(&evaluation->settings->policy);
}

/* The caller frees the result. */
static char *explain_mode(const struct evaluation *evaluation)
{
    const struct permission_request *request = evaluation->request;
    enum permission_mode mode = evaluation->settings->mode;
    const char *gap = permissions_boundary_gap(&evaluation->settings->policy);
    if (request->action == ACTION_FETCH)
        return xformat("%s mode asks before a page from a host that is not listed",
                       permission_mode_name(mode));
    if (mode == MODE_CONFINED && gap)
        return xformat("confined mode needs a boundary, and %s", gap);
    if (mode == MODE_CONFINED)
        return xstrdup("this tool runs outside the sandbox");
    if (evaluation->line.doubt)
        return xformat("the command has %s", evaluation->line.doubt);
    const char *act = request->server ? "a server's tool" : "a command";
    return xformat("%s mode asks before %s", permission_mode_name(mode),
                   request->action == ACTION_RUN ? act : "an edit");
}

static bool decide_by_mode(const struct evaluation *evaluation)
{
    if (evaluation->request->only_reads || !mode_asks(evaluation, evaluation->settings->mode) ||
        is_allowed(evaluation, NULL))
        return conclude(evaluation, VERDICT_ALLOW, NULL);
    evaluation->decision->routine = true;
    evaluation->decision->offers_confined =
        !mode_asks(evaluation, MODE_CONFINED) &&
        !permissions_boundary_gap(&evaluation->settings->policy);
    suggest_rules(evaluation);
    return conclude(evaluation, VERDICT_ASK, explain_mode(evaluation));
}

static void evaluation_release(struct evaluation *evaluation)
{
    shell_line_release(&evaluation->line);
    strings_release(&evaluation->other_names);
}

void permissions_decide(const struct settings *settings, const struct host *host,
                        const struct permission_request *request, struct decision *decision)
{
    static bool (*const steps[])(const struct evaluation *) = {deny_secret_settings,
                                                               deny_by_sandbox,
                                                               deny_by_place,
                                                               deny_by_rule,
                                                               deny_by_link,
                                                               deny_by_plan_mode,
                                                               ask_before_leaving_sandbox,
                                                               ask_before_server,
                                                               ask_by_danger,
                                                               ask_by_rule,
                                                               ask_by_link,
                                                               ask_by_zone,
                                                               ask_if_unknown,
                                                               decide_by_mode};
    AUTO(evaluation) evaluation = {settings, host, request, .decision = decision};
    AUTO(hard_links) links = {0};
    /* Writing shows nothing of the file, and changes only those other names that are allowed. */
    if (request->place && !text_equal(request->tool, "Write"))
        hard_links_find(request->links ? request->links : &links, settings, host,
                        request->place->path, &evaluation.other_names);
    if (request->command)
        shell_lex(request->command, &evaluation.line);
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        if (steps[i](&evaluation))
            return;
    }
}

bool permissions_rule_applies(const struct host *host, const char *rule,
                              const struct permission_request *request)
{
    AUTO(evaluation) evaluation = {.host = host, .request = request};
    if (!request->command)
        return restricts(&evaluation, rule);
    shell_lex(request->command, &evaluation.line);
    AUTO(rule) parsed = {0};
    AUTO(strings) patterns = {0};
    if (rule_parse(&parsed, rule, NULL) && parsed.pattern && names_tool(&parsed, request))
        strings_add(&patterns, parsed.pattern);
    return commands_obstacle(&patterns, &evaluation.line) || restricts(&evaluation, rule);
}

void decision_release(struct decision *decision)
{
    free_pointer(&decision->reason);
    strings_release(&decision->rules);
    *decision = (struct decision){0};
}
