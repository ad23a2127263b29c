/*
 * The parameters that dgc-kubernetes starts with, as JSON on its standard input. `dgc` links this
 * module, so it must need no heavy library.
 */
#ifndef SANDBOX_BACKENDS_KUBERNETES_PARAMETERS_H
#define SANDBOX_BACKENDS_KUBERNETES_PARAMETERS_H

#include "base/json.h"
#include "sandbox/host.h"
#include "sandbox/policy.h"

/* The `const` strings are borrowed from `json`. */
struct kubernetes_parameters {
    json_t *json;
    /* These two may be NULL. */
    const char *context;
    const char *image;
    const char *namespace_name;
    const char *warm_pool;
    const char *claim;
    /* dgc's own directory. */
    const char *state;
    /* A directory of this launch that no boundary shows. */
    const char *storage;
    /* The directories that the pod's changes come back to. */
    struct strings projects;
    double ready_timeout;
    double sandbox_timeout;
    double idle_timeout;
    bool network;
};

/* These return the setting, else its AGENT_SANDBOX_ variable, else the default, borrowed. */
const char *kubernetes_namespace(const struct kubernetes_settings *settings,
                                 const struct strings *environment);
const char *kubernetes_warm_pool(const struct kubernetes_settings *settings,
                                 const struct strings *environment);

/* Returns text that identifies this account, machine and state directory. The caller frees it. */
char *kubernetes_local_user(const char *state);
/*
 * Returns a claim name made from the conversation, the account, the machine and the path of ~/.dgc.
 * Without a conversation the name is new each time. The caller frees it.
 */
char *kubernetes_claim_name(const struct host *host, const char *conversation);

/* Returns the JSON for `backend_open_driver`. The caller owns it. */
json_t *kubernetes_parameters_new(const struct policy *policy, const struct host *host,
                                  const char *claim, const char *storage);
/* Reads that JSON from `fd`. `parameters` starts zeroed. */
bool kubernetes_parameters_read(struct kubernetes_parameters *parameters, int fd,
                                struct error *error);
void kubernetes_parameters_release(struct kubernetes_parameters *parameters);

#endif
