#include "sandbox/boundary/home_links.h"

#include <unistd.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/variables.h"
#include "sandbox/boundary/mount_points.h"
#include "sandbox/planning/kept_cache.h"
#include "sandbox/planning/kept_tools.h"

/* The home outlasts a change of settings, and the link would then lead where commands cannot go. */
static void unlink_withdrawn(const struct plan *plan, int home, const char *folder,
                             const char *store)
{
    AUTO_CLOSE int parent = directory_open_parent(home, folder);
    AUTO_FREE char *target = parent < 0 ? NULL : file_link_target(parent, path_name(folder));
    AUTO_FREE char *kept = target ? host_project_state(plan->host, store) : NULL;
    if (target && path_within(target, kept) && !plan_rules_at(&plan->paths, target))
        unlinkat(parent, path_name(folder), 0);
}

bool home_links_make(const struct plan *plan, struct error *error)
{
    if (plan->layout != LAYOUT_IN_PLACE)
        return true;
    AUTO_FREE char *stored = xstrdup(variables_get(&plan->environment, "HOME"));
    const struct plan_rule home = {PLAN_PRIVATE, plan->host->home, .source = stored};
    AUTO_CLOSE int top = directory_open_real(stored);
    unlink_withdrawn(plan, top, ".cache", KEPT_CACHES);
    for (const char *const *folder = kept_tool_folders; *folder; folder++)
        unlink_withdrawn(plan, top, *folder, TOOLS_STORE);
    for (size_t i = 0; i < plan->paths.count; i++) {
        const struct plan_rule *rule = &plan->paths.items[i];
        const struct plan_rule *outer = plan_rules_above(&plan->paths, rule->path);
        bool shown =
            rule->access == PLAN_READ || rule->access == PLAN_WRITE || rule->access == PLAN_LINK;
        bool topmost = !outer || path_within(home.path, outer->path);
        if (shown && topmost && !text_is_empty(path_below(rule->path, home.path)) &&
            !mount_point_make(&home,
                              &(struct plan_rule){PLAN_LINK, rule->path, .source = rule->path}))
            return error_system(error, "cannot link %s into the private home", rule->path);
    }
    return true;
}
