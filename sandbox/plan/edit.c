#include "sandbox/plan/edit.h"

#include <stdlib.h>
#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "base/variables.h"

void plan_rules_set(struct plan_rules *rules, enum plan_access access, const char *path,
                    const char *source, const char *reason)
{
    struct plan_rule rule = {access, xstrdup(path), xstrdup(source), reason, {0}, NULL};
    size_t index = plan_rules_position(rules, rule.path);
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
    free(rule->kept);
    strings_release(&rule->links);
    rules->count--;
    memmove(rule, rule + 1, (rules->count - index) * sizeof(*rule));
}

void plan_rules_release(struct plan_rules *rules)
{
    while (rules->count)
        plan_rules_remove(rules, rules->count - 1);
    free_pointer(&rules->items);
}

void plan_add_links(struct plan *plan, const struct route *route, const char *reason)
{
    for (size_t i = 0; i < route->links.count; i++) {
        const char *link = route->links.items[i];
        if (!plan_rules_at(&plan->paths, link))
            plan_rules_set(&plan->paths, PLAN_LINK, link, route->targets.items[i], reason);
    }
}

struct plan_rule *plan_add_route(struct plan *plan, enum plan_access access,
                                 const struct route *route, const char *reason)
{
    plan_add_links(plan, route, reason);
    plan_rules_set(&plan->paths, access, route->real, NULL, reason);
    struct plan_rule *rule = &plan->paths.items[plan_rules_position(&plan->paths, route->real)];
    strings_extend(&rule->links, &route->links);
    return rule;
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

void plan_supply_program(struct plan *plan, const char *directory, const char *name,
                         const char *script, const char *reason)
{
    const struct plan_rule *rule = plan_supply_directory(plan, directory, reason);
    AUTO_FREE char *file = path_join(rule->source, name);
    plan_add_file(plan, file, script, 0500);
    const char *search = variables_get(&plan->environment, "PATH");
    AUTO_FREE char *longer = xformat("%s:%s", rule->path, search);
    if (!text_after(search, rule->path))
        variables_set(&plan->environment, "PATH", longer);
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

bool plan_has_rule_below(const struct plan *plan, const char *directory)
{
    AUTO_FREE char *start = xformat("%s/", directory);
    size_t index = plan_rules_position(&plan->paths, start);
    return index < plan->paths.count && text_after(plan->paths.items[index].path, start);
}

bool plan_has_rule_within(const struct plan *plan, const char *directory)
{
    return plan_rules_at(&plan->paths, directory) || plan_has_rule_below(plan, directory);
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

bool plan_has_proxy(const struct plan *plan)
{
    const struct policy *policy = &plan->policy;
    return plan->layout == LAYOUT_MOUNTED && !policy->network && policy->mode != SANDBOX_OFF;
}

bool plan_may_go_online(const struct plan *plan)
{
    return plan_is_online(plan) || (plan_has_proxy(plan) && plan->policy.mode == SANDBOX_ON);
}

void plan_release(struct plan *plan)
{
    policy_release(&plan->policy);
    roots_release(&plan->roots);
    plan_rules_release(&plan->paths);
    plan_rules_release(&plan->controls);
    strings_release(&plan->repositories);
    strings_release(&plan->environment);
    free_pointer(&plan->storage);
    free_pointer(&plan->supplies);
    for (; plan->file_count; plan->file_count--) {
        free(plan->files[plan->file_count - 1].path);
        free(plan->files[plan->file_count - 1].text);
    }
    free_pointer(&plan->files);
    strings_release(&plan->warnings);
    if (plan->memory)
        plan->free_memory(plan->memory);
    plan->memory = NULL;
}
