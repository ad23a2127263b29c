/* Secrets that lie inside directories which commands have to see. */
#ifndef SANDBOX_PLANNING_SECRET_FILES_H
#define SANDBOX_PLANNING_SECRET_FILES_H

#include "sandbox/plan/edit.h"

/* Without capabilities root still owns the system's secrets, and so could read them. */
void secrets_mask_roots(struct plan *plan);
/* The token files of a toolchain whose prefix, tree or programs are in `directory`. */
void secrets_mask_tokens(struct plan *plan, const char *directory);

#endif
