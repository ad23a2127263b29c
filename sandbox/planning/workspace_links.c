#include "sandbox/planning/workspace_links.h"

#include "base/directory.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/plan/edit.h"

/* Each link may take three of bubblewrap's arguments, of which it accepts 9,000. */
enum {
    MAX_RULES = 1500
};

static void link_entries(struct plan *plan, const char *theirs)
{
    const struct host *host = plan->host;
    AUTO_FREE char *ours = path_join(host->project, path_below(theirs, host->parent->project));
    AUTO_CLOSE int directory = directory_open_real(ours);
    AUTO(strings) names = {0};
    directory_list(directory, ".", &names);
    for (size_t i = 0; i < names.count && plan->paths.count < MAX_RULES; i++) {
        AUTO_FREE char *link = path_join(theirs, names.items[i]);
        AUTO_FREE char *target = path_join(ours, names.items[i]);
        if (names.items[i][0] != '.' && !plan_has_rule_within(plan, link))
            plan_rules_set(&plan->paths, PLAN_LINK, link, target, "the sub-agent's own source");
    }
}

void workspace_links_add(struct plan *plan)
{
    const struct host *host = plan->host;
    if (!host->parent || plan->layout != LAYOUT_MOUNTED)
        return;
    AUTO(strings) folders = {0};
    for (size_t i = 0; i < host->shared_paths.count; i++) {
        const char *shared = host->shared_paths.items[i];
        if (!text_equal(path_name(shared), "node_modules") || !plan_shows(plan, shared))
            continue;
        AUTO_FREE char *folder = path_parent(shared);
        for (; path_within(folder, host->parent->project);
             replace_text(&folder, path_parent(folder)))
            strings_add_once(&folders, folder);
    }
    for (size_t i = 0; i < folders.count; i++)
        link_entries(plan, folders.items[i]);
}
