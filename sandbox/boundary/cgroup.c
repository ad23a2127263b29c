#include "sandbox/boundary/cgroup.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

/* These groups are removed at the end, or after a crash by the next launch that has limits. */
#define GROUP_PREFIX "dgc-limits-"
/*
 * Under cgroup v2, dgc first moves itself into this group. It cannot remove the group that it is
 * in, so this one goes when the scope above it does.
 */
#define OWN_GROUP "dgc-itself"

enum {
    REMOVAL_ATTEMPTS = 200,
    REMOVAL_PAUSE_MS = 10,
};

static void read_pieces(const char *path, const char *separators, struct strings *pieces)
{
    AUTO(buffer) text = {0};
    if (file_read(path, 64 * MIB, &text, NULL))
        strings_split(pieces, buffer_text(&text), separators);
}

static bool lists(const char *directory, const char *file, const char *word)
{
    AUTO_FREE char *path = path_join(directory, file);
    AUTO(strings) words = {0};
    read_pieces(path, " \n", &words);
    return strings_contain(&words, word);
}

static bool write_text(const char *directory, const char *file, const char *text)
{
    AUTO_FREE char *path = path_join(directory, file);
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CLOEXEC);
    return fd >= 0 && fd_write_all(fd, text, strlen(text));
}

static bool has_item(const char *list, const char *item)
{
    AUTO(strings) items = {0};
    strings_split(&items, list, ",");
    return strings_contain(&items, item);
}

/* In the next three functions, `controller` names a hierarchy of cgroup v1, and NULL that of v2. */
static char *find_membership(const char *controller)
{
    AUTO(strings) lines = {0};
    read_pieces("/proc/self/cgroup", "\n", &lines);
    for (size_t i = 0; i < lines.count; i++) {
        char *names = strchr(lines.items[i], ':');
        char *end = names ? strchr(++names, ':') : NULL;
        if (!end)
            continue;
        *end = '\0';
        if (controller ? has_item(names, controller) : !*names)
            return xstrdup(end + 1);
    }
    return NULL;
}

static char *locate_in_mount(const char *line, const char *controller, const char *membership)
{
    AUTO(strings) fields = {0};
    strings_split(&fields, line, " ");
    if (fields.count < 10)
        return NULL;
    const char *type = fields.items[fields.count - 3];
    const char *options = fields.items[fields.count - 1];
    bool matches = controller ? text_equal(type, "cgroup") && has_item(options, controller)
                              : text_equal(type, "cgroup2");
    /* A container may be shown only its own branch. */
    const char *below = matches ? path_below(membership, fields.items[3]) : NULL;
    return below ? path_join(fields.items[4], below) : NULL;
}

/* Returns the directory of dgc's own group, or NULL. The caller frees it. */
static char *find_own(const char *controller)
{
    AUTO_FREE char *membership = find_membership(controller);
    AUTO(strings) mounts = {0};
    if (!membership || text_after(membership, "/.."))
        return NULL;
    read_pieces("/proc/self/mountinfo", "\n", &mounts);
    char *own = NULL;
    /* A later mount may cover an earlier one. */
    for (size_t i = mounts.count; i > 0 && !own; i--)
        own = locate_in_mount(mounts.items[i - 1], controller, membership);
    return own;
}

static bool is_alone_in(const char *group)
{
    AUTO_FREE char *path = path_join(group, "cgroup.procs");
    AUTO_FREE char *members = file_read_trimmed(path);
    AUTO_FREE char *self = xformat("%ld", (long)getpid());
    return text_equal(members, self);
}

