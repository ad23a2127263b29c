/* The user's CA certificates, for commands that can reach a network. */
#ifndef SANDBOX_PLANNING_TOOLCHAINS_CERTIFICATES_H
#define SANDBOX_PLANNING_TOOLCHAINS_CERTIFICATES_H

#include "sandbox/plan/edit.h"

/* Passes each variable that names CA certificates, and shows its files. Offline it does nothing. */
void certificates_add(struct plan *plan, const struct strings *concealed);
/*
 * Shows `path` if it holds certificates and no private key. Returns whether commands can read it.
 */
bool certificates_show_file(struct plan *plan, const struct strings *concealed, const char *path);

#endif
