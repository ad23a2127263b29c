#include "sandbox/boundary/home_links.h"

#include "base/path.h"
#include "base/text.h"
#include "base/variables.h"
#include "sandbox/boundary/mount_points.h"

bool home_links_make(const struct plan *plan, struct error *error)
{
    if (plan->layout != LAYOUT_IN_PLACE)
        return true;
    AUTO_FREE char *stored = xstrdup(variables_get(&plan->environment, "HOME"));
    const struct plan_rule home = {PLAN_PRIVATE, plan->host->home, .source = stored};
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
