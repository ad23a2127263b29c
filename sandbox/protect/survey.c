#include "sandbox/protect/survey.h"

#include "base/path.h"
#include "base/text.h"
#include "sandbox/plan/edit.h"

void survey_add(struct survey *survey, enum plan_access access, const char *path,
                const char *source, const char *reason)
{
    const struct plan_rule *earlier = plan_rules_at(&survey->found, path);
    if (!text_is_empty(path_below(path, survey->plan->host->project)) &&
        (!earlier || earlier->access < access))
        plan_rules_set(&survey->found, access, path, source, reason);
}

bool survey_locate(struct survey *survey, const char *path, struct route *route)
{
    AUTO(error) error = {0};
    bool found = route_find(route, path, &error);
    bool in_project = route_touches(route, survey->plan->host->project);
    if (!found && in_project && !survey->error.message)
        error_set(&survey->error, "%s", error.message);
    return found && in_project;
}

void survey_watch_links(struct survey *survey, const struct route *route, const char *reason)
{
    for (size_t i = 0; i < route->links.count; i++)
        survey_add(survey, PLAN_WATCHED, route->links.items[i], route->targets.items[i], reason);
}

void survey_protect_route(struct survey *survey, const struct route *route, const char *reason)
{
    survey_watch_links(survey, route, reason);
    survey_add(survey, route->mode ? PLAN_PROTECTED : PLAN_WATCHED, route->real, NULL, reason);
}

void survey_protect(struct survey *survey, const char *path, const char *reason)
{
    AUTO(route) route = {0};
    if (survey_locate(survey, path, &route))
        survey_protect_route(survey, &route, reason);
}

void survey_mask(struct survey *survey, const char *path, const char *reason)
{
    AUTO(route) route = {0};
    if (!survey_locate(survey, path, &route) || !route.mode)
        return;
    survey_watch_links(survey, &route, reason);
    survey_add(survey, PLAN_MASKED, route.real, NULL, reason);
}

void survey_release(struct survey *survey)
{
    plan_rules_release(&survey->found);
    error_release(&survey->error);
}
