#include "sandbox/protect/copy_upkeep.h"

#include "sandbox/copies/copies.h"
#include "sandbox/protect/copied_controls.h"
#include "sandbox/protect/memory.h"

#define STEP_COPIES "copies"

bool copy_upkeep_merge(const struct copy_upkeep *upkeep)
{
    struct survey_memory *memory = survey_memory_of(upkeep->plan);
    const struct sync sync = {
        upkeep->plan,         upkeep->policy,           upkeep->commands_running,
        upkeep->notices,      &memory->tracked_folders, memory->watcher,
        &memory->git.git_dirs};
    AUTO(strings) faults = {0};
    size_t before = memory->without_copy.count;
    if (!survey_step_begin(upkeep->plan, STEP_COPIES))
        return true;
    copies_sync(&sync, &faults, &memory->without_copy);
    survey_step_end(upkeep->plan, true);
    for (size_t i = 0; i < faults.count; i++) {
        if (!strings_contain(upkeep->faults, faults.items[i]))
            strings_add(upkeep->notices, faults.items[i]);
    }
    strings_release(upkeep->faults);
    strings_extend(upkeep->faults, &faults);
    return memory->without_copy.count == before;
}

void copy_upkeep_expire(struct plan *plan)
{
    survey_step_expire(plan, STEP_COPIES);
}

/*
 * While commands run, one of them could write the new files, which matters only in a repository
 * that is no longer inspected.
 */
bool copy_upkeep_make_room(const struct copy_upkeep *upkeep)
{
    struct plan *plan = upkeep->plan;
    struct survey_memory *memory = survey_memory_of(plan);
    bool made = false;
    for (size_t i = 0; i < memory->without_room.count; i++) {
        const char *git_dir = memory->without_room.items[i];
        if ((upkeep->commands_running && strings_contain(&memory->git.git_dirs, git_dir)) ||
            !copies_make_room(plan, git_dir))
            continue;
        copied_controls_unwatch(plan, git_dir);
        made = true;
    }
    return made;
}
