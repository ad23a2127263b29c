#include "sandbox/protect/protection.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/os.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/copies/copies.h"
#include "sandbox/copies/folder.h"
#include "sandbox/git/layout.h"
#include "sandbox/plan/sensitive.h"
#include "sandbox/protect/controls.h"
#include "sandbox/protect/copied_controls.h"
#include "sandbox/protect/disarm.h"
#include "sandbox/protect/environments.h"
#include "sandbox/protect/git_links.h"
#include "sandbox/protect/nested.h"
#include "sandbox/protect/parent_state.h"
#include "sandbox/protect/sweep.h"
#include "sandbox/protect/tracked_controls.h"

enum {
    /* After a shorter command the survey waits for the next one, or for the close. */
    WORTH_A_SURVEY_MS = 10,
    /* A command that plants files in a loop would otherwise fill the project and the screen. */
    MAX_FILES_SET_ASIDE = 16,
};

static struct inspection new_inspection(struct protection *protection)
{
    return (struct inspection){protection->plan, &survey_memory_of(protection->plan)->git,
                               .notices = protection->notices};
}

static void inspect_links(const struct protection *protection, struct inspection *inspection,
                          const struct nested *nested)
{
    const char *outside = protection->plan->host->repository;
    AUTO(strings) git_dirs = {0};
    strings_extend(&git_dirs, &inspection->trusted->git_dirs);
    strings_extend(&git_dirs, &nested->git_dirs);
    for (size_t i = 0; i < inspection->trusted->count; i++)
        strings_add_once(&git_dirs, inspection->trusted->checkouts[i].git_dir);
    if (outside)
        strings_add_once(&git_dirs, outside);
    for (size_t i = 0; i < git_dirs.count; i++)
        git_links_set_aside(inspection, git_dirs.items[i], protection->busy_since);
}

/* A rebase that is running inside needs its steps, so they wait for a command's end. */
static size_t inspect_git(struct protection *protection, bool with_steps)
{
    struct inspection inspection = new_inspection(protection);
    AUTO(nested) nested = {0};
    if (protection->plan->policy.mode != SANDBOX_ON)
        return 0;
    git_state_mend(&protection->git_state, &inspection);
    nested_inspect(&inspection, with_steps ? NESTED_SEARCH : NESTED_LINKED, &nested);
    inspect_links(protection, &inspection, &nested);
    for (size_t i = 0; with_steps && i < inspection.trusted->count; i++)
        git_state_disarm(&protection->git_state, &inspection,
                         inspection.trusted->checkouts[i].git_dir);
    for (size_t i = 0; with_steps && i < nested.git_dirs.count; i++)
        git_state_disarm(&protection->git_state, &inspection, nested.git_dirs.items[i]);
    if (with_steps)
        environments_check(protection->plan, protection->busy_since, protection->notices);
    return inspection.findings;
}

/* Returns false if a copy cannot be had, so that a new survey must make its files read-only. */
static bool sync_copies(struct protection *protection)
{
    struct strings *unusable = &survey_memory_of(protection->plan)->without_copy;
    const struct sync sync = {protection->plan, protection->policy, protection->busy,
                              protection->notices, &protection->plan->memory->tracked_folders};
    AUTO(strings) faults = {0};
    size_t before = unusable->count;
    copies_sync(&sync, &faults, unusable);
    for (size_t i = 0; i < faults.count; i++) {
        if (!strings_contain(&protection->faults, faults.items[i]))
            strings_add(protection->notices, faults.items[i]);
    }
    strings_release(&protection->faults);
    strings_extend(&protection->faults, &faults);
    return unusable->count == before;
}

/*
 * Returns true if a repository can now have copies. While commands run, one of them could write the
 * new files, which matters only in a repository that is no longer inspected.
 */
static bool make_room(struct protection *protection)
{
    struct plan *plan = protection->plan;
    struct survey_memory *memory = survey_memory_of(plan);
    bool made = false;
    for (size_t i = 0; i < memory->without_room.count; i++) {
        const char *git_dir = memory->without_room.items[i];
        if ((protection->busy && strings_contain(&memory->git.git_dirs, git_dir)) ||
            !copies_make_room(plan, git_dir))
            continue;
        copied_controls_unwatch(plan, git_dir);
        made = true;
    }
    return made;
}

