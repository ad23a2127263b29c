#include "sandbox/protect/sweep.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/os.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/protect/memory.h"
#include "sandbox/protect/tolerance.h"
#include "sandbox/protect/tracked_controls.h"
#include "sandbox/set_aside.h"

struct place {
    const struct plan *plan;
    int directory;
    const char *name;
    const char *path;
    /* What stands there is set aside, whoever wrote it and whatever it holds. */
    bool is_condemned;
};

static bool set_aside(struct place place, const struct plan_rule *rule, struct strings *notices)
{
    AUTO_FREE char *aside = set_aside_move(place.plan->host, place.directory, place.path);
    if (!aside)
        return errno == ENOENT;
    strings_format(notices,
                   "%s appeared while confined commands ran, and is %s. It was set aside as "
                   "%s. " SET_ASIDE_ADVICE,
                   place.path, rule->reason, aside);
    return true;
}

/* A file that is the user's stays, and the survey that this brings about protects it. */
static bool admit_if_users(struct place place)
{
    struct survey_memory *memory = place.plan->memory;
    if (!activity_slept_through(&memory->activity, place.path))
        return false;
    strings_add_once(&memory->activity.admitted, place.path);
    read_set_expire(&memory->survey);
    return true;
}

/* Enforces the rule at its own path, where an entry with `mode` stands, or none if that is 0. */
static bool sweep_last(struct place place, mode_t mode, const struct plan_rule *rule,
                       struct strings *notices)
{
    AUTO_FREE char *target = S_ISLNK(mode) ? file_link_target(place.directory, place.name) : NULL;
    if (rule->source ? text_equal(target, rule->source) : !mode)
        return true;
    if (!place.is_condemned &&
        (admit_if_users(place) ||
         (!rule->source && tolerance_allows(place.plan, place.path, notices))))
        return true;
    if (mode && !set_aside(place, rule, notices))
        return false;
    if (!rule->source)
        return true;
    /* A command that is at work there has caused another sweep. */
    if (symlinkat(rule->source, place.directory, place.name) != 0)
        return errno == EEXIST;
    strings_format(notices, "The link %s changed while confined commands ran, and was put back.",
                   place.path);
    return true;
}

static void unlock(const char *directory)
{
    mode_t mode = file_mode(directory);
    if (S_ISDIR(mode) && (mode & S_IRWXU) != S_IRWXU)
        chmod(directory, (mode & 07777) | S_IRWXU);
}

static bool sweep_rule(const struct plan *plan, const struct plan_rule *rule, bool force,
                       bool is_condemned, struct strings *notices)
{
    const char *root = plan_control_root(plan, rule->path);
    AUTO(strings) names = {0};
    strings_split(&names, path_below(rule->path, root), "/");
    AUTO_FREE char *path = xstrdup(root);
    AUTO_CLOSE int opened = os_open_handle(AT_FDCWD, root, O_DIRECTORY);
    if (opened < 0)
        return file_is_missing(errno);
    for (size_t i = 0; i < names.count; i++) {
        if (force)
            unlock(path);
        replace_text(&path, path_join(path, names.items[i]));
        struct place place = {plan, opened, names.items[i], path, is_condemned};
        struct stat status = {0};
        file_note_read(AT_FDCWD, path, READ_ENTRY);
        if (fstatat(place.directory, place.name, &status, AT_SYMLINK_NOFOLLOW) != 0 &&
            errno != ENOENT)
            return false;
        if (i + 1 == names.count)
            return sweep_last(place, status.st_mode, rule, notices);
        /* A link on the way would bring in a whole directory from elsewhere. */
        if (S_ISLNK(status.st_mode))
            return set_aside(place, rule, notices);
        if (!S_ISDIR(status.st_mode))
            return true;
        int next = os_open_handle(place.directory, place.name, O_DIRECTORY);
        if (next < 0)
            return errno == ENOENT;
        fd_close(&opened);
        opened = next;
    }
    return true;
}

/*
 * This shortcut settles most rules with one call. A link on the way gives another error than
 * ENOENT, and so leads to the full sweep.
 */
static bool is_plainly_absent(const struct plan_rule *rule)
{
    AUTO_CLOSE int fd = rule->source ? -1 : os_open_direct(AT_FDCWD, rule->path, 0);
    return !rule->source && fd < 0 && errno == ENOENT;
}

static bool sweep_rules(const struct plan *plan, const struct plan_rules *rules, bool force,
                        struct strings *notices, struct error *error)
{
    bool complete = true;
    for (size_t i = 0; i < rules->count; i++) {
        const struct plan_rule *rule = &rules->items[i];
        if (rule->access != PLAN_WATCHED || is_plainly_absent(rule) ||
            (!rule->source && tracked_controls_may_stay(plan, rule->path, notices)))
            continue;
        if (!sweep_rule(plan, rule, false, false, notices) &&
            !(force && sweep_rule(plan, rule, true, false, notices)))
            complete = error_system(error, "cannot check %s", rule->path);
    }
    return complete;
}

bool sweep_watched(const struct plan *plan, bool force, struct strings *notices,
                   struct error *error)
{
    bool complete = sweep_rules(plan, &plan->controls, force, notices, error);
    return (!plan->memory || sweep_rules(plan, &plan->memory->displaced, force, notices, error)) &&
           complete;
}

void sweep_set_aside(const struct plan *plan, const char *path, const char *reason,
                     struct strings *notices)
{
    AUTO_FREE char *copy = xstrdup(path);
    const struct plan_rule rule = {PLAN_WATCHED, copy, .reason = reason};
    if (!sweep_rule(plan, &rule, true, true, notices))
        strings_format(notices, "%s could not be checked. Remove it unless it is yours.", path);
}
