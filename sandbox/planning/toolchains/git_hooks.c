#include "sandbox/planning/toolchains/git_hooks.h"

#include <fcntl.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "sandbox/plan/stores.h"
#include "sandbox/planning/toolchains/places.h"

static const char reason[] = "your git hooks (core.hooksPath)";

struct hooks {
    struct plan *plan;
    const struct strings *concealed;
    /* Why nothing new may be shown, or NULL. */
    const char *obstacle;
    /* The project's repository names no hooks of its own, so these would be missed. */
    bool are_in_force;
};

/* Returns static words for why the end of `route`, which is hidden so far, stays so, or NULL. */
static const char *find_obstacle(const struct hooks *hooks, const char *path,
                                 const struct route *route)
{
    const struct plan *plan = hooks->plan;
    AUTO(route) showable = {0};
    if (hooks->obstacle)
        return hooks->obstacle;
    if (plan_route_is_steerable(plan, route))
        return "a command could have made a link on the way";
    if (!place_find_showable(plan, hooks->concealed, path, &showable) ||
        path_within(plan->host->project, route->real))
        return "that place holds more than hooks";
    return NULL;
}

static void warn(const struct hooks *hooks, const char *path, const char *cause, const char *fix)
{
    if (hooks->are_in_force)
        strings_format(&hooks->plan->warnings,
                       "Git runs no hook from %s (core.hooksPath) in the sandbox, because %s. %s.",
                       path, cause, fix);
}

/* Returns true when commands can see the end of `route` afterwards. */
static bool show(const struct hooks *hooks, const char *path, const struct route *route)
{
    struct plan *plan = hooks->plan;
    if (plan_shows(plan, route->real)) {
        if (!hooks->obstacle && !plan_route_is_steerable(plan, route))
            plan_add_links(plan, route, reason);
        return true;
    }
    if (stores_are_near(plan->host, route->real)) {
        warn(hooks, path, "credentials are kept there", "Give the hooks a folder of their own");
        return false;
    }
    const char *obstacle = find_obstacle(hooks, path, route);
    if (obstacle)
        warn(hooks, path, obstacle, "To show it, grant its real path with /sandbox allow read");
    else
        plan_add_route(plan, PLAN_READ, route, reason);
    return !obstacle;
}

/* Only programs are followed, so a stray link to a document uncovers nothing. */
static void show_linked_hooks(const struct hooks *hooks, const char *directory)
{
    AUTO(strings) names = {0};
    AUTO(strings) others = {0};
    directory_list_kinds(AT_FDCWD, directory, &names, &others);
    for (size_t i = 0; i < others.count; i++) {
        AUTO_FREE char *path = path_join(directory, others.items[i]);
        AUTO(route) route = {0};
        if (route_find(&route, path, NULL) && S_ISREG(route.mode) &&
            (route.mode & (S_IXUSR | S_IXGRP | S_IXOTH)))
            show(hooks, path, &route);
    }
}

void git_hooks_add(struct plan *plan, const struct host_config *config,
                   const struct strings *concealed)
{
    const struct git_setting *setting = git_config_find(&config->user, "core.hookspath");
    /* A sub-agent's repository names hooks of its own. */
    if (!setting || !*setting->value || plan->host->parent)
        return;
    struct hooks hooks = {plan, concealed,
                          .are_in_force = host_config_find(config, setting->key) == setting};
    if (!host_config_is_users(config, &plan->roots, setting))
        hooks.obstacle = "a command could have written that setting";
    else if (plan->layout == LAYOUT_GUEST)
        hooks.obstacle = "a guest gets no programs of the host's";
    else if (plan->policy.hides_toolchains)
        hooks.obstacle = "sandbox_toolchains is off";
    AUTO_FREE char *path = plan_expand(plan, git_path_value(setting->value));
    AUTO(route) route = {0};
    if (route_find(&route, path, NULL) && S_ISDIR(route.mode) && show(&hooks, path, &route))
        show_linked_hooks(&hooks, route.real);
}