void cgroup_make_room(void)
{
    AUTO_FREE char *own = find_own(NULL);
    if (!own || text_equal(path_name(own), OWN_GROUP) || !is_alone_in(own) ||
        !(lists(own, "cgroup.controllers", "pids") || lists(own, "cgroup.controllers", "memory")))
        return;
    AUTO_FREE char *lower = path_join(own, OWN_GROUP);
    if (mkdir(lower, 0755) != 0 && errno != EEXIST)
        return;
    if (!write_text(lower, "cgroup.procs", "0")) {
        rmdir(lower);
        return;
    }
    /* A controller that is unavailable is reported later, when a limit needs it. */
    write_text(own, "cgroup.subtree_control", "+pids");
    write_text(own, "cgroup.subtree_control", "+memory");
}

static char *find_unified_parent(const char *controller, struct error *error)
{
    AUTO_FREE char *parent = find_own(NULL);
    if (parent && text_equal(path_name(parent), OWN_GROUP))
        replace_text(&parent, path_parent(parent));
    if (!parent || !lists(parent, "cgroup.controllers", controller))
        error_set(error, "dgc has no cgroup with the %s controller", controller);
    else if (!lists(parent, "cgroup.subtree_control", controller))
        error_set(error, "the cgroup %s is not delegated to dgc alone", parent);
    else
        return take_text(&parent);
    return NULL;
}

/* The kernel refuses to remove a group that still has a process. */
static void clear_leftovers(int parent)
{
    AUTO(strings) names = {0};
    directory_list(parent, ".", &names);
    for (size_t i = 0; i < names.count; i++) {
        if (!text_after(names.items[i], GROUP_PREFIX))
            continue;
        AUTO_CLOSE int lock = directory_lock(parent, names.items[i]);
        if (lock >= 0)
            unlinkat(parent, names.items[i], AT_REMOVEDIR);
    }
}

bool cgroup_make(struct cgroup *cgroup, const char *controller, struct error *error)
{
    AUTO_FREE char *place = find_own(controller);
    bool is_unified = !place;
    if (is_unified && !(place = find_unified_parent(controller, error)))
        return false;
    AUTO_CLOSE int parent = open(place, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (parent < 0)
        return error_system(error, "cannot open the cgroup %s", place);
    clear_leftovers(parent);
    AUTO_FREE char *name = NULL;
    int lock = directory_claim(parent, GROUP_PREFIX, &name);
    if (lock < 0)
        return error_system(error, "cannot make a cgroup%s in %s", is_unified ? "" : " (v1)",
                            place);
    *cgroup = (struct cgroup){path_join(place, name), lock, is_unified};
    return true;
}

bool cgroup_has(const struct cgroup *cgroup, const char *file)
{
    return faccessat(cgroup->lock, file, F_OK, 0) == 0;
}

bool cgroup_set(const struct cgroup *cgroup, const char *file, uint64_t value, struct error *error)
{
    AUTO_FREE char *text = xformat("%" PRIu64, value);
    return write_text(cgroup->path, file, text) ||
           error_system(error, "cannot set %s in %s", file, cgroup->path);
}

uint64_t cgroup_count(const struct cgroup *cgroup, const char *file, const char *name)
{
    AUTO_FREE char *path = path_join(cgroup->path, file);
    AUTO(strings) words = {0};
    read_pieces(path, " \n", &words);
    for (size_t i = 0; i + 1 < words.count; i += 2) {
        if (text_equal(words.items[i], name))
            return strtoull(words.items[i + 1], NULL, 10);
    }
    return 0;
}

int cgroup_open_procs(const struct cgroup *cgroup)
{
    return openat(cgroup->lock, "cgroup.procs", O_WRONLY | O_CLOEXEC);
}

void cgroup_release(struct cgroup *cgroup)
{
    if (!cgroup->path)
        return;
    /* When the backend's own process was killed, the kernel may still be ending the others. */
    for (int attempt = 0; rmdir(cgroup->path) != 0 && errno == EBUSY && attempt < REMOVAL_ATTEMPTS;
         attempt++)
        poll(NULL, 0, REMOVAL_PAUSE_MS);
    close(cgroup->lock);
    free_pointer(&cgroup->path);
}
