#include "sandbox/plan/check.h"

#include <fcntl.h>
#include <string.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/variables.h"
#include "sandbox/plan/sensitive.h"

#define ANY_OF(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Returns true when the rule, which may be NULL, lets commands change the host's own file. */
static bool writes(const struct plan_rule *rule)
{
    return rule && (rule->access == PLAN_WRITE || rule->access == PLAN_PINNED);
}

/* Returns true when the rule, which may be NULL, gives commands the host's own file in any way. */
static bool shows(const struct plan_rule *rule)
{
    return writes(rule) ||
           (rule && (rule->access == PLAN_READ || rule->access == PLAN_CACHE ||
                     rule->access == PLAN_SOCKET || rule->access == PLAN_DEVICE ||
                     rule->access == PLAN_PROTECTED || rule->access == PLAN_WATCHED));
}

/* A pin mounts the host's directory again, so it too outranks the paths. A link covers nothing. */
static const struct plan_rule *verdict(const struct plan *plan, const char *path)
{
    const struct plan_rule *control = plan_rules_over(&plan->controls, path);
    const struct plan_rule *rule = control ? control : plan_rules_over(&plan->paths, path);
    return rule && rule->access == PLAN_LINK ? plan_rules_above(&plan->paths, rule->path) : rule;
}

/* A mount moves along with a renamed parent, which would leave its path free. */
static bool can_be_moved(const struct plan *plan, const char *path)
{
    AUTO_FREE char *parent = path_parent(path);
    const struct plan_rule *outer = verdict(plan, parent);
    return writes(outer) && !text_equal(outer->path, parent);
}

static bool is_within(const char *path, const char *directory)
{
    return directory && path_within(path, directory);
}

static bool is_real_path_of(const char *path, const char *const *names)
{
    for (; *names; names++) {
        AUTO_FREE char *real = route_locate(*names);
        if (text_equal(path, real))
            return true;
    }
    return false;
}

/* Returns true when one of `grants` covers `path`, and itself lies within `bound`. */
static bool is_granted(const struct plan *plan, const struct strings *grants, const char *path,
                       const char *bound)
{
    for (size_t i = 0; i < grants->count; i++) {
        AUTO_FREE char *given = plan_expand(plan, grants->items[i]);
        AUTO(route) route = {0};
        if (route_find(&route, given, NULL) && !plan_route_is_steerable(plan, &route) &&
            path_within(path, route.real) && path_within(route.real, bound))
            return true;
    }
    return false;
}

static bool is_shared_temporary(const struct plan *plan, const char *path)
{
    return plan->shares_temporary &&
           is_real_path_of(path, ANY_OF("/tmp", "/var/tmp", host_temporary_directory(plan->host)));
}

static bool is_tidy(const char *path)
{
    return path && path[0] == '/' && (!path[1] || path_is_plain(path + 1));
}

/* The other rules compare paths as text, and backends apply the rules in order. */
static bool check_list(const struct plan *plan, const struct plan_rules *rules, struct error *error)
{
    for (size_t i = 0; i < rules->count; i++) {
        const struct plan_rule *rule = &rules->items[i];
        if (!is_tidy(rule->path) || (i && strcmp(rule[-1].path, rule->path) >= 0))
            return error_set(error, "%s is out of order, or is no plain path", rule->path);
        const char *root = plan_control_root(plan, rule->path);
        bool fits = rules == &plan->controls
                        ? rule->access >= PLAN_PINNED && root && !text_equal(rule->path, root)
                        : rule->access < PLAN_PINNED || rule->access == PLAN_MASKED;
        if (rule->access == PLAN_DEVICES || rule->access == PLAN_PROCESSES)
            fits = fits && text_equal(rule->path, rule->access == PLAN_DEVICES ? "/dev" : "/proc");
        if (rule->access == PLAN_CACHE && rule->source)
            fits = fits && text_equal(rule->source, rule->path);
        if (!fits)
            return error_set(error, "%s has a kind of rule that cannot stand there", rule->path);
    }
    return true;
}

static bool check_form(const struct plan *plan, struct error *error)
{
    return check_list(plan, &plan->paths, error) && check_list(plan, &plan->controls, error);
}

static bool is_kept(const struct plan *plan, const char *source)
{
    AUTO_FREE char *cache = host_project_state(plan->host, "cache");
    AUTO_FREE char *tools = host_project_state(plan->host, TOOLS_STORE);
    AUTO_FREE char *parent = is_tidy(source) ? path_parent(source) : NULL;
    return plan->policy.keeps_cache && plan->policy.mode == SANDBOX_ON &&
           plan->lane == LANE_COMMANDS && (text_equal(source, cache) || text_equal(parent, tools));
}

