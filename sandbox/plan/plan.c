#include "sandbox/plan/plan.h"

#include <string.h>

#include "base/path.h"
#include "base/text.h"

size_t plan_rules_position(const struct plan_rules *rules, const char *path)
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
    size_t index = plan_rules_position(rules, path);
    bool found = index < rules->count && text_equal(rules->items[index].path, path);
    return found ? &rules->items[index] : NULL;
}

const struct plan_rule *plan_rules_over(const struct plan_rules *rules, const char *path)
{
    AUTO_FREE char *place = xstrdup(path);
    for (;;) {
        const struct plan_rule *rule = plan_rules_at(rules, place);
        char *slash = strrchr(place, '/');
        if (rule || !slash || !place[1])
            return rule;
        slash[slash == place] = '\0';
    }
}

const struct plan_rule *plan_rules_above(const struct plan_rules *rules, const char *path)
{
    AUTO_FREE char *parent = path_parent(path);
    return plan_rules_over(rules, parent);
}

const char *plan_control_root(const struct plan *plan, const char *path)
{
    if (path_within(path, plan->host->project))
        return plan->host->project;
    const struct plan_rule *rule = plan_rules_over(&plan->paths, path);
    for (size_t i = 0; rule && rule->access == PLAN_WRITE && i < plan->repositories.count; i++) {
        if (path_within(rule->path, plan->repositories.items[i]))
            return rule->path;
    }
    return NULL;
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

char *plan_guest_path(const struct plan *plan, const char *path)
{
    const char *relative = plan->guest_project ? path_below(path, plan->host->project) : NULL;
    return relative ? path_join(plan->guest_project, relative) : xstrdup(path);
}

char *plan_expand(const struct plan *plan, const char *path)
{
    return path_expand(path, plan->host->project, plan->host->home_as_given);
}

/* The answer is the same under read-only, which the user can lift at any time. */
static bool is_writable_now(const struct plan *plan, const char *path)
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

bool plan_commands_can_write(const struct plan *plan, const char *path)
{
    return is_writable_now(plan, path) || roots_cover(&plan->roots, path);
}

bool plan_route_is_steerable(const struct plan *plan, const struct route *route)
{
    for (size_t i = 0; i < route->links.count; i++) {
        const char *link = route->links.items[i];
        if (is_writable_now(plan, link) || roots_have_changed(&plan->roots, link))
            return true;
    }
    return false;
}

/* A program loads files from beside any link to it, so even an unchanged link counts. */
bool plan_is_replaceable(const struct plan *plan, const char *path)
{
    AUTO(route) route = {0};
    bool replaceable = *path != '/' || !route_find(&route, path, NULL) ||
                       plan_commands_can_write(plan, route.real);
    for (size_t i = 0; !replaceable && i < route.links.count; i++)
        replaceable = plan_commands_can_write(plan, route.links.items[i]);
    return replaceable;
}
