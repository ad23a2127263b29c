#include "sandbox/protect/protection.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/plan/check.h"
#include "sandbox/protect/adoption.h"
#include "sandbox/protect/controls.h"
#include "sandbox/protect/copy_upkeep.h"
#include "sandbox/protect/covers.h"
#include "sandbox/protect/parent_state.h"
#include "sandbox/protect/sweep.h"
#include "sandbox/protect/tracked_controls.h"

enum {
    /* After a shorter command the survey waits for the next one, or for the close. */
    WORTH_A_SURVEY_MS = 10,
    /* A command that plants files in a loop would otherwise fill the project and the screen. */
    MAX_FILES_SET_ASIDE = 16,
    /* After a slower launch, the first command gets a survey of its own. */
    FRESH_MS = 1000,
};

static struct inspection new_inspection(struct protection *protection)
{
    return (struct inspection){protection->plan, &survey_memory_of(protection->plan)->git,
                               .notices = protection->notices};
}

static size_t inspect_git(struct protection *protection, bool has_result)
{
    struct inspection inspection = new_inspection(protection);
    git_inspection_run(&protection->git, &inspection, protection->busy_since, has_result);
    return inspection.findings;
}

static struct copy_upkeep new_upkeep(struct protection *protection)
{
    return (struct copy_upkeep){protection->plan, protection->policy, protection->busy,
                                protection->notices, &protection->faults};
}

static bool sync_copies(struct protection *protection)
{
    const struct copy_upkeep upkeep = new_upkeep(protection);
    return copy_upkeep_merge(&upkeep);
}

static bool make_room(struct protection *protection, struct error *error)
{
    const struct copy_upkeep upkeep = new_upkeep(protection);
    return !copy_upkeep_make_room(&upkeep) ||
           controls_survey(protection->plan, protection->busy, error);
}

static bool renew_copies(struct protection *protection, struct error *error)
{
    return sync_copies(protection) || controls_survey(protection->plan, protection->busy, error);
}

/* The next comparison with its copy names what has changed in a control that has one. */
void protection_warn_of_gap(struct protection *protection, const struct strings *restored)
{
    parent_state_warn(protection->plan, restored, protection->notices);
    for (size_t i = 0; i < restored->count; i++) {
        const struct plan_rules *controls = &protection->plan->controls;
        const struct plan_rule *outer = plan_rules_above(controls, restored->items[i]);
        if (plan_rules_at(controls, restored->items[i])->access != PLAN_COPIED &&
            !(outer && outer->access == PLAN_COPIED) &&
            !parent_state_holds(protection->plan, restored->items[i]))
            strings_format(protection->notices,
                           "%s was replaced while confined commands ran, which left it unprotected "
                           "for a moment. Check that it holds only what you put there.",
                           restored->items[i]);
    }
}

/* Returns true when a running boundary can take a new control as a mount. */
static bool takes_new_mounts(const struct plan *plan)
{
    return plan->layout == LAYOUT_MOUNTED || plan->mounts_late;
}

/* A config that is changed in place keeps its mount, so no lost mount tells of it. */
bool protection_needs_survey(struct protection *protection)
{
    struct plan *plan = protection->plan;
    const struct survey_memory *memory = survey_memory_of(plan);
    return covers_lack_mask(plan) || memory->has_unmounted_copy ||
           memory->activity.admitted.count ||
           (takes_new_mounts(plan) && !protection->has_no_process &&
            controls_predate_a_config(plan));
}

/* A running boundary can take a new mask only as a mount, and only in the project. */
static bool check_hidden(const struct protection *protection, struct error *error)
{
    AUTO_FREE char *hidden_files = covers_list(protection->plan, false);
    if (!text_equal(hidden_files, protection->hidden_files) ||
        (!takes_new_mounts(protection->plan) && covers_lack_mask(protection->plan)))
        return error_set(error, "a path that commands must not read has appeared or was replaced");
    return true;
}

/* While jobs run, this looks at what no event would tell of. */
static bool poll_if_due(struct protection *protection, struct error *error)
{
    if (clock_ms() - protection->polled_ms < GUARD_SLOW_POLL_MS / 2)
        return true;
    protection->polled_ms = clock_ms();
    protection->files_set_aside += inspect_git(protection, false) > 0;
    return check_hidden(protection, error);
}