static bool is_private(const struct plan *plan, const struct plan_rule *rule)
{
    /* Without mounts, a backend gives access to the path itself. */
    if (!is_tidy(rule->source) ||
        (plan->layout != LAYOUT_MOUNTED && !text_equal(rule->source, rule->path)))
        return false;
    if (rule->access == PLAN_SUPPLIED)
        return path_within(rule->source, plan->storage);
    AUTO_FREE char *parent = path_parent(rule->source);
    return text_equal(parent, plan->storage) || is_kept(plan, rule->source);
}

static bool is_copy(const struct plan *plan, const struct plan_rule *rule)
{
    AUTO_FREE char *store = host_project_state(plan->host, COPIES_STORE);
    const char *name = is_tidy(rule->source) ? path_name(rule->source) : "";
    return plan->mounts_late && plan->policy.mode == SANDBOX_ON && plan->lane == LANE_COMMANDS &&
           (text_equal(name, COPY_LIVE) || text_after(name, COPY_LINK_PREFIX)) &&
           path_within(rule->source, store);
}

static bool may_write(const struct plan *plan, const char *path)
{
    const struct policy *policy = &plan->policy;
    const struct host *host = plan->host;
    if (policy->mode == SANDBOX_ON &&
        (path_within(path, host->project) || is_granted(plan, &policy->write_allow, path, "/") ||
         ((policy->worktree_commit || host->links_to_repository) &&
          is_within(path, host->repository))))
        return true;
    return is_within(path, host->scratch) || is_shared_temporary(plan, path);
}

static bool is_allowed_to_change(const struct plan *plan, const struct plan_rule *rule)
{
    const struct policy *policy = &plan->policy;
    switch (rule->access) {
    case PLAN_WRITE:
        return may_write(plan, rule->path);
    case PLAN_PRIVATE:
    case PLAN_SUPPLIED:
        return is_private(plan, rule);
    case PLAN_SOCKET:
        return is_granted(plan, &policy->socket_allow, rule->path, rule->path);
    case PLAN_DEVICE:
        return is_granted(plan, &policy->device_allow, rule->path, rule->path) ||
               policy_grants_gpu(policy, rule->path);
    default:
        return !rule->kept ||
               (is_kept(plan, rule->kept) && is_real_path_of(rule->kept, ANY_OF(rule->kept)));
    }
}

static bool check_writes(const struct plan *plan, struct error *error)
{
    AUTO_FREE char *usual = host_storage_place(plan->host, false);
    AUTO_FREE char *spare = host_storage_place(plan->host, true);
    AUTO_FREE char *place = is_tidy(plan->storage) ? path_parent(plan->storage) : NULL;
    if (!place || !is_real_path_of(place, ANY_OF(usual, spare)))
        return error_set(error, "its private files would not be in dgc's storage");
    for (size_t i = 0; i < plan->paths.count; i++) {
        if (!is_allowed_to_change(plan, &plan->paths.items[i]))
            return error_set(error, "%s is neither the project, private nor granted",
                             plan->paths.items[i].path);
    }
    for (size_t i = 0; i < plan->controls.count; i++) {
        const struct plan_rule *rule = &plan->controls.items[i];
        if (rule->access == PLAN_COPIED && !is_copy(plan, rule))
            return error_set(error, "what would stand for %s is no private copy", rule->path);
    }
    if (plan->policy.mode != SANDBOX_ON && writes(verdict(plan, plan->host->project)))
        return error_set(error, "the project would be writable under read-only");
    for (size_t i = 0; i < plan->file_count; i++) {
        const char *path = plan->files[i].path;
        if (!is_tidy(path) || !path_within(path, plan->storage))
            return error_set(error, "dgc would write %s, outside its storage", path);
    }
    return true;
}

/* A link in ~/.dgc/hooks may lead to a script in a folder beside it, which hooks then need. */
static bool is_for_hooks(const struct plan *plan, const char *path)
{
    AUTO_FREE char *hooks = path_join(plan->host->state, "hooks");
    AUTO(strings) names = {0};
    strings_add(&names, ".");
    directory_list(AT_FDCWD, hooks, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *entry = path_join(hooks, names.items[i]);
        AUTO_FREE char *target = route_locate(entry);
        const char *below = path_below(target, plan->host->state);
        AUTO_FREE char *folder = text_is_empty(below) ? NULL
                                                      : xformat("%s/%.*s", plan->host->state,
                                                                (int)strcspn(below, "/"), below);
        if (is_within(path, folder))
            return true;
    }
    return false;
}

