#include "sandbox/boundary/storage.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/file_real.h"
#include "base/path.h"
#include "base/random.h"
#include "base/text.h"
#include "base/variables.h"
#include "sandbox/planning/git_identity.h"

#define LAUNCH_PREFIX "launch-"

static void clear_leftovers(int parent)
{
    AUTO(strings) names = {0};
    directory_list(parent, ".", &names);
    for (size_t i = 0; i < names.count; i++) {
        if (!text_after(names.items[i], LAUNCH_PREFIX))
            continue;
        AUTO_CLOSE int lock = directory_lock(parent, names.items[i]);
        if (lock >= 0)
            directory_remove_tree(parent, names.items[i]);
    }
}

static bool open_in(struct storage *storage, const char *place, struct error *error)
{
    if (!directory_make_private(place, error))
        return false;
    AUTO_FREE char *real = route_real_path(place);
    AUTO_CLOSE int parent = real ? directory_open_real(real) : -1;
    struct stat status;
    if (parent < 0 || lstat(place, &status) != 0)
        return error_system(error, "cannot open %s", place);
    if (status.st_uid != geteuid())
        return error_set(error, "%s belongs to another user", place);
    clear_leftovers(parent);
    AUTO_FREE char *name = NULL;
    int lock = directory_claim(parent, LAUNCH_PREFIX, &name);
    if (lock < 0)
        return error_system(error, "cannot make a directory in %s", place);
    *storage = (struct storage){path_join(real, name), lock};
    return true;
}

static bool furnish(const struct storage *storage, const struct host *host,
                    const struct policy *policy, struct error *error)
{
    AUTO_CLOSE int home = directory_make_below(storage->lock, STORAGE_HOME, 0700);
    if (home < 0 || mkdirat(storage->lock, STORAGE_RUNTIME, 0700) != 0)
        return error_system(error, "cannot make the private home");
    static const char *const temporary[] = {STORAGE_TMP, STORAGE_VAR_TMP};
    for (size_t i = 0; i < COUNT_OF(temporary); i++) {
        if (mkdirat(storage->lock, temporary[i], 0700) != 0 ||
            fchmodat(storage->lock, temporary[i], 01777, 0) != 0)
            return error_system(error, "cannot make the private /tmp");
    }
    return git_identity_install(host, &policy->hide, home, error);
}

bool storage_open(struct storage *storage, const struct host *host, const struct policy *policy,
                  struct error *error)
{
    if (storage->path)
        return true;
    AUTO_FREE char *usual = host_storage_place(host, false);
    AUTO_FREE char *spare = host_storage_place(host, true);
    if (!open_in(storage, usual, error) && !open_in(storage, spare, NULL))
        return error_wrap(error, "the sandbox has no place for its private files");
    if (furnish(storage, host, policy, error))
        return true;
    storage_release(storage);
    return false;
}

/* Whatever a command left in the way is moved to a random name. */
static bool make_node(int parent, const char *name, mode_t type, const char *target)
{
    struct stat status;
    if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
        AUTO_FREE char *present = S_ISLNK(type) ? file_link_target(parent, name) : NULL;
        if ((status.st_mode & S_IFMT) == type && text_equal(present, target))
            return true;
        AUTO_FREE char *aside = random_hex(8);
        if (renameat(parent, name, parent, aside) != 0)
            return false;
    }
    if (S_ISDIR(type))
        return mkdirat(parent, name, 0700) == 0;
    if (S_ISLNK(type))
        return symlinkat(target, parent, name) == 0;
    AUTO_CLOSE int fd = openat(parent, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0400);
    return fd >= 0;
}

static bool make_place(const struct plan_rule *outer, const struct plan_rule *rule)
{
    AUTO(strings) names = {0};
    strings_split(&names, path_below(rule->path, outer->path), "/");
    AUTO_CLOSE int current = directory_open_real(outer->source);
    for (size_t i = 0; i + 1 < names.count; i++) {
        if (!make_node(current, names.items[i], S_IFDIR, NULL))
            return false;
        int next = directory_open_below(current, names.items[i]);
        fd_close(&current);
        current = next;
    }
    const char *name = path_name(rule->path);
    if (rule->access == PLAN_LINK)
        return make_node(current, name, S_IFLNK, rule->source);
    bool directory = file_is_directory(rule->source ? rule->source : rule->path);
    return make_node(current, name, directory ? S_IFDIR : S_IFREG, NULL);
}

static bool is_stored(const struct plan_rule *rule)
{
    return rule && rule->access == PLAN_PRIVATE;
}

/* So that ~/.rustup and ~/.dgc/hooks are found, although HOME has moved. */
static bool link_into_home(const struct plan *plan, struct error *error)
{
    AUTO_FREE char *stored = xstrdup(variables_get(&plan->environment, "HOME"));
    const struct plan_rule home = {PLAN_PRIVATE, plan->host->home, .source = stored};
    for (size_t i = 0; i < plan->paths.count; i++) {
        const struct plan_rule *rule = &plan->paths.items[i];
        const struct plan_rule *outer = plan_rules_above(&plan->paths, rule->path);
        bool shown =
            rule->access == PLAN_READ || rule->access == PLAN_WRITE || rule->access == PLAN_LINK;
        bool topmost = !outer || path_within(home.path, outer->path);
        if (shown && topmost && !text_is_empty(path_below(rule->path, home.path)) &&
            !make_place(&home, &(struct plan_rule){PLAN_LINK, rule->path, .source = rule->path}))
            return error_system(error, "cannot link %s into the private home", rule->path);
    }
    return true;
}

/* In the private home, whatever a command has put in a file's place or on the way to it stays. */
static bool write_files(const struct plan *plan, struct error *error)
{
    for (size_t i = 0; i < plan->file_count; i++) {
        const struct plan_file *file = &plan->files[i];
        const struct buffer content = {.data = file->text, .length = strlen(file->text)};
        if (!file_create_real(file->path, file->mode, &content, NULL) && errno != EEXIST &&
            path_within(file->path, plan->supplies))
            return error_system(error, "cannot write %s", file->path);
    }
    return true;
}

static bool make_kept_cache(const struct plan *plan, struct error *error)
{
    if (!plan->policy.keeps_cache || plan->policy.mode != SANDBOX_ON)
        return true;
    AUTO_FREE char *path = host_project_state(plan->host, "cache");
    AUTO_CLOSE int root = directory_open_real("/");
    AUTO_CLOSE int kept = directory_make_below(root, path, 0700);
    return kept >= 0 || error_system(error, "sandbox_cache: cannot make %s", path);
}

bool storage_prepare(const struct plan *plan, struct error *error)
{
    if (!make_kept_cache(plan, error) || !write_files(plan, error))
        return false;
    for (size_t i = 0; i < plan->paths.count; i++) {
        const struct plan_rule *rule = &plan->paths.items[i];
        const struct plan_rule *outer = plan_rules_above(&plan->paths, rule->path);
        if (is_stored(outer) && !make_place(outer, rule))
            return error_system(error, "cannot make room for %s in %s", rule->path, outer->reason);
    }
    return plan->layout != LAYOUT_IN_PLACE || link_into_home(plan, error);
}

void storage_release(struct storage *storage)
{
    if (!storage->path)
        return;
    directory_remove_tree(AT_FDCWD, storage->path);
    close(storage->lock);
    free_pointer(&storage->path);
}