static bool sweep_on_change(struct protection *protection, struct error *error)
{
    if (!survey_step_begin(protection->plan, "sweep"))
        return true;
    bool swept = sweep_watched(protection->plan, false, protection->notices, error);
    survey_step_end(protection->plan, swept);
    return swept;
}

/* After activity the guard looks again soon, since a sleep counts only from its first look. */
static void look_at_jobs(struct protection *protection, bool have_run)
{
    struct survey_memory *memory = survey_memory_of(protection->plan);
    memory->activity.root = protection->plan->layout == LAYOUT_GUEST ? 0 : protection->process;
    const struct period sleep = activity_look(&memory->activity, have_run);
    if (sleep.end.tv_sec)
        loose_note_sleep(&memory->loose, sleep);
    protection->guard.hurries = !memory->activity.sleep.end.tv_sec;
}

/* What was admitted is protected by now. A job that woke before that may have changed it. */
static void confirm_admitted(struct protection *protection)
{
    struct activity *activity = &survey_memory_of(protection->plan)->activity;
    if (!activity->admitted.count)
        return;
    bool holds = (!protection->backups.held || protection_hold_backups(protection, NULL)) &&
                 activity_is_asleep(activity);
    for (size_t i = 0; !holds && i < activity->admitted.count; i++)
        sweep_set_aside(protection->plan, activity->admitted.items[i], "a control file",
                        protection->notices);
    strings_release(&activity->admitted);
}

bool protection_sweep(struct protection *protection, struct error *error)
{
    struct strings *notices = protection->notices;
    protection->swept_ms = clock_ms();
    obeyed_watch_check(&protection->obeyed);
    size_t before = notices->count;
    if (!protection->busy || protection->plan->policy.mode == SANDBOX_OFF)
        return true;
    look_at_jobs(protection, protection->has_result);
    bool swept = anchors_check(&protection->anchors, notices, error) &&
                 backups_check(&protection->backups, protection->plan, notices, error) &&
                 sweep_on_change(protection, error);
    protection->files_set_aside += notices->count - before;
    protection->guard.polls |= tracked_controls_need_polling(protection->plan) ||
                               protection->plan->memory->tolerated.count;
    if (swept && protection->has_result) {
        inspect_git(protection, true);
        sync_copies(protection);
    }
    protection->has_result = false;
    return swept && poll_if_due(protection, error) &&
           (protection->files_set_aside <= MAX_FILES_SET_ASIDE ||
            error_set(error, "a command kept changing control files"));
}

/* Surveys, and disarms what is new if commands have left it. */
static bool survey_and_adopt(struct protection *protection, struct error *error)
{
    struct plan *plan = protection->plan;
    if (!protection->unsurveyed || protection->busy)
        return controls_survey(plan, protection->busy, error);
    AUTO(protected_git) before = plan->memory->git;
    plan->memory->git = (struct protected_git){0};
    bool surveyed = controls_survey(plan, false, error);
    struct inspection inspection = {plan, &before, protection->notices,
                                    .idle_since = &protection->idle_since};
    adoption_disarm(&inspection);
    return inspection.findings ? controls_survey(plan, false, error) : surveyed;
}

/* The end of commands has just brought a merge, so only other controls then need another. */
static bool survey(struct protection *protection, bool follows_commands, struct error *error)
{
    struct plan *plan = protection->plan;
    if (plan->policy.mode == SANDBOX_OFF)
        return true;
    struct survey_memory *memory = survey_memory_of(plan);
    size_t repositories = memory->repositories.count;
    size_t adopted = memory->git.git_dirs.count;
    size_t warnings = plan->warnings.count;
    AUTO_FREE char *before = follows_commands ? protection_fingerprint(protection) : NULL;
    memory->follows_commands = follows_commands;
    bool surveyed = survey_and_adopt(protection, error) && make_room(protection, error);
    AUTO_FREE char *after = follows_commands ? protection_fingerprint(protection) : NULL;
    bool is_same = after && text_equal(before, after) && adopted == memory->git.git_dirs.count;
    surveyed = surveyed && (is_same || renew_copies(protection, error));
    for (size_t i = repositories; protection->unsurveyed && i < memory->repositories.count; i++)
        adoption_announce(plan, memory->repositories.items[i],
                          protection->busy ? NULL : &protection->idle_since, protection->notices);
    for (size_t i = warnings; i < plan->warnings.count; i++)
        strings_add(protection->notices, plan->warnings.items[i]);
    protection->unsurveyed = protection->busy;
    return surveyed;
}

