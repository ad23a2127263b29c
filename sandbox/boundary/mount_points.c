#include "sandbox/boundary/mount_points.h"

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

bool mount_point_make(const struct plan_rule *outer, const struct plan_rule *rule)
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

bool mount_points_prepare(const struct plan *plan, struct error *error)
{
    if (plan->layout != LAYOUT_MOUNTED && plan->layout != LAYOUT_IN_PLACE)
        return true;
    if (!write_files(plan, error))
        return false;
    for (size_t i = 0; i < plan->paths.count; i++) {
        const struct plan_rule *rule = &plan->paths.items[i];
        const struct plan_rule *outer = plan_rules_above(&plan->paths, rule->path);
        if (outer && outer->access == PLAN_PRIVATE && !mount_point_make(outer, rule))
            return error_system(error, "cannot make room for %s in %s", rule->path, outer->reason);
    }
    return true;
}
