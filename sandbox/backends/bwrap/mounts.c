#include "sandbox/backends/bwrap/mounts.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/mount.h>
#include <linux/nsfs.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/child.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/os.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/plan/edit.h"

/* The child that mounts gets its descriptors at these numbers. */
enum {
    CHILD_ROOT = 3,
    CHILD_MOUNTS,
    CHILD_TOP,
};

static bool is_same_file(int fd, const char *host_path)
{
    struct stat inside;
    struct stat outside;
    return fstat(fd, &inside) == 0 && lstat(host_path, &outside) == 0 &&
           inside.st_dev == outside.st_dev && inside.st_ino == outside.st_ino;
}

/* The walk starts at the control root, as commands can rename private directories above it. */
static int open_inside(int top, const struct plan *plan, const char *path)
{
    const char *root = plan_control_root(plan, path);
    const char *relative = path_below(path, root ? root : "/");
    top = root ? top : CHILD_ROOT;
    int fd = os_open_direct(top, relative, O_NOFOLLOW);
    if (fd >= 0)
        return fd;
    AUTO_CLOSE int parent = directory_open_parent(top, relative);
    return parent < 0 ? -1 : os_open_handle(parent, path_name(relative), 0);
}

static bool is_read_only(int fd)
{
    struct statvfs status;
    return fstatvfs(fd, &status) == 0 && (status.f_flag & ST_RDONLY);
}

static bool holds(int fd, const struct plan_rule *rule)
{
    struct statx status;
    if (rule->access == PLAN_PROTECTED)
        return is_read_only(fd);
    if (rule->access == PLAN_COPIED)
        return is_same_file(fd, rule->source);
    if (statx(fd, "", AT_EMPTY_PATH, STATX_TYPE | STATX_MODE, &status) != 0)
        return false;
    if (rule->access == PLAN_MASKED)
        return is_read_only(fd) && (S_ISCHR(status.stx_mode) || status.stx_mode == S_IFDIR);
    /* Before Linux 5.8 there is no telling, but a lost pin takes the mounts below it along. */
    return !(status.stx_attributes_mask & STATX_ATTR_MOUNT_ROOT) ||
           (status.stx_attributes & STATX_ATTR_MOUNT_ROOT);
}

/* Only a namespace of the child's own, `outside`, both shows dgc's store and lets it mount. */
static int clone_copy(int outside, const char *source)
{
    AUTO_FREE char *parent = path_parent(source);
    AUTO_CLOSE int directory = setns(outside, CLONE_NEWNS) == 0 ? directory_open_real(parent) : -1;
    AUTO_CLOSE int copy = (int)syscall(SYS_open_tree, directory, path_name(source),
                                       AT_SYMLINK_NOFOLLOW | AT_RECURSIVE | OPEN_TREE_CLONE);
    return setns(CHILD_MOUNTS, CLONE_NEWNS) == 0 ? take_fd(&copy) : -1;
}

/* The source is in dgc's store, or the sandbox sees it already, so no race uncovers anything. */
static bool mount_again(int outside, int target, const struct plan_rule *rule)
{
    struct stat status;
    if (fstat(target, &status) != 0 || S_ISLNK(status.st_mode))
        return false;
    bool masked = rule->access == PLAN_MASKED;
    if (masked && holds(target, rule))
        return true;
    AUTO_CLOSE int source = masked ? os_open_handle(CHILD_ROOT, "dev/null", 0) : dup(target);
    const unsigned whole = AT_EMPTY_PATH | AT_RECURSIVE;
    AUTO_CLOSE int copy = rule->access == PLAN_COPIED || rule->access < PLAN_PINNED
                              ? clone_copy(outside, rule->source)
                              : (int)syscall(SYS_open_tree, source, "", whole | OPEN_TREE_CLONE);
    struct mount_attr attributes = {.attr_set = MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV};
    if (rule->access >= PLAN_PROTECTED || rule->access == PLAN_SUPPLIED)
        attributes.attr_set |= MOUNT_ATTR_RDONLY;
    return copy >= 0 &&
           syscall(SYS_mount_setattr, copy, "", whole, &attributes, sizeof(attributes)) == 0 &&
           syscall(SYS_move_mount, copy, "", target, "",
                   MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH) == 0;
}

static bool mount_all_again(const struct plan *plan, const struct strings *lost)
{
    /* The commands' own user namespace is nested in the one that may mount. */
    AUTO_CLOSE int owner = ioctl(CHILD_MOUNTS, NS_GET_USERNS);
    if (owner < 0 || setns(owner, CLONE_NEWUSER) != 0 || unshare(CLONE_NEWNS) != 0)
        return false;
    AUTO_CLOSE int outside = open("/proc/self/ns/mnt", O_RDONLY | O_CLOEXEC);
    bool mounted = setns(CHILD_MOUNTS, CLONE_NEWNS) == 0;
    for (size_t i = 0; mounted && i < lost->count; i++) {
        const struct plan_rule *control = plan_rules_at(&plan->controls, lost->items[i]);
        const struct plan_rule *rule =
            control ? control : plan_rules_at(&plan->paths, lost->items[i]);
        mounted = false;
        /* The host may be replacing the file once more. */
        for (int attempt = 0; attempt < 32 && !mounted; attempt++) {
            AUTO_CLOSE int target = open_inside(CHILD_TOP, plan, rule->path);
            mounted = target < 0 ? control && errno == ENOENT : mount_again(outside, target, rule);
        }
    }
    return mounted;
}

