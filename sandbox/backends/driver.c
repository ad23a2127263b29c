#include "sandbox/backends/driver.h"

#include <string.h>

#include "base/child.h"
#include "base/file.h"
#include "base/os.h"
#include "base/program.h"

static pid_t start_directly(const struct launch *launch, char *path, int input,
                            const struct strings *environment, struct error *error)
{
    const int fds[] = {input, -1, launch->log_fd, launch->control_fd};
    return child_start(&(struct child){(char *const[]){path, NULL}, strings_vector(environment),
                                       fds, .fd_count = COUNT_OF(fds)},
                       error);
}

pid_t backend_open_driver(const struct launch *launch, const char *program,
                          const json_t *parameters, const struct strings *environment,
                          struct error *error)
{
    return backend_open_driver_by(start_directly, launch, program, parameters, environment, error);
}

pid_t backend_open_driver_by(driver_starter *start, const struct launch *launch,
                             const char *program, const json_t *parameters,
                             const struct strings *environment, struct error *error)
{
    AUTO_FREE char *path = program_find(program, error);
    AUTO_FREE char *text = json_to_line(parameters);
    int ends[2];
    if (!path || !(os_pipe(ends) || error_system(error, "cannot make a pipe for %s", program)))
        return -1;
    AUTO_CLOSE int ours = ends[1];
    pid_t pid = start(launch, path, ends[0], environment, error);
    fd_close(&ends[0]);
    /* With room for all of it in the pipe, the write does not wait for the driver. */
    os_widen_pipe(ours, strlen(text) + 1);
    fd_write_all(ours, text, strlen(text));
    return pid;
}
