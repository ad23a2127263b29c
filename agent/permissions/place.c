#include "agent/permissions/place.h"

#include "base/path.h"
#include "base/text.h"
#include "base/variables.h"

void place_release(struct place *place)
{
    free_pointer(&place->named);
    free_pointer(&place->path);
    free_pointer(&place->stored);
    free_pointer(&place->danger);
}

/* The private home does not count: to a file tool the home is the user's real one, wherever that
 * lies. */
bool zone_is_private(const struct plan *plan, const char *path)
{
    const struct plan_rule *rule = plan_rules_over(&plan->paths, path);
    if (rule && rule->access == PLAN_LINK)
        rule = plan_rules_above(&plan->paths, rule->path);
    return rule && rule->access == PLAN_PRIVATE &&
           (text_equal(rule->path, variables_get(&plan->environment, "TMPDIR")) ||
            text_equal(rule->path, "/var/tmp"));
}

/* Letter case is ignored, since on some file systems .GIT is .git. */
static bool is_under(const char *path, const char *directory)
{
    AUTO_FREE char *lowered_path = text_lowered(path);
    AUTO_FREE char *lowered_directory = text_lowered(directory);
    return path_within(lowered_path, lowered_directory);
}

bool zone_is_copied_hook(const struct plan *plan, const char *path)
{
    const struct plan_rule *rule = plan_rules_over(&plan->controls, path);
    const char *relative = path_below(path, plan->host->project);
    AUTO_FREE char *lowered = relative ? text_lowered(relative) : NULL;
    return lowered && rule && rule->access == PLAN_COPIED && !is_under(relative, ".dgc") &&
           !text_holds_any(lowered, (const char *const[]){".git/", NULL});
}

static enum zone project_zone(const struct plan *plan, const char *path)
{
    const char *relative = path_below(path, plan->host->project);
    if (plan->policy.mode == SANDBOX_OFF)
        return is_under(relative, ".git") || is_under(relative, ".dgc") ? ZONE_PROTECTED
                                                                        : ZONE_PROJECT;
    enum zone zone = ZONE_PROJECT;
    for (size_t i = 0; i < plan->controls.count; i++) {
        const struct plan_rule *rule = &plan->controls.items[i];
        if (rule->access == PLAN_PINNED || !is_under(path, rule->path))
            continue;
        if (rule->access == PLAN_MASKED)
            return ZONE_HIDDEN;
        zone = ZONE_PROTECTED;
    }
    return zone;
}

/* Shared folders are those that the worktree has a link to, which its history is not. */
static enum zone zone_beyond_worktree(const struct plan *plan, const char *path)
{
    const struct host *host = plan->host;
    const struct plan_rule *rule = plan_rules_over(&plan->paths, path);
    if (rule && rule->access == PLAN_MASKED)
        return ZONE_FORBIDDEN;
    for (size_t i = 0; i < host->shared_paths.count; i++) {
        const char *relative = path_below(host->shared_paths.items[i], host->parent->project);
        if (relative && path_within(path, host->shared_paths.items[i]))
            return ZONE_SHARED;
    }
    return ZONE_FORBIDDEN;
}

enum zone zone_of(const struct plan *plan, const char *path)
{
    if (path_within(path, plan->host->project))
        return project_zone(plan, path);
    if (zone_is_private(plan, path))
        return ZONE_PRIVATE;
    return plan->host->parent ? zone_beyond_worktree(plan, path) : ZONE_OUTSIDE;
}

static bool is_within_any(const struct plan *plan, const struct strings *granted, const char *path)
{
    for (size_t i = 0; i < granted->count; i++) {
        AUTO_FREE char *named = plan_expand(plan, granted->items[i]);
        AUTO_FREE char *real = route_real_path(named);
        if (real && path_within(path, real))
            return true;
    }
    return false;
}

/* The plan has the last word, since it covers the credentials and dgc's state inside a grant. */
enum grant_kind grant_of(const struct plan *plan, const char *path)
{
    const struct host *host = plan->host;
    const struct plan_rule *rule = plan_verdict(plan, path);
    enum zone zone = zone_of(plan, path);
    if (plan->policy.mode == SANDBOX_OFF || (zone != ZONE_OUTSIDE && zone != ZONE_FORBIDDEN) ||
        !rule || !plan_shows(plan, path) || rule->access == PLAN_MASKED ||
        path_within(path, host->state) ||
        (host->parent && path_within(path, host->parent->project)))
        return GRANT_NONE;
    if (is_within_any(plan, &plan->policy.write_allow, path))
        return rule->access == PLAN_WRITE ? GRANT_WRITE : GRANT_READ;
    return is_within_any(plan, &plan->policy.read_allow, path) ? GRANT_READ : GRANT_NONE;
}

enum zone zone_of_change(const struct plan *plan, const char *path)
{
    enum zone zone = project_zone(plan, path);
    /* A file or a link in the place of a directory decides what is below it. */
    for (size_t i = 0; zone == ZONE_PROJECT && i < plan->controls.count; i++) {
        if (is_under(plan->controls.items[i].path, path))
            zone = ZONE_PROTECTED;
    }
    return zone;
}
