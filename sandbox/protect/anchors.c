#include "sandbox/protect/anchors.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/directory.h"
#include "base/os.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/set_aside.h"

void anchors_hold(struct anchors *anchors, const struct plan *plan)
{
    anchors->host = plan->host;
    AUTO_FREE char *path = xstrdup(plan->host->project);
    for (; plan->layout != LAYOUT_MOUNTED; replace_text(&path, path_parent(path))) {
        const struct plan_rule *above = plan_rules_above(&plan->paths, path);
        if (!above || above->access != PLAN_WRITE || text_equal(path, "/"))
            return;
        anchors->fds = array_grow(anchors->fds, anchors->paths.count, sizeof(int));
        anchors->fds[anchors->paths.count] = directory_open_real(path);
        strings_add(&anchors->paths, path);
    }
}

static bool is_entry(int parent, const char *name, int directory)
{
    struct stat entry;
    struct stat held;
    return fstatat(parent, name, &entry, AT_SYMLINK_NOFOLLOW) == 0 &&
           fstat(directory, &held) == 0 && entry.st_dev == held.st_dev &&
           entry.st_ino == held.st_ino;
}

/* Moves `directory`, wherever it is now, to `name` in `parent`. */
static bool move_back(int directory, int parent, const char *name)
{
    AUTO_CLOSE int holder = os_open_handle(directory, "..", O_DIRECTORY);
    AUTO(strings) names = {0};
    if (holder < 0 || !directory_list(holder, ".", &names))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        if (is_entry(holder, names.items[i], directory))
            return renameat(holder, names.items[i], parent, name) == 0;
    }
    errno = ENOENT;
    return false;
}

bool anchors_check(const struct anchors *anchors, struct strings *notices, struct error *error)
{
    for (size_t i = anchors->paths.count; i-- > 0;) {
        const char *path = anchors->paths.items[i];
        AUTO_FREE char *above = path_parent(path);
        AUTO_CLOSE int parent = directory_open_real(above);
        if (is_entry(parent, path_name(path), anchors->fds[i]))
            continue;
        AUTO_FREE char *aside = set_aside_move(anchors->host, parent, path);
        if (aside)
            strings_format(notices, "Something took the place of %s, and was set aside as %s.",
                           path, aside);
        if (!move_back(anchors->fds[i], parent, path_name(path)))
            return error_system(error, "%s was moved, and cannot be moved back", path);
        strings_format(notices,
                       "%s was moved while confined commands ran, and was moved back. If that was "
                       "your doing, do it again when no command is running.",
                       path);
    }
    return true;
}

void anchors_release(struct anchors *anchors)
{
    for (size_t i = 0; i < anchors->paths.count; i++)
        fd_close(&anchors->fds[i]);
    free_pointer(&anchors->fds);
    strings_release(&anchors->paths);
}
