#include "sandbox/backends/landlock/ruleset.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/directory.h"
#include "base/os.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/backends/landlock/rights.h"
#include "sandbox/planning/concealment.h"

/*
 * Landlock cannot take a right back below a directory that has it. So a readable directory with
 * something hidden in it is granted entry by entry, and a writable one is refused.
 */

struct builder {
    const struct plan *plan;
    int abi;
    int fd;
    struct error *error;
};

static bool hides(const struct plan_rule *rule)
{
    return rule->access == PLAN_HIDDEN || rule->access == PLAN_MASKED;
}

/* Returns a rule below `path` that gives less than `rights`, or NULL. A hidden directory wins. */
static const struct plan_rule *find_exception(const struct plan *plan, const char *path,
                                              enum rights rights)
{
    const struct plan_rules *const lists[] = {&plan->paths, &plan->controls};
    const struct plan_rule *found = NULL;
    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        for (size_t i = 0; i < lists[list]->count; i++) {
            const struct plan_rule *rule = &lists[list]->items[i];
            bool gives_less = hides(rule) || (rights == RIGHTS_WRITE && rule->access == PLAN_READ);
            if (gives_less && path_within(rule->path, path) &&
                (!found || rule->access == PLAN_HIDDEN))
                found = rule;
        }
    }
    return found;
}

static bool grant(const struct builder *builder, int place, mode_t mode, const char *path,
                  enum rights rights)
{
    return rights_grant(builder->fd, builder->abi, place, S_ISDIR(mode), rights) ||
           error_system(builder->error, "Landlock refused a rule for %s", path);
}

/* A link gets nothing, and neither does a `place` of -1. */
static bool grant_around(const struct builder *builder, int place, const char *path,
                         enum rights rights)
{
    struct stat status;
    if (fstat(place, &status) != 0 || S_ISLNK(status.st_mode))
        return true;
    const struct plan_rule *exception = find_exception(builder->plan, path, rights);
    if (!exception)
        return grant(builder, place, status.st_mode, path, rights);
    if (rights == RIGHTS_WRITE)
        return error_set(builder->error,
                         "landlock cannot keep commands from %s (%s), since they may write to "
                         "%s.\nFix: %s, drop the setting, or use bwrap.",
                         exception->path, exception->reason, path,
                         exception->reason == concealment_store_reason
                             ? "grant it too, with /sandbox allow write"
                             : "move it out of there");
    if (text_equal(exception->path, path))
        return true;
    /* The right to list reaches down too, so it is not given above a hidden directory. */
    if (exception->access == PLAN_MASKED &&
        !grant(builder, place, status.st_mode, path, RIGHTS_LIST))
        return false;
    AUTO(strings) names = {0};
    directory_list(place, ".", &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *child_path = path_join(path, names.items[i]);
        AUTO_CLOSE int child = os_open_handle(place, names.items[i], 0);
        if (!grant_around(builder, child, child_path, rights))
            return false;
    }
    return true;
}

/* Opens `path` through no link, so that a running job cannot redirect the grant. */
static bool grant_path(const struct builder *builder, const char *path, enum rights rights)
{
    AUTO_FREE char *parent = path_parent(path);
    AUTO_CLOSE int directory = directory_open_real(parent);
    AUTO_CLOSE int place = directory < 0 ? -1 : os_open_handle(directory, path_name(path), 0);
    return grant_around(builder, place, path, rights);
}

static bool grant_devices(const struct builder *builder)
{
    static const char *const devices[] = {"/dev/null",   "/dev/zero",    "/dev/full",
                                          "/dev/random", "/dev/urandom", "/dev/tty"};
    const char *terminal = builder->plan->host->terminal;
    for (size_t i = 0; i < COUNT_OF(devices); i++) {
        if (!grant_path(builder, devices[i], RIGHTS_DEVICE))
            return false;
    }
    return !terminal || grant_path(builder, terminal, RIGHTS_DEVICE);
}

static bool grant_rule(const struct builder *builder, const struct plan_rule *rule)
{
    switch (rule->access) {
    case PLAN_READ:
    case PLAN_SUPPLIED:
    case PLAN_PROCESSES:
        return grant_path(builder, rule->path, RIGHTS_READ);
    case PLAN_WRITE:
    case PLAN_PRIVATE:
        return grant_path(builder, rule->path, RIGHTS_WRITE);
    case PLAN_DEVICES:
        return grant_devices(builder);
    case PLAN_DEVICE:
        return grant_path(builder, rule->path, RIGHTS_DEVICE);
    default:
        return true;
    }
}

bool ruleset_fill(int fd, const struct launch *launch, int abi, struct error *error)
{
    const struct plan *plan = launch->plan;
    const struct builder builder = {plan, abi, fd, error};
    bool built = grant_path(&builder, launch->supervisor, RIGHTS_READ);
    for (size_t i = 0; built && i < plan->paths.count; i++)
        built = grant_rule(&builder, &plan->paths.items[i]);
    return built;
}