/* Returns true when the user, or dgc for a task, chose this very part of the secret `place`. */
static bool is_chosen(const struct plan *plan, const char *path, const char *place)
{
    const struct policy *policy = &plan->policy;
    const struct host *host = plan->host;
    if (text_equal(path, host->project) || text_equal(path, host->scratch) ||
        (is_within(path, host->repository) && !path_within(place, host->repository)) ||
        (host->parent && strings_contain(&host->shared_paths, path)))
        return true;
    if (text_equal(place, host->state))
        return plan->lane == LANE_HOOKS && is_for_hooks(plan, path);
    return is_granted(plan, &policy->read_allow, path, place) ||
           is_granted(plan, &policy->write_allow, path, place) ||
           is_granted(plan, &policy->socket_allow, path, place);
}

static bool check_secret(const struct plan *plan, const char *place, struct error *error)
{
    const struct plan_rule *over = verdict(plan, place);
    if (shows(over) && file_mode(place) && !is_chosen(plan, place, place))
        return error_set(error, "%s would be shown with %s", place, over->path);
    if (plan->layout == LAYOUT_MOUNTED && !shows(over) && file_mode(place) &&
        can_be_moved(plan, place))
        return error_set(error, "a folder above %s could be renamed", place);
    for (size_t i = 0; i < plan->paths.count; i++) {
        const struct plan_rule *rule = &plan->paths.items[i];
        if (shows(rule) && path_within(rule->path, place) && !is_chosen(plan, rule->path, place))
            return error_set(error, "%s would be shown, and no grant names it", rule->path);
    }
    return true;
}

static bool check_secrets(const struct plan *plan, struct error *error)
{
    const struct host *host = plan->host;
    /* A backend that hides nothing claims nothing. */
    if (plan->layout == LAYOUT_OPEN)
        return true;
    /* A service's home may lie in a directory of the system, and must then be covered. */
    for (size_t i = 0; i < plan->paths.count; i++) {
        const char *path = plan->paths.items[i].path;
        if (shows(&plan->paths.items[i]) && path_within(host->home, path) &&
            (shows(verdict(plan, host->home)) ||
             !(is_shared_temporary(plan, path) ||
               is_real_path_of(path, ANY_OF("/usr", "/usr/local", "/opt", "/etc", "/lib",
                                            "/Library", "/var/db")))))
            return error_set(error, "%s would be shown, which is or holds the home", path);
    }
    AUTO_FREE char *keys = path_join(host->state, "secrets.json");
    AUTO(strings) places = {0};
    sensitive_list_stores(host, &places);
    /* The user chose the project with all that it holds, but never dgc's own files. */
    for (size_t i = places.count; i-- > 0;) {
        if (path_within(places.items[i], host->project))
            strings_remove(&places, i);
    }
    strings_add(&places, host->state);
    strings_push(&places, route_locate(keys));
    strings_push(&places, path_parent(plan->storage));
    for (size_t i = 0; i < places.count; i++) {
        if (!check_secret(plan, places.items[i], error))
            return false;
    }
    return true;
}

static bool check_source(const struct plan *plan, const struct plan_rule *rule, struct error *error)
{
    bool is_stored = rule->access == PLAN_PRIVATE || rule->access == PLAN_SUPPLIED;
    bool is_mounted = is_stored || (shows(rule) && rule->access != PLAN_WATCHED);
    const char *source = is_stored ? rule->source : rule->path;
    AUTO(route) now = {0};
    if (is_mounted && (!route_find(&now, source, NULL) || now.links.count))
        return error_set(error, "%s is not a real path", source);
    /* A command can connect to a socket on a read-only mount too. */
    if (S_ISSOCK(now.mode) && rule->access != PLAN_SOCKET && rule->access != PLAN_PROTECTED)
        return error_set(error, "%s is a socket", source);
    return !plan_route_is_steerable(plan, &(struct route){.links = rule->links}) ||
           error_set(error, "%s was reached through a link that commands can change", source);
}

static bool check_links(const struct plan *plan, struct error *error)
{
    for (size_t i = 0; i < plan->paths.count; i++) {
        const struct plan_rule *rule = &plan->paths.items[i];
        const struct plan_rule *outer = plan_rules_above(&plan->paths, rule->path);
        if (outer && (outer->access == PLAN_LINK || outer->kept))
            return error_set(error, "%s lies below the link or layer %s", rule->path, outer->path);
        if (!check_source(plan, rule, error))
            return false;
    }
    for (size_t i = 0; i < plan->controls.count; i++) {
        if (!check_source(plan, &plan->controls.items[i], error))
            return false;
    }
    return true;
}

