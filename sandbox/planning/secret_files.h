/* Secrets that lie inside directories which commands have to see. */
#ifndef SANDBOX_PLANNING_SECRET_FILES_H
#define SANDBOX_PLANNING_SECRET_FILES_H

#include "sandbox/plan/edit.h"

/* Masks the secrets in /etc. Root owns them, and so could read them even without capabilities. */
void secret_files_mask_system(struct plan *plan);
/* Adds to `paths` the real path of each file in `directory` that one of `patterns` matches. */
void secret_files_find_tokens(const char *directory, const struct strings *patterns,
                              struct strings *paths);
/* Masks the files in each of `directories` that one of `patterns` matches. */
void secret_files_mask_tokens(struct plan *plan, const struct strings *directories,
                              const struct strings *patterns);

#endif
