/* The seccomp filter: what namespaces leave open, and no more, so that ordinary tools work. */
#ifndef SANDBOX_BWRAP_FILTER_H
#define SANDBOX_BWRAP_FILTER_H

#include "base/error.h"

/* A descriptor to read the compiled filter from, which the caller closes; or -1. */
int filter_compile(struct error *error);

#endif