static bool survey_on_change(struct protection *protection, bool follows_commands,
                             struct error *error)
{
    if (!controls_are_current(protection->plan, protection->busy))
        return survey(protection, follows_commands, error);
    protection->unsurveyed = protection->busy;
    return renew_copies(protection, error);
}

/* Without a watcher the next command gets a whole survey in any case, so none is made for it now.
 */
static void survey_after_commands(struct protection *protection)
{
    struct plan *plan = protection->plan;
    if (!watcher_is_on(survey_memory_of(plan)->watcher) && controls_have_nothing_to_adopt(plan))
        protection->unsurveyed = false;
    else
        survey_on_change(protection, true, NULL);
}

bool protection_survey(struct protection *protection, struct error *error)
{
    return survey(protection, false, error);
}

bool protection_refresh(struct protection *protection, struct error *error)
{
    bool is_fresh = clock_ms() < protection->fresh_until_ms;
    protection->fresh_until_ms = 0;
    return (is_fresh && !controls_predate_a_config(protection->plan)) ||
           survey_on_change(protection, false, error);
}

bool protection_keeps_listed_paths(struct protection *protection)
{
    struct plan *plan = protection->plan;
    if ((!plan->policy.hide.count && !plan->policy.protect.count) ||
        !survey_step_begin(plan, "check"))
        return true;
    bool passes = plan_check(plan, &plan->policy, plan->host, NULL);
    survey_step_end(plan, passes);
    return passes;
}

/* No command can change a mount. One is lost only with the entry that it sits on or shows. */
const struct plan *protection_plan_to_verify(struct protection *protection)
{
    struct plan *plan = protection->plan;
    if (!survey_step_begin(plan, "mounts")) {
        protection->without_controls = *plan;
        protection->without_controls.controls = (struct plan_rules){0};
        return &protection->without_controls;
    }
    for (size_t i = 0; i < plan->controls.count; i++) {
        const struct plan_rule *rule = &plan->controls.items[i];
        if (rule->access != PLAN_WATCHED)
            file_note_read(AT_FDCWD, rule->path, READ_ENTRY);
        if (rule->access == PLAN_COPIED)
            file_note_read(AT_FDCWD, rule->source, READ_ENTRY);
    }
    survey_step_end(plan, true);
    return plan;
}

void protection_note_job(struct protection *protection)
{
    protection->fresh_until_ms = 0;
}

void protection_note_policy(struct protection *protection)
{
    if (protection->plan->memory)
        copy_upkeep_expire(protection->plan);
}

bool protection_hold_backups(struct protection *protection, struct error *error)
{
    const struct plan *plan = protection->plan;
    AUTO_FREE char *directory = path_parent(plan->storage);
    /* A change within a file brings no event for its directory. */
    protection->guard.polls = true;
    return !plan->controls.count ||
           backups_hold(&protection->backups, plan, directory, protection->notices, error);
}

static char *list_controls(const struct plan *plan)
{
    struct buffer list = {0};
    for (size_t i = 0; i < plan->controls.count; i++) {
        const struct plan_rule *rule = &plan->controls.items[i];
        struct stat status;
        buffer_format(&list, "%d %zu %s", (int)rule->access, strlen(rule->path), rule->path);
        /* A guest's mount may not survive when the host replaces the file under it. */
        if (plan->layout == LAYOUT_GUEST && lstat(rule->path, &status) == 0)
            buffer_format(&list, " %llu ", (unsigned long long)status.st_ino);
    }
    return buffer_take(&list);
}