/* A sub-agent is shown parts of its parent's project, which no control covers. */
static bool is_shown_in_part(const struct plan *plan, const char *path)
{
    for (size_t i = 0; path_within(path, plan->host->parent->project) && i < plan->paths.count;
         i++) {
        const struct plan_rule *rule = &plan->paths.items[i];
        if (shows(rule) && path_within(rule->path, path) &&
            !text_equal(rule->path, plan->host->project))
            return true;
    }
    return false;
}

/* `gives` says which rules the restriction forbids. Its paths are relative to `base`'s project. */
static bool check_listed(const struct plan *plan, const struct strings *paths,
                         const struct host *base, bool (*gives)(const struct plan_rule *),
                         struct error *error)
{
    for (size_t i = 0; i < paths->count; i++) {
        AUTO_FREE char *path = path_expand(paths->items[i], base->project, base->home_as_given);
        AUTO(route) route = {0};
        if (!route_find(&route, path, error))
            return false;
        /* What is absent needs no mask, but must be watched to stay absent. */
        if (!route.mode && gives == shows)
            continue;
        const struct plan_rule *rule = verdict(plan, route.real);
        bool holds = !gives(rule) && !(rule && rule->access == PLAN_COPIED) &&
                     !(base != plan->host && is_shown_in_part(plan, route.real)) &&
                     !(route.mode && rule && rule->access == PLAN_WATCHED);
        for (size_t j = 0; j < route.links.count; j++)
            holds = holds && !(path_within(route.links.items[j], plan->host->project) &&
                               writes(verdict(plan, route.links.items[j])));
        if (!holds)
            return error_set(error, "%s would not be %s", path,
                             gives == shows ? "hidden" : "protected");
    }
    return true;
}

static bool check_restrictions(const struct plan *plan, struct error *error)
{
    const struct host *host = plan->host;
    if (plan->layout == LAYOUT_MOUNTED && can_be_moved(plan, host->project))
        return error_set(error, "a folder above the project could be renamed");
    for (size_t i = 0; i < plan->controls.count; i++) {
        const struct plan_rule *rule = &plan->controls.items[i];
        AUTO_FREE char *parent = path_parent(rule->path);
        const struct plan_rule *outer = verdict(plan, parent);
        if (rule->access != PLAN_MASKED &&
            !(rule->access == PLAN_PINNED ? writes(outer) : shows(outer)))
            return error_set(error, "the rule for %s would lift the one above it", rule->path);
        if ((rule->access != PLAN_WATCHED && can_be_moved(plan, rule->path)) ||
            (plan->layout == LAYOUT_MOUNTED && can_be_moved(plan, plan_control_root(plan, parent))))
            return error_set(error, "a folder above %s could be renamed", rule->path);
    }
    return check_listed(plan, &plan->policy.protect, host, writes, error) &&
           check_listed(plan, &plan->policy.hide, host, shows, error) &&
           (!host->parent || check_listed(plan, &plan->policy.hide, host->parent, shows, error));
}

static bool check_environment(const struct plan *plan, struct error *error)
{
    for (size_t i = 0; i < plan->environment.count; i++) {
        AUTO_FREE char *name = variable_name(plan->environment.items[i]);
        if (sensitive_variable(name))
            return error_set(error, "%s makes programs load code as they start", name);
        if (host_variable_holds_key(plan->host, plan->environment.items[i]))
            return error_set(error, "%s holds a key of the model", name);
    }
    return true;
}

bool plan_check(const struct plan *plan, const struct policy *policy, const struct host *host,
                struct error *error)
{
    static const struct {
        const char *name;
        bool (*holds)(const struct plan *plan, struct error *error);
    } rules[] = {
        {"form", check_form},
        {"writes", check_writes},
        {"secrets", check_secrets},
        {"links", check_links},
        {"restrictions", check_restrictions},
        {"environment", check_environment},
    };
    /* From here on, and in the backend, the plan's copy of the policy can stand for it. */
    if (plan->host != host || !policy_equal(&plan->policy, policy))
        return error_set(error, "the plan breaks the rule \"form\": it is for other settings.");
    if (policy->mode == SANDBOX_OFF)
        return true;
    AUTO(roots) roots = {0};
    if (!roots_read(&roots, host, error))
        return false;
    struct plan judged = *plan;
    judged.roots = roots;
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        AUTO(error) cause = {0};
        if (!rules[i].holds(&judged, &cause))
            return error_set(
                error,
                "the plan breaks the rule \"%s\": %s.\nFix: look for that path or "
                "name in your settings, your environment and the project's links. If it "
                "is not there, report this as a fault in dgc.",
                rules[i].name, cause.message);
    }
    return true;
}
