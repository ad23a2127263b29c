#include "tui/status.h"

#include "base/text.h"
#include "sandbox/report/capabilities.h"
#include "sandbox/traits.h"

const char status_nothing_runs[] =
    "No command or hook runs until that is fixed, or you type /sandbox off.\n";

static const char landlock_offer[] =
    "The landlock backend works here, but it is weaker: a change to git's config or hooks is "
    "detected, not prevented; commands can chmod your files and see your processes; and local "
    "servers, shared memory and new terminals do not work.\nTo use it, and save that, type "
    "/sandbox backend landlock in the shell.\n";
static const char last_resort[] =
    "Landlock does not work here either. A kernel with Landlock and user namespaces is the real "
    "remedy. Failing that, /sandbox backend gate scans commands; it is not a security boundary, "
    "and reads and the network are open.\n";

static void add_uncovered(struct strings *limits)
{
    strings_add_each(
        limits, "Permission prompts: the sandbox never removes one, though /mode confined does.",
        "File tools run in dgc, under permissions. A path outside the project that no grant "
        "covers, or a protected one, asks or is denied.",
        "The python tool would run outside, so it is denied.",
        "MCP servers start unconfined, unless they have \"sandbox\": true; one with a URL is never "
        "confined. A delegated vendor CLI is never wrapped.",
        "What a command can read, the model can read and send to its endpoint.", NULL);
}

static bool works(struct sandbox *sandbox, struct loop *loop)
{
    sandbox_probe(sandbox);
    while (sandbox_health(sandbox) == SANDBOX_STARTING)
        loop_step(loop);
    return sandbox_health(sandbox) == SANDBOX_WORKING;
}

/* This trial runs no command, and does not choose the backend for the user. */
static bool landlock_works(const struct host *host, const struct policy *policy)
{
    AUTO(policy) other = {0};
    policy_copy(&other, policy);
    replace_text(&other.backend, xstrdup("landlock"));
    struct loop *loop = loop_new();
    struct sandbox *sandbox = sandbox_new(loop, host, &other, sandbox_ignore_notice, NULL);
    bool working = works(sandbox, loop);
    sandbox_free(sandbox);
    loop_free(loop);
    return working;
}

static void look_for_alternative(struct status *status, struct sandbox *sandbox,
                                 const struct host *host)
{
    const struct policy *policy = sandbox_policy(sandbox);
    /* Without a plan, the fault is in the project or the settings, and no backend would mend it. */
    if (!text_equal(status->backend, "bwrap") || !sandbox_plan(sandbox, NULL))
        return;
    status->offers_landlock = landlock_works(host, policy);
    status->lacks_kernel_support =
        !status->offers_landlock && !landlock_works(host, &(struct policy){.mode = SANDBOX_ON});
}

void status_gather(struct status *status, struct loop *loop, struct sandbox *sandbox,
                   const struct host *host)
{
    const struct policy *policy = sandbox_policy(sandbox);
    *status = (struct status){sandbox_mode_name(policy->mode),
                              traits_of(policy).backend,
                              host->project,
                              policy->network,
                              .policy = policy,
                              .host = host};
    if (policy->mode == SANDBOX_OFF)
        return;
    status->is_advisory = traits_of(policy).is_advisory;
    status->network = status->network || status->is_advisory;
    if (!works(sandbox, loop)) {
        status->state = "unavailable";
        status->failure = sandbox_failure(sandbox);
        look_for_alternative(status, sandbox, host);
        return;
    }
    traits_describe(policy, host, &status->guarantees, &status->limits);
    if (policy->socket_allow.count || policy->device_allow.count || policy->port_allow.count ||
        policy->localhost)
        strings_add(&status->limits, "A socket, device or port that is granted gives all that is "
                                     "behind it, also under read-only.");
    AUTO_FREE char *remotes = strings_join(&policy->git_remotes, ", ");
    if (*remotes && policy->mode == SANDBOX_ON && !status->is_advisory)
        strings_format(&status->limits,
                       "With your credentials, dgc fetches from %s for any command. It pushes "
                       "there if you or a GitPush rule allow it.",
                       remotes);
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
    else if (status->is_advisory)
        buffer_format(
            out,
            "Sandbox: %s (backend %s: not a security boundary; reads and the network are open)\n",
            status->state, status->backend);
    else
        buffer_format(out, "Sandbox: %s (backend %s, network %s)\n", status->state, status->backend,
                      status->network ? "on" : "off");
    if (status->offers_landlock)
        buffer_add_text(out, landlock_offer);
    if (status->lacks_kernel_support)
        buffer_add_text(out, last_resort);
}

static void write_list(const char *title, const struct strings *lines, struct buffer *out)
{
    if (lines->count)
        buffer_format(out, "%s:\n", title);
    for (size_t i = 0; i < lines->count; i++)
        buffer_format(out, "  - %s\n", lines->items[i]);
}

void status_write_guarantees(const struct status *status, struct buffer *out)
{
    if (text_equal(status->state, "off"))
        buffer_format(out, "Once enabled, it would use the backend %s, with the network %s.\n",
                      status->backend, status->network ? "allowed" : "off");
    buffer_format(out, "Project: %s\n", status->project);
    write_list("Guarantees", &status->guarantees, out);
    write_list("Not covered", &status->limits, out);
}

void status_write_backends(const struct policy *policy, const struct host *host, struct buffer *out)
{
    buffer_add_text(out, "Backends, which /sandbox backend NAME chooses:\n");
    capabilities_write(policy, host, out);
}

void status_write_details(const struct status *status, struct buffer *out)
{
    status_write_guarantees(status, out);
    status_write_backends(status->policy, status->host, out);
}

void status_release(struct status *status)
{
    strings_release(&status->guarantees);
    strings_release(&status->limits);
}
