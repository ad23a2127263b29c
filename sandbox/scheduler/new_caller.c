#include "sandbox/scheduler/new_caller.h"

#include <string.h>

#include "base/text.h"
#include "sandbox/plan/edit.h"
#include "sandbox/protect/memory.h"

/* Each plan has its supplies in a folder of its own. This returns `text`, which may be NULL, with
 * the folder of `to` for that of `from`. The caller frees it. */
static char *translate(const char *text, const struct plan *from, const struct plan *to)
{
    return text ? text_replaced(text, from->supplies, to->supplies) : NULL;
}

static bool corresponds(const char *text, const struct plan *from, const char *other,
                        const struct plan *to)
{
    AUTO_FREE char *translated = translate(text, from, to);
    return text_equal(translated, other);
}

static bool shows_the_same(const struct plan *fresh, const struct plan *open)
{
    bool same = fresh->paths.count == open->paths.count && fresh->file_count == open->file_count;
    for (size_t i = 0; same && i < fresh->paths.count; i++) {
        const struct plan_rule *left = &fresh->paths.items[i];
        const struct plan_rule *right = &open->paths.items[i];
        same = left->access == right->access && text_equal(left->kept, right->kept) &&
               corresponds(left->path, fresh, right->path, open) &&
               corresponds(left->source, fresh, right->source, open);
    }
    for (size_t i = 0; same && i < fresh->file_count; i++)
        same = corresponds(fresh->files[i].path, fresh, open->files[i].path, open) &&
               corresponds(fresh->files[i].text, fresh, open->files[i].text, open);
    return same;
}

static void take_variables(struct boundary *boundary, const struct plan *fresh)
{
    struct plan *plan = &boundary->plan;
    strings_release(&plan->environment);
    for (size_t i = 0; i < fresh->environment.count; i++)
        strings_push(&plan->environment, translate(fresh->environment.items[i], fresh, plan));
    /* The controls depend on PATH and on the directory, so the next command waits for a survey, and
     * then for the check of the whole plan. */
    read_set_release(&survey_memory_of(plan)->survey);
    protection_note_job(&boundary->protection);
    free_pointer(&boundary->checked_controls);
}

/* The watch chooses its folders when it next starts. */
static void follow_directory(struct obeyed_watch *watch)
{
    obeyed_watch_check(watch);
    obeyed_watch_release(watch);
    *watch = (struct obeyed_watch){0};
}

void new_caller_fit(struct scheduler *scheduler, bool has_moved)
{
    plan_release(&scheduler->plan);
    scheduler->plan.host = NULL;
    struct boundary *boundary = scheduler_find_boundary(scheduler, LANE_COMMANDS);
    if (!boundary || boundary->state == BOUNDARY_NEW)
        return;
    const struct plan *fresh = scheduler_plan(scheduler, NULL);
    if (!fresh || !shows_the_same(fresh, &boundary->plan)) {
        boundary->outdated = true;
        boundary->changed(boundary->data);
        return;
    }
    take_variables(boundary, fresh);
    if (has_moved)
        follow_directory(&boundary->protection.obeyed);
}
