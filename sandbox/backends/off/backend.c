/*
 * The backend that confines nothing. The supervisor still runs, so that timeouts work and nothing
 * outlives dgc.
 */
#include "sandbox/backends/backend.h"
#include "base/child.h"

pid_t backend_open_unconfined(const struct launch *launch, struct error *error)
{
    AUTO(strings) argv = {0};
    strings_add(&argv, launch->supervisor);
    const int fds[] = {-1, -1, launch->log_fd, launch->control_fd};
    return child_start(&(struct child){.argv = argv.items, .fds = fds, .fd_count = COUNT_OF(fds)},
                       error);
}

const struct backend off_backend = {.name = "none", .open = backend_open_unconfined};
