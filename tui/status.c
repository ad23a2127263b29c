#include "tui/status.h"

#include "base/text.h"
#include "sandbox/backend.h"

static void add_uncovered(struct strings *limits)
{
    strings_add_each(limits, "Permission prompts: the sandbox never removes one.",
                     "File tools run in dgc, under permissions. A path outside the project, or a "
                     "protected one, always asks.",
                     "The python tool would run outside, so it is denied.",
                     "MCP servers and a delegated vendor CLI would start unconfined; this version "
                     "starts neither.",
                     "What a command can read, the model can read and send to its endpoint.", NULL);
}

void status_gather(struct status *status, struct loop *loop, struct sandbox *sandbox,
                   const struct host *host)
{
    const struct policy *policy = sandbox_policy(sandbox);
    *status = (struct status){sandbox_mode_name(policy->mode), backend_name(policy), host->project,
                              policy->network, .failure = NULL};
    if (policy->mode == SANDBOX_OFF)
        return;
    sandbox_probe(sandbox);
    while (sandbox_health(sandbox) == SANDBOX_STARTING)
        loop_step(loop);
    const struct backend *backend = backend_for(policy, NULL);
    if (sandbox_health(sandbox) != SANDBOX_WORKING || !backend) {
        status->state = "unavailable";
        status->failure = sandbox_failure(sandbox);
        return;
    }
    backend->describe(policy, host, &status->guarantees, &status->limits);
    add_uncovered(&status->limits);
}

void status_write_summary(const struct status *status, struct buffer *out)
{
    if (status->failure)
        buffer_format(out, "Sandbox: unavailable (backend %s)\nCause: %s\n", status->backend,
                      status->failure);
    else if (text_equal(status->state, "off"))
        buffer_add_text(out, "Sandbox: off. Commands and hooks run UNCONFINED, with all your "
                             "rights and the network.\n");
    else
        buffer_format(out, "Sandbox: %s (backend %s, network %s)\n", status->state, status->backend,
                      status->network ? "on" : "off");
}

static void write_list(const char *title, const struct strings *lines, struct buffer *out)
{
    if (lines->count)
        buffer_format(out, "%s:\n", title);
    for (size_t i = 0; i < lines->count; i++)
        buffer_format(out, "  - %s\n", lines->items[i]);
}

void status_write_details(const struct status *status, struct buffer *out)
{
    if (text_equal(status->state, "off"))
        buffer_format(out, "Once enabled, it would use the backend %s, with the network %s.\n",
                      status->backend, status->network ? "allowed" : "off");
    buffer_format(out, "Project: %s\n", status->project);
    write_list("Guarantees", &status->guarantees, out);
    write_list("Not covered", &status->limits, out);
}

void status_release(struct status *status)
{
    strings_release(&status->guarantees);
    strings_release(&status->limits);
}
