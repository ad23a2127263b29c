#include "sandbox/boundary/request.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>

#include "base/file.h"
#include "base/path.h"
#include "base/variables.h"

bool request_reaper(const struct launcher *launcher, const struct limits *limits,
                    const struct job_spec *spec, const int ends[2], const char **fault,
                    struct error *error)
{
    if (poll(&(struct pollfd){.fd = launcher->control, .events = POLLIN}, 1, 0) > 0) {
        *fault = "its supervisor ended";
        return false;
    }
    /* The sandbox's own /dev/null is used, so that no descriptor leads to a mount of the host. */
    AUTO_CLOSE int null =
        openat(launcher->inside.root, "dev/null", O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    if (null < 0)
        return error_system(error, "cannot prepare the command's descriptors");
    if (!limits_send(limits, ends[0]))
        return error_system(error, "cannot put the command under sandbox_limits");
    int fds[] = {null, null, null, ends[1]};
    for (size_t i = 0; i < COUNT_OF(spec->fds); i++)
        fds[i] = spec->fds[i] < 0 ? null : spec->fds[i];
    const struct message spawn = {MESSAGE_SPAWN, limits_are_set(&limits->wanted)};
    if (message_send(launcher->control, spawn, fds, COUNT_OF(fds)))
        return true;
    *fault = errno == EAGAIN ? "its supervisor stalled" : "its supervisor ended";
    return false;
}

void request_drop_keys(const struct host *host, struct strings *variables)
{
    for (size_t i = 0; i < host->secret_names.count; i++)
        variables_unset(variables, host->secret_names.items[i]);
}

bool request_compose(const struct plan *plan, const struct strings *variables,
                     const struct job_spec *spec, struct buffer *out, struct error *error)
{
    if (plan->guest_project && !path_within(spec->directory, plan->host->project))
        return error_set(error, "%s is outside the project, so the guest has no such directory",
                         spec->directory);
    AUTO(strings) environment = {0};
    if (!spec->omits_plan_variables)
        strings_extend(&environment, &plan->environment);
    variables_set_all(&environment, variables);
    variables_set_all(&environment, spec->variables);
    request_drop_keys(plan->host, &environment);

    AUTO(buffer) body = {0};
    AUTO_FREE char *directory = plan_guest_path(plan, spec->directory);
    buffer_add_with_nul(&body, directory);
    uint32_t count = 0;
    while (spec->argv[count])
        buffer_add_with_nul(&body, spec->argv[count++]);
    for (size_t i = 0; i < environment.count; i++)
        buffer_add_with_nul(&body, environment.items[i]);
    if (body.length > PROTOCOL_MAX_REQUEST)
        return error_set(error, "the command and its environment are over the limit of 16 MiB");
    const struct request request = {(uint32_t)body.length, count, spec->terminal_use, spec->umask};
    buffer_add(out, &request, sizeof(request));
    buffer_add(out, body.data, body.length);
    return true;
}
