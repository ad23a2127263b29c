#include "sandbox/backend.h"

#include "base/text.h"

static const struct backend *const confining_backends[] = {&bwrap_backend};

const char *backend_name(const struct policy *policy)
{
    bool usual = !policy->backend || text_equal(policy->backend, "auto");
    return usual ? confining_backends[0]->name : policy->backend;
}

const struct backend *backend_for(const struct policy *policy, struct error *error)
{
    if (policy->mode == SANDBOX_OFF)
        return &off_backend;
    for (size_t i = 0; i < COUNT_OF(confining_backends); i++) {
        if (text_equal(confining_backends[i]->name, backend_name(policy)))
            return confining_backends[i];
    }
    error_set(error,
              "this dgc has no backend called \"%s\".\nFix: set sandbox_backend to \"auto\".",
              backend_name(policy));
    return NULL;
}
