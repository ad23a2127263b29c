#include "sandbox/backends/microvm/view.h"

#ifdef WITH_LINUX_BACKENDS

#include <fcntl.h>
#include <sys/stat.h>

#include "base/child.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/backends/bwrap/arguments.h"
#include "sandbox/plan/edit.h"

/* There is no --die-with-parent, since the driver must outlive dgc to remove its guests. */
static bool begin_command(const struct plan *plan, struct strings *argv, struct error *error)
{
    char *program = bwrap_find_program(plan, error);
    if (!program)
        return false;
    strings_push(argv, program);
    strings_add_each(argv, "--unshare-user", "--cap-drop", "ALL", "--dev-bind", "/", "/", "--chdir",
                     "/", NULL);
    return true;
}

enum microvm_view view_try(const struct policy *policy, const struct host *host)
{
    struct stat project;
    if (host->user == 0 && stat(host->project, &project) == 0 && project.st_uid != 0)
        return VIEW_LACKS_OWNER;
    AUTO(plan) plan = {.host = host};
    AUTO(strings) argv = {0};
    policy_copy(&plan.policy, policy);
    if (!roots_read(&plan.roots, host, NULL) || !begin_command(&plan, &argv, NULL))
        return VIEW_LACKS_BUBBLEWRAP;
    strings_add_each(&argv, "--", "/bin/sh", "-c", ":", NULL);
    const struct child trial = {argv.items, .fds = (const int[]){-1, -1, -1}, .fd_count = 3};
    pid_t pid = child_start(&trial, NULL);
    return pid > 0 && child_wait(pid) == 0 ? VIEW_WORKS : VIEW_LACKS_BUBBLEWRAP;
}

/* Other grants stay unmounted: msb keeps them read-only itself, and links to a granted file. */
static bool is_in_view(const struct plan *plan, const struct plan_rule *rule)
{
    const char *project = plan->host->project;
    return rule->access == PLAN_MASKED || text_equal(rule->path, project) ||
           (!path_within(rule->path, project) && plan_control_root(plan, rule->path));
}

static bool build_command(struct bwrap_command *command, const struct launch *launch, int input,
                          struct error *error)
{
    const int standard[] = {input, -1, launch->log_fd, launch->control_fd};
    command->fds = xcalloc(COUNT_OF(standard), sizeof(int));
    for (size_t i = 0; i < COUNT_OF(standard); i++) {
        command->fds[command->fd_count++] = fcntl(standard[i], F_DUPFD_CLOEXEC, 0);
        if (standard[i] >= 0 && command->fds[i] < 0)
            return error_system(error, "cannot start bubblewrap");
    }
    const struct plan *plan = launch->plan;
    AUTO(plan_rules) paths = {0};
    for (size_t i = 0; i < plan->paths.count; i++) {
        const struct plan_rule *rule = &plan->paths.items[i];
        if (is_in_view(plan, rule))
            plan_rules_set(&paths, rule->access, rule->path, NULL, rule->reason);
    }
    struct plan narrowed = *plan;
    narrowed.paths = paths;
    if (!begin_command(plan, &command->argv, error) ||
        !bwrap_command_add_mounts(command, &(struct launch){&narrowed, .lacking = launch->lacking},
                                  error))
        return false;
    strings_add(&command->argv, "--");
    return true;
}

bool view_show(const struct launch *launch, struct strings *argv, struct error *error)
{
    AUTO(bwrap_command) command = {0};
    bool built = build_command(&command, launch, -1, error);
    strings_extend(argv, &command.argv);
    return built;
}

pid_t view_start(const struct launch *launch, char *path, int input,
                 const struct strings *environment, struct error *error)
{
    AUTO(bwrap_command) command = {0};
    if (!build_command(&command, launch, input, error))
        return -1;
    strings_add(&command.argv, path);
    return child_start(&(struct child){command.argv.items, strings_vector(environment), command.fds,
                                       .fd_count = command.fd_count},
                       error);
}

#else

enum microvm_view view_try(const struct policy *policy, const struct host *host)
{
    (void)policy;
    (void)host;
    return VIEW_LACKS_BUBBLEWRAP;
}

#endif
