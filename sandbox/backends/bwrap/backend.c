#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "base/path.h"
#include "sandbox/backends/bwrap/arguments.h"
#include "sandbox/backends/bwrap/description.h"
#include "sandbox/backends/bwrap/diagnosis.h"
#include "sandbox/backends/bwrap/mounts.h"
#include "sandbox/backends/linux/domain.h"
#include "sandbox/backends/linux/filter.h"
#include "sandbox/planning/system_paths.h"

/* bubblewrap is never looked up on PATH, which often leads through the project. */
static const char *const system_places[] = {
    "/usr/bin/bwrap",
    "/bin/bwrap",
    "/usr/local/bin/bwrap",
    "/run/current-system/sw/bin/bwrap",
    "/run/current-system/profile/bin/bwrap",
};

static void add_system(struct plan *plan)
{
    plan->mounts_late = mounts_can_come_late();
    system_paths_add(plan);
}

static char *find_system_program(struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(system_places); i++) {
        if (access(system_places[i], X_OK) == 0)
            return xstrdup(system_places[i]);
    }
    diagnose_missing("/", error);
    return NULL;
}

static char *find_program(const struct plan *plan, struct error *error)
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

static pid_t open_sandbox(const struct launch *launch, struct error *error)
{
    AUTO_FREE char *program = find_program(launch->plan, error);
    if (!program)
        return -1;
    AUTO_CLOSE int filter = filter_compile(error);
    AUTO(bwrap_command) command = {0};
    if (filter < 0 || !bwrap_command_build(&command, program, launch, filter, error))
        return -1;
    struct child child = {
        .argv = command.argv.items, .fds = command.fds, .fd_count = command.fd_count};
    if (launch->plan->policy.network && domain_abi() >= ABI_SCOPES)
        child.prepare = domain_close_abstract_sockets;
    return child_start(&child, error);
}

static bool show(const struct launch *launch, struct strings *argv, struct error *error)
{
    AUTO_FREE char *program = find_program(launch->plan, error);
    AUTO_CLOSE int filter = program ? filter_compile(error) : -1;
    AUTO(bwrap_command) command = {0};
    bool built = filter >= 0 && bwrap_command_build(&command, program, launch, filter, error);
    strings_extend(argv, &command.argv);
    return built;
}

const struct backend bwrap_backend = {
    .name = "bwrap",
    .capabilities = bwrap_capabilities,
    .layout = LAYOUT_MOUNTED,
    .advice = bwrap_advice,
    .add_system = add_system,
    .open = open_sandbox,
    .show = show,
    .adapt = diagnose_lacking,
    .explain = diagnose_launch_here,
    .verify = mounts_verify,
    .describe = bwrap_describe,
};
