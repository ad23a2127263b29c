/*
 * Translates a plan into the arguments of `msb create`, and a script that provisions a new guest.
 */
#ifndef SANDBOX_BACKENDS_MICROVM_ARGUMENTS_H
#define SANDBOX_BACKENDS_MICROVM_ARGUMENTS_H

#include "sandbox/plan/plan.h"

#define MICROVM_PROJECT "/work"
#define MICROVM_HOME "/root"

/* Appends every argument but the guest's name and labels. Fails if a guest could evade the plan. */
bool arguments_add(const struct plan *plan, struct strings *arguments, struct error *error);
/* Writes the files that those arguments name. */
bool arguments_supply(const struct plan *plan, struct error *error);
/* Returns the shell script that a new guest runs before its first command. The caller frees it. */
char *arguments_provisioning(const struct plan *plan);

#endif
