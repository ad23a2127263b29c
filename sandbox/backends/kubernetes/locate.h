/* kubectl runs unconfined, so nothing that a pod could have written may choose what it does. */
#ifndef SANDBOX_BACKENDS_KUBERNETES_LOCATE_H
#define SANDBOX_BACKENDS_KUBERNETES_LOCATE_H

#include "base/json.h"

/*
 * The path of kubectl, which the caller frees. Fills `environment` with this process's, less the
 * parts of PATH that lead through one of `projects`. Fails for a kubeconfig in one of them.
 */
char *locate_kubectl(const json_t *projects, struct strings *environment, struct error *error);

#endif
