/* The user's CA certificates, for commands that can reach a network. */
#ifndef SANDBOX_PLANNING_TOOLCHAINS_CERTIFICATES_H
#define SANDBOX_PLANNING_TOOLCHAINS_CERTIFICATES_H

#include "sandbox/plan/edit.h"

/* Passes each variable that names some, with its files. */
void authorities_add(struct plan *plan, const struct strings *concealed);
/* Shows a file that holds certificates and no private key. True when commands can read it. */
bool authorities_show_file(struct plan *plan, const struct strings *concealed, const char *path);

#endif
