#include "sandbox/backends/bwrap/arguments.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/os.h"
#include "base/path.h"
#include "sandbox/backends/bwrap/diagnosis.h"
#include "sandbox/backends/bwrap/mounts.h"

/* The count stays well below the usual limit of 1024 open files. */
enum {
    MAX_PASSED_FDS = 256
};

/* bubblewrap is never looked up on PATH, which often leads through the project. */
static const char *const system_places[] = {
    "/usr/bin/bwrap",
    "/bin/bwrap",
    "/usr/local/bin/bwrap",
    "/run/current-system/sw/bin/bwrap",
    "/run/current-system/profile/bin/bwrap",
};

static char *find_system_program(struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(system_places); i++) {
        if (access(system_places[i], X_OK) == 0)
            return xstrdup(system_places[i]);
    }
    diagnose_missing("/", error);
    return NULL;
}

char *bwrap_find_program(const struct plan *plan, struct error *error)
{
    const char *chosen = plan->policy.bwrap_path;
    AUTO_FREE char *path = chosen ? plan_expand(plan, chosen) : find_system_program(error);
    AUTO(route) route = {0};
    if (!path || !route_find(&route, path, error))
        return NULL;
    if (plan_is_replaceable(plan, path))
        error_set(error,
                  "bubblewrap at %s could be replaced by a confined command.\n"
                  "Fix: keep it outside the project and the writable grants.",
                  path);
    else if (!S_ISREG(route.mode) || access(route.real, X_OK) != 0)
        error_set(error,
                  "bubblewrap (bwrap) is missing: there is no program at %s.\n"
                  "Fix: correct sandbox_bwrap_path, or remove it to use the system's.",
                  path);
    else
        return take_text(&path);
    return NULL;
}

/* Takes `fd`, and returns the number that it has in bubblewrap. */
static size_t pass_fd(struct bwrap_command *command, int fd)
{
    command->fds = array_grow(command->fds, command->fd_count, sizeof(int));
    command->fds[command->fd_count] = fd;
    return command->fd_count++;
}

static bool pass_copy(struct bwrap_command *command, int fd)
{
    int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    pass_fd(command, copy);
    return copy >= 0;
}

static void add_isolation(struct strings *argv, const struct launch *launch)
{
    strings_add_each(argv, "--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts",
                     "--unshare-cgroup-try", NULL);
    if (!launch->plan->policy.network)
        strings_add(argv, "--unshare-net");
    /* The filter refuses nested user namespaces too, so an old bubblewrap can do without this. */
    if (!(launch->lacking & BWRAP_DISABLE_USERNS))
        strings_add(argv, "--disable-userns");
    /* Run as root, bubblewrap keeps every capability unless it is told otherwise. */
    strings_add_each(argv, "--cap-drop", "ALL", "--die-with-parent", "--new-session", "--as-pid-1",
                     "--chdir", "/", NULL);
}

/* A mount without the right to use devices makes /dev/null a file that nobody can open. */
static void add_mask(struct strings *argv, const char *path, bool is_late)
{
    if (S_ISDIR(file_mode(path)))
        strings_add_each(argv, "--perms", "0000", "--tmpfs", path, "--remount-ro", path, NULL);
    else if (!is_late)
        strings_add_each(argv, "--ro-bind", "/dev/null", path, NULL);
}

static void add_link(struct strings *argv, const struct plan *plan, const struct plan_rule *rule)
{
    /* A link in a private directory has been made there already. */
    AUTO_FREE char *stored = plan_stored_path(plan, rule->path);
    if (!stored)
        strings_add_each(argv, "--symlink", rule->source, rule->path, NULL);
}

static void add_overlay(struct strings *argv, const struct launch *launch,
                        const struct plan_rule *rule)
{
    AUTO_FREE char *covers = xformat(LAYER_COVERS, launch->plan->supplies, rule->path);
    const char *const layers[] = {rule->path, covers, rule->kept};
    for (size_t i = 0; i < COUNT_OF(layers); i++) {
        if (layers[i] && (i == 0 || file_mode(layers[i])))
            strings_add_each(argv, "--overlay-src", layers[i], NULL);
    }
    bool on_disk = rule->kept && !(launch->lacking & BWRAP_OVERLAY_ON_DISK);
    strings_add(argv, on_disk ? "--overlay" : "--tmp-overlay");
    if (on_disk) {
        strings_format(argv, LAYER_CHANGES, launch->plan->storage, path_name(rule->kept));
        strings_format(argv, LAYER_WORK, launch->plan->supplies, path_name(rule->kept));
    }
    strings_add(argv, rule->path);
}

