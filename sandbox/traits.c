#include "sandbox/traits.h"

#include "sandbox/backends/backend.h"
#include "sandbox/backends/refusals.h"

struct traits traits_of(const struct policy *policy)
{
    const struct backend *backend = backend_for(policy, NULL);
    struct traits traits = {.backend = backend_name(policy)};
    if (!backend || policy->mode == SANDBOX_OFF)
        return traits;
    traits.exists = true;
    traits.is_advisory = backend->judge != NULL;
    traits.has_own_files = backend->has_own_files;
    traits.serves_git = backend->layout == LAYOUT_MOUNTED;
    traits.copies_controls = backend->layout == LAYOUT_MOUNTED;
    traits.guest_project = backend->guest_project;
    traits.advice = backend->advice;
    traits.has_timeout = backend->default_timeout != NULL;
    traits.timeout = traits.has_timeout ? backend->default_timeout(policy) : 0;
    if (backend->has_own_files)
        traits.terminals = TERMINALS_UNAVAILABLE;
    else if (backend->layout != LAYOUT_MOUNTED)
        traits.terminals = TERMINALS_ON_HOST;
    return traits;
}

bool traits_can_hide(const struct policy *policy)
{
    AUTO(policy) confined = {0};
    policy_copy(&confined, policy);
    confined.mode = SANDBOX_ON;
    return !backend_refuses(&confined, "sandbox_hide");
}

void traits_describe(const struct policy *policy, const struct host *host,
                     struct strings *guarantees, struct strings *limits)
{
    const struct backend *backend = backend_for(policy, NULL);
    if (!backend || policy->mode == SANDBOX_OFF)
        return;
    backend->describe(policy, host, guarantees, limits);
    if (!limits_are_set(&policy->limits))
        return;
    AUTO_FREE char *amounts = limits_describe(&policy->limits);
    strings_format(guarantees, "Commands together get at most %s.", amounts);
}
