#include "sandbox/planning/kept_cache.h"

#include <errno.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/variables.h"
#include "sandbox/plan/edit.h"

static const char reason[] = "the project's own cache (sandbox_cache)";

bool kept_cache_is_wanted(const struct policy *policy, enum layout layout)
{
    return policy->keeps_cache && policy->mode == SANDBOX_ON &&
           (layout == LAYOUT_MOUNTED || layout == LAYOUT_IN_PLACE);
}

static bool can_store(const struct host *host, const char *store, struct error *error)
{
    AUTO_FREE char *path = host_project_state(host, store);
    AUTO(route) route = {0};
    if (!route_find(&route, path, error))
        return false;
    if (route.links.count)
        return error_set(error, "%s is a link", route.links.items[0]);
    while (!file_mode(path) && file_is_missing(errno))
        replace_text(&path, path_parent(path));
    if (!file_is_directory(path))
        return error_set(error, "%s is not a folder", path);
    /* A command may have changed the mode of the cache itself, which a launch puts right. */
    return access(path, W_OK | X_OK) == 0 || (route.mode && errno == EACCES) ||
           error_system(error, "cannot write in %s", path);
}

bool kept_cache_is_possible(const struct host *host, struct error *error)
{
    return can_store(host, KEPT_CACHES, error) && can_store(host, TOOLS_STORE, error);
}

/* A launch has made its storage and its cache by now. A preview makes neither. */
static bool is_ready(const struct plan *plan, const char *kept, struct error *error)
{
    return !file_mode(plan->storage) || access(kept, W_OK | X_OK) == 0 ||
           error_system(error, "cannot write in %s", kept);
}

/* Where the user's ~/.cache is a link that the plan repeats, the cache goes where that leads. A
 * folder of the host's that the plan has in that place, such as a grant, stays. */
static void add_mounted(struct plan *plan, const char *usual, const char *kept)
{
    const struct plan_rule *link = plan_rules_at(&plan->paths, usual);
    bool is_link = link && link->access == PLAN_LINK;
    AUTO_FREE char *path = is_link ? route_locate(usual) : xstrdup(usual);
    if (!plan_rules_at(&plan->paths, path) && !plan_shows(plan, path))
        plan_rules_set(&plan->paths, PLAN_PRIVATE, path, kept, reason);
}

void kept_cache_add_named(struct plan *plan, const char *variable, const char *kept)
{
    const char *value = variables_get_filled(&plan->environment, variable);
    if (plan->layout != LAYOUT_MOUNTED || !value || *value != '/')
        return;
    AUTO_FREE char *path = path_tidy(value);
    const struct plan_rule *over = plan_rules_over(&plan->paths, path);
    if (over && over->access == PLAN_PRIVATE && !text_equal(over->path, path))
        plan_rules_set(&plan->paths, PLAN_PRIVATE, path, kept, reason);
}

static void add_linked(struct plan *plan, const char *usual, const char *kept)
{
    plan_rules_set(&plan->paths, PLAN_PRIVATE, kept, kept, reason);
    AUTO_FREE char *hosts = path_join(plan->host->home, ".cache");
    if (plan_rules_at(&plan->paths, hosts) && plan_shows(plan, hosts))
        return;
    plan_rules_set(&plan->paths, PLAN_LINK, usual, kept, reason);
    if (!variables_get(&plan->environment, "XDG_CACHE_HOME"))
        variables_set(&plan->environment, "XDG_CACHE_HOME", kept);
}

/* Hooks get no kept cache, since they would run what commands left there. */
bool kept_cache_add(struct plan *plan, struct error *error)
{
    if (plan->lane != LANE_COMMANDS || !kept_cache_is_wanted(&plan->policy, plan->layout))
        return true;
    AUTO_FREE char *kept = host_project_state(plan->host, KEPT_CACHES);
    AUTO(error) cause = {0};
    plan->keeps_tools = kept_cache_is_possible(plan->host, &cause);
    if (!plan->keeps_tools || !is_ready(plan, kept, &cause))
        return !plan->policy.requires_cache ||
               error_set(error,
                         "sandbox_cache: %s.\nFix: mend that, or drop the setting to run without.",
                         cause.message);
    AUTO_FREE char *usual = path_join(plan_home(plan), ".cache");
    if (plan->layout == LAYOUT_MOUNTED)
        add_mounted(plan, usual, kept);
    else
        add_linked(plan, usual, kept);
    kept_cache_add_named(plan, "XDG_CACHE_HOME", kept);
    return true;
}
