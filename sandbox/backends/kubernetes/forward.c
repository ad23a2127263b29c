#include "sandbox/backends/kubernetes/forward.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    SANDBOXD_PORT = 9090,
    OPEN_MS = 30000,
    FIRST_RETRY_MS = 200,
    SLOWEST_RETRY_MS = 5000,
};

static int announced_port(const struct buffer *output)
{
    static const char opening[] = "Forwarding from 127.0.0.1:";
    const char *line = strstr(buffer_text(output), opening);
    return line && strchr(line, '\n') ? (int)strtol(line + strlen(opening), NULL, 10) : 0;
}

static bool await_port(struct forward *forward, struct kubectl *kubectl, struct error *error)
{
    struct kubectl_process *process = &forward->process;
    int64_t deadline = clock_ms() + OPEN_MS;
    while (!announced_port(&process->output)) {
        if (!kubectl_process_runs(process))
            return kubectl_process_finish(process, error) && error_set(error, "kubectl ended");
        if (kubectl->cancelled || clock_ms() >= deadline)
            return error_set(error, "kubectl did not answer within 30 seconds");
        loop_step_within(kubectl->loop, deadline - clock_ms());
    }
    forward->port = announced_port(&process->output);
    buffer_release(&process->output);
    return true;
}

bool forward_open(struct forward *forward, struct claim *claim, struct error *error)
{
    AUTO_FREE char *pod = xformat("pod/%s", claim->pod);
    AUTO_FREE char *ports = forward->port ? xformat("%d:%d", forward->port, SANDBOXD_PORT)
                                          : xformat(":%d", SANDBOXD_PORT);
    if (kubectl_start(claim->kubectl, &forward->process,
                      KUBECTL_ARGUMENTS("port-forward", "--address=127.0.0.1", pod, ports), NULL,
                      error) &&
        await_port(forward, claim->kubectl, error))
        return true;
    kubectl_process_release(&forward->process);
    return error_wrap(error, "cannot forward a port to the pod %s", claim->pod);
}

bool forward_keep(struct forward *forward, struct claim *claim, struct error *error)
{
    if (kubectl_process_runs(&forward->process) || clock_ms() < forward->retry_due)
        return true;
    kubectl_process_release(&forward->process);
    AUTO(error) cause = {0};
    /* An evicted pod comes back empty under its old name, which would look like deleted files. */
    bool same_pod = claim_check_pod(claim, &cause);
    if (!same_pod && errno == ENOENT)
        return error_set(error, "%s", cause.message);
    if (same_pod && forward_open(forward, claim, &cause))
        forward->retry_pause_ms = 0;
    /* Clients would be talking to whoever has the port now. */
    else if (strstr(cause.message, "address already in use"))
        return error_set(error, "another program took the port %d, which led to the pod",
                         forward->port);
    /* Any other failure may pass, and giving up would lose the files in the pod. */
    forward->retry_pause_ms = 2 * forward->retry_pause_ms + FIRST_RETRY_MS;
    if (forward->retry_pause_ms > SLOWEST_RETRY_MS)
        forward->retry_pause_ms = SLOWEST_RETRY_MS;
    forward->retry_due = clock_ms() + forward->retry_pause_ms;
    return true;
}

/* kubectl prints a line for each connection. */
bool forward_was_used(struct forward *forward)
{
    bool used = forward->process.output.length > 0;
    buffer_release(&forward->process.output);
    return used;
}

void forward_release(struct forward *forward)
{
    kubectl_process_release(&forward->process);
}
