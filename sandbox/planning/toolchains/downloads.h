/* A toolchain's download cache, and a copy of the settings that say where it downloads from. */
#ifndef SANDBOX_PLANNING_TOOLCHAINS_DOWNLOADS_H
#define SANDBOX_PLANNING_TOOLCHAINS_DOWNLOADS_H

#include "sandbox/plan/edit.h"
#include "sandbox/planning/toolchains/table.h"

/*
 * Adds the cache and the settings. Nothing within the real paths in `concealed` is shown or read.
 */
void downloads_add(struct plan *plan, const struct strings *concealed,
                   const struct toolchain *toolchain);

#endif
