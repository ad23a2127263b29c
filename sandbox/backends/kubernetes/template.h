/* Checks that the pool's pods are what the policy asks for, since a claim cannot change them. */
#ifndef SANDBOX_BACKENDS_KUBERNETES_TEMPLATE_H
#define SANDBOX_BACKENDS_KUBERNETES_TEMPLATE_H

#include "sandbox/backends/kubernetes/kubectl.h"

/*
 * Fails if the template is looser than the policy. Adds a line to `notices` for other differences.
 */
bool template_check(struct kubectl *kubectl, const struct kubernetes_parameters *parameters,
                    struct strings *notices, struct error *error);
/* Checks the pod itself, since a warm pod may be older than its template. */
bool template_check_pod(const json_t *pod, const struct kubernetes_parameters *parameters,
                        struct error *error);

#endif
