#include "sandbox/backends/backend.h"

#include "base/text.h"
#include "sandbox/planning/planner.h"

#if defined(__APPLE__)
#define USUAL_BACKEND "seatbelt"
#else
#define USUAL_BACKEND "bwrap"
#endif

const struct backend *const backends[] = {
#ifdef WITH_LINUX_BACKENDS
    &bwrap_backend,    &landlock_backend,
#endif
    &seatbelt_backend, &microvm_backend,  &kubernetes_backend, &gate_backend, NULL};

const char *backend_name(const struct policy *policy)
{
    return !policy->backend || text_equal(policy->backend, "auto") ? USUAL_BACKEND
                                                                   : policy->backend;
}

const struct backend *backend_for(const struct policy *policy, struct error *error)
{
    const char *name = backend_name(policy);
    if (policy->mode == SANDBOX_OFF)
        return &off_backend;
    for (const struct backend *const *backend = backends; *backend; backend++) {
        if (text_equal((*backend)->name, name))
            return (*backend)->variant ? (*backend)->variant(policy) : *backend;
    }
    if (text_equal(name, "bwrap") || text_equal(name, "landlock"))
        error_set(error,
                  "%s needs Linux and libseccomp, and this dgc was built without.\nFix: on Linux, "
                  "install libseccomp and build dgc again. On Windows, use WSL2.",
                  name);
    else
        error_set(error, "this dgc has no backend called \"%s\".\nFix: type /sandbox backend auto.",
                  name);
    return NULL;
}

bool backend_plan(struct plan *plan, const struct host *host, const struct policy *policy,
                  enum lane lane, const char *storage, struct error *error)
{
    /* File tools need a plan even where the backend that is named does not exist. */
    const struct backend *named = backend_for(policy, NULL);
    const struct backend *backend = named ? named : &off_backend;
    const struct plan_request request = {host,
                                         policy,
                                         lane,
                                         storage,
                                         backend->layout,
                                         backend->guest_project,
                                         backend->shares_temporary,
                                         backend->add_system};
    return plan_build(plan, &request, error);
}