static bool restore(const struct plan *plan, struct inside inside, int top,
                    const struct strings *lost, struct error *error)
{
    const int fds[] = {-1, -1, -1, inside.root, inside.mounts, top};
    pid_t pid = child_fork(fds, COUNT_OF(fds), error);
    if (pid == 0)
        _exit(mount_all_again(plan, lost) ? 0 : 1);
    return pid > 0 && (child_wait(pid) == 0 ||
                       error_set(error, "%s could not be protected again", lost->items[0]));
}

bool mounts_can_come_late(void)
{
    return syscall(SYS_mount_setattr, -1, "", ~0U, NULL, 0UL) != 0 && errno == EINVAL;
}

bool mounts_path_is_late(const struct plan *plan, const struct plan_rule *rule)
{
    const struct plan_rule *outer = plan_rules_above(&plan->paths, rule->path);
    bool covers = rule->access == PLAN_MASKED || rule->access == PLAN_SUPPLIED;
    return plan->mounts_late && plan->layout == LAYOUT_MOUNTED &&
           (rule->access == PLAN_PRIVATE || (covers && outer && outer->access == PLAN_READ)) &&
           !plan_control_root(plan, rule->path) && !plan_has_rule_below(plan, rule->path);
}

static bool check_below(const struct plan *plan, struct inside inside, const char *root,
                        bool is_bare, struct strings *restored, struct error *error)
{
    AUTO_CLOSE int top = directory_open_below(inside.root, root);
    if (top < 0 || !is_same_file(top, root) ||
        !holds(top, &(struct plan_rule){.access = PLAN_PINNED}))
        return error_set(error, "the project or its repository is no longer at %s", root);
    AUTO(strings) lost = {0};
    for (size_t i = 0; is_bare && root == plan->host->project && i < plan->paths.count; i++) {
        if (mounts_path_is_late(plan, &plan->paths.items[i]))
            strings_add(&lost, plan->paths.items[i].path);
    }
    for (size_t i = 0; i < plan->controls.count; i++) {
        const struct plan_rule *rule = &plan->controls.items[i];
        const struct plan_rule *outer =
            rule->access == PLAN_MASKED ? plan_rules_above(&plan->controls, rule->path) : NULL;
        /* A folder's copy already covers the host's file, and has a stand-in for a masked one. */
        if (rule->access == PLAN_WATCHED || (outer && outer->access == PLAN_COPIED) ||
            !text_equal(plan_control_root(plan, rule->path), root))
            continue;
        if (is_bare && rule->access != PLAN_MASKED) {
            strings_add(&lost, rule->path);
            continue;
        }
        AUTO_CLOSE int fd = open_inside(top, plan, rule->path);
        /* An editor may be between removing a file and writing it; its return is noticed. */
        if (restored && fd < 0 && errno == ENOENT)
            continue;
        bool genuine = restored || rule->access == PLAN_MASKED || is_same_file(fd, rule->path);
        if (fd < 0 || !genuine || !holds(fd, rule))
            strings_add(&lost, rule->path);
    }
    if (!restored)
        return !lost.count ||
               error_set(error, "%s changed while the sandbox was starting", lost.items[0]);
    strings_extend(restored, &lost);
    return !lost.count || restore(plan, inside, top, &lost, error);
}

/* A job of the parent could have put a link there while bubblewrap was mounting. */
static bool check_shared(const struct plan *plan, struct inside inside, struct error *error)
{
    for (size_t i = 0; i < plan->host->shared_paths.count; i++) {
        const char *path = plan->host->shared_paths.items[i];
        if (!plan_rules_at(&plan->paths, path))
            continue;
        AUTO_CLOSE int theirs = directory_open_below(inside.root, path);
        AUTO_CLOSE int ours = directory_open_real(path);
        struct stat shown;
        struct stat meant;
        if (fstat(theirs, &shown) != 0 || fstat(ours, &meant) != 0 ||
            shown.st_dev != meant.st_dev || shown.st_ino != meant.st_ino)
            return error_set(error, "%s changed while the sandbox was starting", path);
    }
    return true;
}

bool mounts_verify(const struct plan *plan, struct inside inside, struct strings *restored,
                   struct error *error)
{
    AUTO(strings) added = {0};
    /* Of controls that come late, bubblewrap has mounted only the masks. */
    bool is_bare = !restored && plan->mounts_late;
    struct strings *mounted = is_bare ? &added : restored;
    bool hold = (restored || check_shared(plan, inside, error)) &&
                check_below(plan, inside, plan->host->project, is_bare, mounted, error);
    for (size_t i = 0; hold && i < plan->paths.count; i++) {
        const char *path = plan->paths.items[i].path;
        if (!path_within(path, plan->host->project) && plan_control_root(plan, path))
            hold = check_below(plan, inside, path, is_bare, mounted, error);
    }
    return hold;
}
