#include "sandbox/protect/protection.h"

#include <string.h>
#include <sys/stat.h>

#include "base/buffer.h"
#include "base/os.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/git/layout.h"
#include "sandbox/plan/sensitive.h"
#include "sandbox/protect/controls.h"
#include "sandbox/protect/sweep.h"

enum {
    /* After a shorter command the survey waits for the next one, or for the close. */
    WORTH_A_SURVEY_MS = 10,
    /* A command that plants files in a loop would otherwise fill the project and the screen. */
    MAX_FILES_SET_ASIDE = 16,
};

bool protection_sweep(struct protection *protection, struct error *error)
{
    struct strings *notices = protection->notices;
    obeyed_watch_check(&protection->obeyed);
    size_t before = notices->count;
    if (!protection->busy || !protection->plan->controls.count)
        return true;
    bool swept = copies_check(&protection->copies, protection->plan, notices, error) &&
                 sweep_watched(protection->plan, false, notices, error);
    protection->files_set_aside += notices->count - before;
    return swept && (protection->files_set_aside <= MAX_FILES_SET_ASIDE ||
                     error_set(error, "a command kept changing control files"));
}

/* A repository that a command made cannot be refused, as `git init` must work. */
static void announce_repository(struct protection *protection, const char *git_dir)
{
    strings_format(protection->notices,
                   "%s is a new repository. If a command made it, read its config and hooks before "
                   "you run git there.",
                   git_dir);
    AUTO_FREE char *alternates = path_join(git_dir, GIT_ALTERNATES);
    sweep_set_aside(protection->plan, alternates, "a list of other repositories to read",
                    protection->notices);
}

static bool survey(struct protection *protection, bool after_commands, struct error *error)
{
    struct plan *plan = protection->plan;
    size_t repositories = plan->repositories.count;
    size_t warnings = plan->warnings.count;
    plan->rereads_index = after_commands;
    bool surveyed =
        plan->policy.mode == SANDBOX_OFF || controls_survey(plan, protection->busy, error);
    for (size_t i = repositories; protection->unsurveyed && i < plan->repositories.count; i++)
        announce_repository(protection, plan->repositories.items[i]);
    for (size_t i = warnings; i < plan->warnings.count; i++)
        strings_add(protection->notices, plan->warnings.items[i]);
    protection->unsurveyed = protection->busy;
    return surveyed;
}

bool protection_survey(struct protection *protection, struct error *error)
{
    return survey(protection, false, error);
}

bool protection_hold_copies(struct protection *protection, struct error *error)
{
    const struct plan *plan = protection->plan;
    AUTO_FREE char *directory = path_parent(plan->storage);
    /* A change within a file brings no event for its directory. */
    protection->guard.polls = true;
    return !plan->controls.count ||
           copies_hold(&protection->copies, plan, directory, protection->notices, error);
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

/* The caller frees the result. */
static char *list_covers(const struct plan *plan)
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
            S_ISDIR(status.st_mode) ? (struct timespec){0} : os_changed(&status);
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

void protection_note_covers(struct protection *protection)
{
    replace_text(&protection->covers, list_covers(protection->plan));
}

bool protection_covers_have_changed(const struct protection *protection)
{
    AUTO_FREE char *covers = list_covers(protection->plan);
    return !text_equal(covers, protection->covers);
}

void protection_begin(struct protection *protection, struct loop *loop, watch_callback *changed,
                      void *data)
{
    if (!protection->busy)
        protection->busy_since_ms = clock_ms();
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
    copies_release(&protection->copies);
    obeyed_watch_stop(&protection->obeyed);
    guard_pause(&protection->guard);
    if (clock_ms() - protection->busy_since_ms >= WORTH_A_SURVEY_MS)
        survey(protection, true, NULL);
}

void protection_close(struct protection *protection)
{
    AUTO(error) error = {0};
    const struct plan *plan = protection->plan;
    bool put_back =
        !protection->busy || copies_check(&protection->copies, plan, protection->notices, &error);
    copies_release(&protection->copies);
    bool swept = !protection->busy || !plan->controls.count ||
                 sweep_watched(plan, true, protection->notices, &error);
    if (!put_back || !swept)
        strings_format(protection->notices, "Look at the project before you run git in it: %s.",
                       error.message);
    protection->busy = false;
    if (protection->unsurveyed)
        survey(protection, true, NULL);
    obeyed_watch_check(&protection->obeyed);
    obeyed_watch_release(&protection->obeyed);
    guard_release(&protection->guard);
    free_pointer(&protection->covers);
}
