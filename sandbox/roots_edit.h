/* Changes the record of writable roots, safely beside other dgc processes. */
#ifndef SANDBOX_ROOTS_EDIT_H
#define SANDBOX_ROOTS_EDIT_H

#include "sandbox/roots.h"

/* Records the real `path`, unless the record has it with that kind. */
bool roots_add(const struct host *host, enum root_kind kind, const char *path, struct error *error);
/* Records one file that a command may have written already. */
bool roots_add_file(const struct host *host, const char *path, struct error *error);
/* Takes out the root `path`, because the user vouches for what is there. Fails if there is none. */
bool roots_forget(const struct host *host, const char *path, struct error *error);
/* Returns true when the record has this very root. */
bool roots_contain(const struct roots *roots, enum root_kind kind, const char *path);

#endif