static void add_rule(struct strings *argv, const struct launch *launch,
                     const struct plan_rule *rule)
{
    const char *path = rule->path;
    const bool is_late = mounts_path_is_late(launch->plan, rule);
    switch (rule->access) {
    case PLAN_DEVICE:
        strings_add_each(argv, "--dev-bind", path, path, NULL);
        break;
    case PLAN_READ:
    case PLAN_SOCKET:
    case PLAN_PROTECTED:
        strings_add_each(argv, "--ro-bind", path, path, NULL);
        break;
    case PLAN_WRITE:
    case PLAN_PINNED:
        strings_add_each(argv, "--bind", path, path, NULL);
        break;
    case PLAN_PRIVATE:
        if (is_late)
            strings_add_each(argv, "--dir", path, NULL);
        else
            strings_add_each(argv, "--bind", rule->source, path, NULL);
        break;
    case PLAN_SUPPLIED:
        if (!is_late)
            strings_add_each(argv, "--ro-bind", rule->source, path, NULL);
        break;
    case PLAN_CACHE:
        if (!(launch->lacking & BWRAP_OVERLAY))
            add_overlay(argv, launch, rule);
        else if (rule->source)
            strings_add_each(argv, "--ro-bind", rule->source, path, NULL);
        else if (rule->kept)
            strings_add_each(argv, "--bind", rule->kept, path, NULL);
        else
            strings_add_each(argv, "--tmpfs", path, NULL);
        break;
    case PLAN_HIDDEN:
        strings_add_each(argv, "--tmpfs", path, NULL);
        break;
    case PLAN_MASKED:
        add_mask(argv, path, is_late);
        break;
    case PLAN_LINK:
        add_link(argv, launch->plan, rule);
        break;
    case PLAN_DEVICES:
        strings_add_each(argv, "--dev", path, NULL);
        break;
    case PLAN_PROCESSES:
        strings_add_each(argv, "--proc", path, NULL);
        break;
    case PLAN_COPIED:
    case PLAN_WATCHED:
        break;
    }
}

/* A control is passed by descriptor, so that a running job cannot swap it for a link to a secret.
 */
static bool add_control(struct bwrap_command *command, const struct launch *launch,
                        const struct plan_rule *rule, struct error *error)
{
    bool binds = rule->access == PLAN_PINNED || rule->access == PLAN_PROTECTED;
    if (binds && launch->plan->mounts_late)
        return true;
    if (!binds || (launch->lacking & BWRAP_BIND_FD) || command->fd_count == MAX_PASSED_FDS) {
        add_rule(&command->argv, launch, rule);
        return true;
    }
    AUTO_FREE char *parent = path_parent(rule->path);
    AUTO_CLOSE int directory = directory_open_real(parent);
    AUTO_CLOSE int fd = directory < 0 ? -1 : os_open_handle(directory, path_name(rule->path), 0);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return error_system(error, "cannot protect %s", rule->path);
    if (S_ISLNK(status.st_mode))
        return error_set(error, "cannot protect %s: it has just become a link", rule->path);
    strings_add(&command->argv, rule->access == PLAN_PINNED ? "--bind-fd" : "--ro-bind-fd");
    strings_format(&command->argv, "%zu", pass_fd(command, take_fd(&fd)));
    strings_add(&command->argv, rule->path);
    return true;
}

/* Empty directories would swallow files unnoticed. They are sealed last, after their mount points.
 */
static void seal_empty_directories(struct strings *argv, const struct plan *plan)
{
    for (size_t i = 0; i < plan->paths.count; i++) {
        if (plan->paths.items[i].access == PLAN_HIDDEN)
            strings_add_each(argv, "--remount-ro", plan->paths.items[i].path, NULL);
    }
    strings_add_each(argv, "--remount-ro", "/", NULL);
}

bool bwrap_command_add_mounts(struct bwrap_command *command, const struct launch *launch,
                              struct error *error)
{
    const struct plan *plan = launch->plan;
    for (size_t i = 0; i < plan->paths.count; i++)
        add_rule(&command->argv, launch, &plan->paths.items[i]);
    for (size_t i = 0; i < plan->controls.count; i++) {
        if (!add_control(command, launch, &plan->controls.items[i], error))
            return false;
    }
    return true;
}

bool bwrap_command_build(struct bwrap_command *command, const char *program,
                         const struct launch *launch, int filter_fd, struct error *error)
{
    struct strings *argv = &command->argv;
    /* If its own output were a terminal, bubblewrap would show that as /dev/console. */
    pass_fd(command, -1);
    pass_fd(command, -1);
    if (!pass_copy(command, launch->log_fd) || !pass_copy(command, launch->control_fd) ||
        !pass_copy(command, filter_fd))
        return error_system(error, "cannot start bubblewrap");
    strings_add_each(argv, program, "--seccomp", NULL);
    strings_format(argv, "%zu", command->fd_count - 1);
    add_isolation(argv, launch);
    if (!bwrap_command_add_mounts(command, launch, error))
        return false;
    strings_add_each(argv, "--ro-bind", launch->supervisor, BWRAP_SUPERVISOR, NULL);
    seal_empty_directories(argv, launch->plan);
    strings_add_each(argv, "--", BWRAP_SUPERVISOR, NULL);
    return true;
}

void bwrap_command_release(struct bwrap_command *command)
{
    for (size_t i = 0; i < command->fd_count; i++)
        fd_close(&command->fds[i]);
    free_pointer(&command->fds);
    strings_release(&command->argv);
}
