#include "sandbox/protect/git_inspection.h"

#include "sandbox/protect/environments.h"
#include "sandbox/protect/git_links.h"
#include "sandbox/protect/nested.h"

#define STEP_LINKS "links"
#define STEP_REBASES "rebases"

static void inspect_nested(struct git_inspection *git, struct inspection *inspection, bool searches)
{
    struct plan *plan = inspection->plan;
    AUTO(nested) nested = {0};
    size_t before = inspection->findings;
    nested_renew(plan);
    if (searches && !git->has_searched)
        survey_step_expire(plan, STEP_NESTED);
    if (!survey_step_begin(plan, STEP_NESTED))
        return;
    nested_inspect(inspection, searches ? NESTED_SEARCH : NESTED_LINKED, &nested);
    survey_step_end(plan, inspection->findings == before);
    git->has_searched = searches;
    strings_release(&git->nested);
    strings_extend(&git->nested, &nested.git_dirs);
    survey_step_expire(plan, STEP_LINKS);
    survey_step_expire(plan, STEP_REBASES);
}

static void list_entered(const struct git_inspection *git, const struct inspection *inspection,
                         struct strings *git_dirs)
{
    strings_extend(git_dirs, &git->nested);
    for (size_t i = 0; i < inspection->trusted->count; i++)
        strings_add(git_dirs, inspection->trusted->checkouts[i].git_dir);
}

static void inspect_links(const struct git_inspection *git, struct inspection *inspection,
                          struct timespec since)
{
    struct plan *plan = inspection->plan;
    AUTO(strings) git_dirs = {0};
    if (!survey_step_begin(plan, STEP_LINKS))
        return;
    list_entered(git, inspection, &git_dirs);
    strings_extend(&git_dirs, &inspection->trusted->git_dirs);
    if (plan->host->repository)
        strings_add(&git_dirs, plan->host->repository);
    strings_sort_unique(&git_dirs);
    for (size_t i = 0; i < git_dirs.count; i++) {
        size_t before = inspection->findings;
        if (!watcher_begin_part(plan->memory->watcher, git_dirs.items[i]))
            continue;
        git_links_set_aside(inspection, git_dirs.items[i], since);
        survey_step_end(plan, inspection->findings == before);
    }
    survey_step_end(plan, true);
}

static void inspect_rebases(const struct git_inspection *git, struct inspection *inspection)
{
    struct plan *plan = inspection->plan;
    AUTO(strings) git_dirs = {0};
    if (!survey_step_begin(plan, STEP_REBASES))
        return;
    list_entered(git, inspection, &git_dirs);
    for (size_t i = 0; i < git_dirs.count; i++) {
        size_t before = inspection->findings;
        if (!watcher_begin_part(plan->memory->watcher, git_dirs.items[i]))
            continue;
        git_state_disarm(&git->state, inspection, git_dirs.items[i]);
        survey_step_end(plan, inspection->findings == before);
    }
    survey_step_end(plan, true);
}

void git_inspection_run(struct git_inspection *git, struct inspection *inspection,
                        struct timespec since, bool has_result)
{
    struct plan *plan = inspection->plan;
    if (plan->policy.mode != SANDBOX_ON)
        return;
    git_state_mend(&git->state, inspection);
    inspect_nested(git, inspection, has_result);
    inspect_links(git, inspection, since);
    if (!has_result)
        return;
    inspect_rebases(git, inspection);
    if (survey_step_begin(plan, "environments")) {
        environments_check(plan, since, inspection->notices);
        survey_step_end(plan, true);
    }
}

void git_inspection_release(struct git_inspection *git)
{
    git_state_release(&git->state);
    strings_release(&git->nested);
}
