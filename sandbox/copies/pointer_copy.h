/*
 * The private copy of a submodule's `.git` file. Git writes that file again whenever it recurses
 * into the submodule, and fails if it cannot. Nothing of this copy ever reaches the host.
 */
#ifndef SANDBOX_COPIES_POINTER_COPY_H
#define SANDBOX_COPIES_POINTER_COPY_H

#include "sandbox/copies/store.h"

/* Gives the copy, whose `live` is a file, the host's text. It needs an open store. */
bool pointer_copy_sync(const struct copy *copy, struct error *error);

#endif