char *protection_fingerprint(struct protection *protection)
{
    size_t surveys = survey_memory_of(protection->plan)->surveys;
    if (!protection->fingerprint || protection->fingerprinted_survey != surveys ||
        protection->plan->layout == LAYOUT_GUEST)
        replace_text(&protection->fingerprint, list_controls(protection->plan));
    protection->fingerprinted_survey = surveys;
    return xstrdup(protection->fingerprint);
}

void protection_prepare(struct protection *protection)
{
    if (protection->plan->policy.mode != SANDBOX_OFF && make_room(protection, NULL))
        protection->fresh_until_ms = clock_ms() + FRESH_MS;
    replace_text(&protection->covers, covers_list(protection->plan, true));
    replace_text(&protection->hidden_files, covers_list(protection->plan, false));
}

bool protection_make_copies(struct protection *protection)
{
    if (protection->plan->policy.mode == SANDBOX_OFF || sync_copies(protection))
        return true;
    if (!controls_survey(protection->plan, protection->busy, NULL))
        protection->fresh_until_ms = 0;
    return false;
}

bool protection_covers_have_changed(const struct protection *protection)
{
    if (!survey_step_begin(protection->plan, "covers"))
        return false;
    AUTO_FREE char *covers = covers_list(protection->plan, true);
    bool are_same = text_equal(covers, protection->covers);
    survey_step_end(protection->plan, are_same);
    return !are_same;
}

void protection_begin(struct protection *protection, struct loop *loop, watch_callback *changed,
                      void *data)
{
    if (!protection->busy) {
        const struct inspection inspection = new_inspection(protection);
        anchors_hold(&protection->anchors, protection->plan);
        git_state_note(&protection->git.state, &inspection);
        clock_gettime(CLOCK_REALTIME, &protection->busy_since);
        loose_note_busy(&survey_memory_of(protection->plan)->loose, protection->busy_since);
        protection->busy_since_ms = protection->polled_ms = clock_ms();
    }
    confirm_admitted(protection);
    protection->has_result = protection->has_result && protection->busy;
    protection->busy = protection->unsurveyed = true;
    protection->has_no_process = false;
    obeyed_watch_start(&protection->obeyed, protection->plan, protection->notices, loop, changed,
                       data);
    guard_start(&protection->guard, loop, protection->plan, changed, data);
}

void protection_end(struct protection *protection)
{
    if (!protection->busy)
        return;
    protection->busy = false;
    clock_gettime(CLOCK_REALTIME, &protection->idle_since);
    loose_note_idle(&survey_memory_of(protection->plan)->loose, protection->idle_since);
    anchors_release(&protection->anchors);
    backups_release(&protection->backups);
    obeyed_watch_stop(&protection->obeyed);
    guard_pause(&protection->guard);
    if (protection->swept_ms - protection->busy_since_ms >= WORTH_A_SURVEY_MS)
        survey_after_commands(protection);
}

void protection_catch_up(struct protection *protection)
{
    if (protection->unsurveyed && !protection->busy)
        survey_after_commands(protection);
}

void protection_close(struct protection *protection)
{
    AUTO(error) error = {0};
    const struct plan *plan = protection->plan;
    if (protection->busy && plan->policy.mode != SANDBOX_OFF)
        look_at_jobs(protection, true);
    bool put_back = !protection->busy ||
                    (anchors_check(&protection->anchors, protection->notices, &error) &&
                     backups_check(&protection->backups, plan, protection->notices, &error));
    anchors_release(&protection->anchors);
    backups_release(&protection->backups);
    bool swept = !protection->busy || sweep_watched(plan, true, protection->notices, &error);
    if (!put_back || !swept)
        strings_format(protection->notices, "Look at the project before you run git in it: %s.",
                       error.message);
    if (protection->busy) {
        parent_state_warn(protection->plan, NULL, protection->notices);
        inspect_git(protection, true);
        sync_copies(protection);
        clock_gettime(CLOCK_REALTIME, &protection->idle_since);
    }
    protection->busy = false;
    protection_catch_up(protection);
    obeyed_watch_check(&protection->obeyed);
    obeyed_watch_release(&protection->obeyed);
    guard_release(&protection->guard);
    git_inspection_release(&protection->git);
    free_pointer(&protection->fingerprint);
    strings_release(&protection->faults);
    free_pointer(&protection->covers);
    free_pointer(&protection->hidden_files);
}