static bool renew_copies(struct protection *protection, struct error *error)
{
    struct plan *plan = protection->plan;
    return (!make_room(protection) || controls_survey(plan, protection->busy, error)) &&
           (sync_copies(protection) || controls_survey(plan, protection->busy, error));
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

bool protection_lacks_mask(const struct protection *protection)
{
    const struct strings *absent = &survey_memory_of(protection->plan)->absent_hidden;
    for (size_t i = 0; i < absent->count; i++) {
        if (access(absent->items[i], F_OK) == 0)
            return true;
    }
    return false;
}

/* The caller frees the result. */
static char *list_covers(const struct plan *plan, bool with_times)
{
    struct buffer list = {0};
    for (size_t i = 0; i < plan->paths.count; i++) {
        const struct plan_rule *rule = &plan->paths.items[i];
        struct stat status = {0};
        if ((rule->access != PLAN_HIDDEN && rule->access != PLAN_MASKED) ||
            lstat(rule->path, &status) != 0)
            continue;
        /* A new file may get the old one's number. A directory's time changes with each entry. */
        const struct timespec changed =
            S_ISDIR(status.st_mode) || !with_times ? (struct timespec){0} : os_changed(&status);
        buffer_format(&list, "%llu %lld %ld\n", (unsigned long long)status.st_ino,
                      (long long)changed.tv_sec, changed.tv_nsec);
    }
    AUTO(strings) stores = {0};
    if (plan->policy.read_allow.count || plan->policy.write_allow.count)
        sensitive_list_stores(plan->host, &stores);
    for (size_t i = 0; i < stores.count; i++) {
        if (plan_shows(plan, stores.items[i]))
            buffer_format(&list, "%s\n", stores.items[i]);
    }
    return buffer_take(&list);
}

/* A running boundary can take a new mask only as a mount, and only in the project. */
static bool check_hidden(const struct protection *protection, struct error *error)
{
    AUTO_FREE char *hidden_files = list_covers(protection->plan, false);
    if (!text_equal(hidden_files, protection->hidden_files) ||
        (protection->plan->layout != LAYOUT_MOUNTED && protection_lacks_mask(protection)))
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

bool protection_sweep(struct protection *protection, struct error *error)
{
    struct strings *notices = protection->notices;
    obeyed_watch_check(&protection->obeyed);
    size_t before = notices->count;
    if (!protection->busy || protection->plan->policy.mode == SANDBOX_OFF)
        return true;
    bool swept = anchors_check(&protection->anchors, notices, error) &&
                 backups_check(&protection->backups, protection->plan, notices, error) &&
                 sweep_watched(protection->plan, false, notices, error);
    protection->files_set_aside += notices->count - before;
    protection->guard.polls |= tracked_controls_need_polling(protection->plan);
    if (swept && protection->has_result) {
        inspect_git(protection, true);
        sync_copies(protection);
    }
    protection->has_result = false;
    return swept && poll_if_due(protection, error) &&
           (protection->files_set_aside <= MAX_FILES_SET_ASIDE ||
            error_set(error, "a command kept changing control files"));
}

/* A repository that a command made cannot be refused, as `git init` must work. */
static void announce_repository(struct protection *protection, const char *git_dir)
{
    if (loose_holds(&survey_memory_of(protection->plan)->loose, git_dir))
        return;
    strings_format(
        protection->notices,
        "%s is a new repository. From now on its config and hooks are protected from commands.",
        git_dir);
    AUTO_FREE char *alternates = path_join(git_dir, GIT_ALTERNATES);
    sweep_set_aside(protection->plan, alternates, "a list of other repositories to read",
                    protection->notices);
}

static bool is_adopted(const struct protected_git *now, const struct protected_git *before,
                       const char *path)
{
    AUTO_FREE char *place = path_parent(path);
    if (text_equal(path_name(path), ".git"))
        return !protected_git_find(before, place);
    while (!text_equal(place, "/") && !strings_contain(&now->git_dirs, place))
        replace_text(&place, path_parent(place));
    return !text_equal(place, "/") && !strings_contain(&before->git_dirs, place);
}

static void cut_hard_links(struct protection *protection, const struct protected_git *before)
{
    const struct plan *plan = protection->plan;
    for (size_t i = 0; i < plan->controls.count; i++) {
        const struct plan_rule *rule = &plan->controls.items[i];
        AUTO(error) error = {0};
        if ((rule->access == PLAN_PROTECTED || rule->access == PLAN_COPIED) &&
            is_adopted(&plan->memory->git, before, rule->path) &&
            !folder_cut_hard_links(rule->path, &error))
            strings_format(protection->notices,
                           "%s has a second name, by which commands can change it: %s.", rule->path,
                           error.message);
    }
}

/*
 * What a survey protects is trusted from then on, so whatever is new after commands is disarmed,
 * even if git would not enter it yet. Returns true if that changed a file.
 */
static bool disarm_adopted(struct protection *protection, const struct protected_git *before)
{
    struct inspection inspection = new_inspection(protection);
    const struct protected_git *now = inspection.trusted;
    inspection.trusted = before;
    inspection.idle_since = &protection->idle_since;
    for (size_t i = 0; i < now->count; i++) {
        const char *tree = now->checkouts[i].tree;
        AUTO(checkout) checkout = {0};
        if (!protected_git_find(before, tree))
            disarm_tree(&inspection, tree, &checkout);
    }
    for (size_t i = 0; i < now->git_dirs.count; i++)
        disarm_git_dir(&inspection, now->git_dirs.items[i], NULL);
    if (now->count != before->count || !strings_include(&before->git_dirs, &now->git_dirs))
        cut_hard_links(protection, before);
    return inspection.findings > 0;
}

static bool survey(struct protection *protection, bool after_commands, struct error *error)
{
    struct plan *plan = protection->plan;
    if (plan->policy.mode == SANDBOX_OFF)
        return true;
    struct survey_memory *memory = survey_memory_of(plan);
    size_t repositories = memory->repositories.count;
    size_t warnings = plan->warnings.count;
    bool adopts = protection->unsurveyed && !protection->busy;
    AUTO(protected_git) before = {0};
    if (adopts) {
        before = memory->git;
        memory->git = (struct protected_git){0};
    }
    memory->rereads_index = after_commands;
    bool surveyed = controls_survey(plan, protection->busy, error);
    if (adopts && disarm_adopted(protection, &before))
        surveyed = controls_survey(plan, false, error);
    surveyed = surveyed && renew_copies(protection, error);
    for (size_t i = repositories; protection->unsurveyed && i < memory->repositories.count; i++)
        announce_repository(protection, memory->repositories.items[i]);
    for (size_t i = warnings; i < plan->warnings.count; i++)
        strings_add(protection->notices, plan->warnings.items[i]);
    protection->unsurveyed = protection->busy;
    return surveyed;
}

bool protection_survey(struct protection *protection, struct error *error)
{
    return survey(protection, false, error);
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

char *protection_fingerprint(const struct protection *protection)
{
    const struct plan *plan = protection->plan;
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

void protection_prepare(struct protection *protection)
{
    if (protection->plan->policy.mode != SANDBOX_OFF)
        renew_copies(protection, NULL);
    replace_text(&protection->covers, list_covers(protection->plan, true));
    replace_text(&protection->hidden_files, list_covers(protection->plan, false));
}

bool protection_covers_have_changed(const struct protection *protection)
{
    AUTO_FREE char *covers = list_covers(protection->plan, true);
    return !text_equal(covers, protection->covers);
}

void protection_begin(struct protection *protection, struct loop *loop, watch_callback *changed,
                      void *data)
{
    if (!protection->busy) {
        const struct inspection inspection = new_inspection(protection);
        anchors_hold(&protection->anchors, protection->plan);
        git_state_note(&protection->git_state, &inspection);
        clock_gettime(CLOCK_REALTIME, &protection->busy_since);
        loose_note_busy(&survey_memory_of(protection->plan)->loose, protection->busy_since);
        protection->busy_since_ms = protection->polled_ms = clock_ms();
    }
    protection->has_result = protection->has_result && protection->busy;
    protection->busy = protection->unsurveyed = true;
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
    if (clock_ms() - protection->busy_since_ms >= WORTH_A_SURVEY_MS)
        survey(protection, true, NULL);
}

void protection_close(struct protection *protection)
{
    AUTO(error) error = {0};
    const struct plan *plan = protection->plan;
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
    if (protection->unsurveyed)
        survey(protection, true, NULL);
    obeyed_watch_check(&protection->obeyed);
    obeyed_watch_release(&protection->obeyed);
    guard_release(&protection->guard);
    git_state_release(&protection->git_state);
    strings_release(&protection->faults);
    free_pointer(&protection->covers);
    free_pointer(&protection->hidden_files);
}
