#include "agent/tools/twins.h"

#include "agent/permissions/danger.h"
#include "agent/workspace/workspaces.h"

/* A question that only the mode asks is answered along with the diff, which names the twins. */
static bool may_edit(const struct tool_use *use, const struct plan *plan,
                     const struct obeyed_files *obeyed, const char *path)
{
    const struct context *context = use->context;
    AUTO(place) place = {xstrdup(path), xstrdup(path), .zone = zone_of(plan, path), .exists = true};
    AUTO(decision) decision = {0};
    struct permission_request request = tool_request(use);
    request.place = &place;
    danger_assess(&place, plan, obeyed);
    if (place.zone != ZONE_PROJECT || place.danger || zone_is_copied_hook(plan, path))
        return false;
    permissions_decide(&context->config->settings, context->host, &request, &decision);
    return decision.verdict == VERDICT_ALLOW ||
           (decision.routine && (use->preview || use->approved_basis));
}

void twins_find(const struct tool_use *use, struct strings *twins)
{
    AUTO(strings) names = {0};
    if (!workspace_of(use->context)->is_remote)
        hard_links_in_project(use->context->host, use->place.stored, &names);
    const struct plan *plan = names.count ? sandbox_plan(use->context->sandbox, NULL) : NULL;
    if (!plan)
        return;
    AUTO(obeyed_files) obeyed = {0};
    obeyed_files_search(&obeyed, plan);
    for (size_t i = 0; i < names.count; i++) {
        if (may_edit(use, plan, &obeyed, names.items[i]))
            strings_add(twins, names.items[i]);
    }
}
