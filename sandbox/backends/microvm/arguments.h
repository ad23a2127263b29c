/* A plan as the arguments of `msb create`, and as what a new guest must do before a command. */
#ifndef SANDBOX_BACKENDS_MICROVM_ARGUMENTS_H
#define SANDBOX_BACKENDS_MICROVM_ARGUMENTS_H

#include "sandbox/plan/plan.h"

#define MICROVM_PROJECT "/work"
#define MICROVM_HOME "/root"

/* Appends all but the guest's name and labels. Fails for a plan that a guest could get round. */
bool arguments_add(const struct plan *plan, struct strings *arguments, struct error *error);
/* Writes the files that those arguments name. */
bool arguments_supply(const struct plan *plan, struct error *error);
/* Lines for the guest's shell. The caller frees them. */
char *arguments_provisioning(const struct plan *plan);

#endif
