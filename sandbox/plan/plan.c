#include "sandbox/plan/plan.h"

#include <stdlib.h>
#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "base/variables.h"

/* The index of the first rule that does not sort before `path`. */
static size_t position_of(const struct plan_rules *rules, const char *path)
{
    size_t low = 0;
    size_t high = rules->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(rules->items[middle].path, path) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct plan_rule *plan_rules_at(const struct plan_rules *rules, const char *path)
{
    size_t index = position_of(rules, path);
    bool found = index < rules->count && text_equal(rules->items[index].path, path);
    return found ? &rules->items[index] : NULL;
}

void plan_rules_set(struct plan_rules *rules, enum plan_access access, const char *path,
                    const char *source, const char *reason)
{
    struct plan_rule rule = {access, xstrdup(path), xstrdup(source), reason};
    size_t index = position_of(rules, rule.path);
    if (plan_rules_at(rules, rule.path))
        plan_rules_remove(rules, index);
    rules->items = array_grow(rules->items, rules->count, sizeof(rule));
    memmove(rules->items + index + 1, rules->items + index, (rules->count - index) * sizeof(rule));
    rules->items[index] = rule;
    rules->count++;
}

void plan_rules_remove(struct plan_rules *rules, size_t index)
{
    struct plan_rule *rule = &rules->items[index];
    free(rule->path);
    free(rule->source);
    rules->count--;
    memmove(rule, rule + 1, (rules->count - index) * sizeof(*rule));
}

void plan_rules_release(struct plan_rules *rules)
{
    while (rules->count)
        plan_rules_remove(rules, rules->count - 1);
    free_pointer(&rules->items);
}

const struct plan_rule *plan_rules_over(const struct plan_rules *rules, const char *path)
{
    for (size_t i = rules->count; i-- > 0;) {
        if (path_within(path, rules->items[i].path))
            return &rules->items[i];
    }
    return NULL;
}

const struct plan_rule *plan_rules_above(const struct plan_rules *rules, const char *path)
{
    AUTO_FREE char *parent = path_parent(path);
    return plan_rules_over(rules, parent);
}

const struct plan_rule *plan_verdict(const struct plan *plan, const char *path)
{
    const struct plan_rule *control = plan_rules_over(&plan->controls, path);
    if (control && control->access != PLAN_PINNED)
        return control;
    return plan_rules_over(&plan->paths, path);
}

bool plan_shows(const struct plan *plan, const char *path)
{
    const struct plan_rule *rule = plan_rules_over(&plan->paths, path);
    return rule &&
           (rule->access == PLAN_READ || rule->access == PLAN_WRITE || rule->access == PLAN_CACHE);
}

char *plan_stored_path(const struct plan *plan, const char *path)
{
    const struct plan_rule *rule = plan_rules_over(&plan->paths, path);
    if (rule && rule->access == PLAN_LINK)
        rule = plan_rules_above(&plan->paths, rule->path);
    return rule && rule->access == PLAN_PRIVATE
               ? path_join(rule->source, path_below(path, rule->path))
               : NULL;
}

void plan_add_links(struct plan *plan, const struct route *route, const char *reason)
{
    for (size_t i = 0; i < route->links.count; i++) {
        const char *link = route->links.items[i];
        if (!plan_rules_at(&plan->paths, link))
            plan_rules_set(&plan->paths, PLAN_LINK, link, route->targets.items[i], reason);
    }
}

void plan_add_route(struct plan *plan, enum plan_access access, const struct route *route,
                    const char *reason)
{
    plan_add_links(plan, route, reason);
    plan_rules_set(&plan->paths, access, route->real, NULL, reason);
}

void plan_add_file(struct plan *plan, const char *path, const char *text, mode_t mode)
{
    plan->files = array_grow(plan->files, plan->file_count, sizeof(*plan->files));
    plan->files[plan->file_count++] = (struct plan_file){xstrdup(path), xstrdup(text), mode};
}

void plan_supply_file(struct plan *plan, const char *path, const char *text, const char *reason)
{
    AUTO_FREE char *source = xformat("%s/%zu", plan->supplies, plan->file_count);
    plan_add_file(plan, source, text, 0400);
    plan_rules_set(&plan->paths, PLAN_SUPPLIED, path, source, reason);
}

const struct plan_rule *plan_supply_directory(struct plan *plan, const char *name,
                                              const char *reason)
{
    AUTO_FREE char *source = path_join(plan->supplies, name);
    AUTO_FREE char *path =
        path_join(plan->layout == LAYOUT_MOUNTED ? "/run/dgc" : plan->supplies, name);
    plan_rules_set(&plan->paths, PLAN_SUPPLIED, path, source, reason);
    return plan_rules_at(&plan->paths, path);
}

const char *plan_home(const struct plan *plan)
{
    const char *home = variables_get(&plan->environment, "HOME");
    return text_equal(home, plan->host->home_as_given) ? plan->host->home : home;
}

bool plan_is_online(const struct plan *plan)
{
    return plan->policy.network || plan->policy.network_allow.count;
}

char *plan_expand(const struct plan *plan, const char *path)
{
    return path_expand(path, plan->host->project, plan->host->home_as_given);
}

bool plan_commands_can_write(const struct plan *plan, const char *path)
{
    const struct host *parent = plan->host->parent;
    bool writable =
        path_within(path, plan->host->project) || (parent && path_within(path, parent->project));
    for (size_t i = 0; !writable && i < plan->policy.write_allow.count; i++) {
        AUTO_FREE char *grant = plan_expand(plan, plan->policy.write_allow.items[i]);
        AUTO_FREE char *real = route_real_path(grant);
        writable = real && path_within(path, real);
    }
    return writable;
}

bool plan_route_is_steerable(const struct plan *plan, const struct route *route)
{
    for (size_t i = 0; i < route->links.count; i++) {
        if (plan_commands_can_write(plan, route->links.items[i]))
            return true;
    }
    return false;
}

void plan_release(struct plan *plan)
{
    policy_release(&plan->policy);
    plan_rules_release(&plan->paths);
    plan_rules_release(&plan->controls);
    strings_release(&plan->environment);
    free_pointer(&plan->supplies);
    for (; plan->file_count; plan->file_count--) {
        free(plan->files[plan->file_count - 1].path);
        free(plan->files[plan->file_count - 1].text);
    }
    free_pointer(&plan->files);
    strings_release(&plan->warnings);
    strings_release(&plan->tracked);
    strings_release(&plan->untracked);
    strings_release(&plan->repositories);
}

bool plan_is_replaceable(const struct plan *plan, const char *path)
{
    AUTO(route) route = {0};
    return *path != '/' || !route_find(&route, path, NULL) ||
           plan_route_is_steerable(plan, &route) || plan_commands_can_write(plan, route.real);
}
