#include "base/child.h"
#include "base/file.h"
#include "sandbox/backends/bwrap/arguments.h"
#include "sandbox/backends/bwrap/description.h"
#include "sandbox/backends/bwrap/diagnosis.h"
#include "sandbox/backends/bwrap/mounts.h"
#include "sandbox/backends/linux/domain.h"
#include "sandbox/backends/linux/filter.h"
#include "sandbox/planning/system_paths.h"

static void add_system(struct plan *plan)
{
    plan->mounts_late = mounts_can_come_late();
    system_paths_add(plan);
}

static pid_t open_sandbox(const struct launch *launch, struct error *error)
{
    AUTO_FREE char *program = bwrap_find_program(launch->plan, error);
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

const struct backend bwrap_backend = {
    .name = "bwrap",
    .capabilities = bwrap_capabilities,
    .layout = LAYOUT_MOUNTED,
    .advice = bwrap_advice,
    .add_system = add_system,
    .open = open_sandbox,
    .show = bwrap_show,
    .adapt = diagnose_lacking,
    .explain = diagnose_launch_here,
    .verify = mounts_verify,
    .describe = bwrap_describe,
};
