/*
 * Fills the store of sandbox/planning/kept_tools.h. Two overlays must not share the folder that
 * takes their changes, so each launch has its own, in its storage. Those changes, and the kept
 * folders that had no entry yet, move to the store when the storage is removed.
 */
#ifndef SANDBOX_BOUNDARY_TOOL_STORE_H
#define SANDBOX_BOUNDARY_TOOL_STORE_H

#include "sandbox/plan/plan.h"

/* Makes the folders that the plan's entries and layers need. */
bool tool_store_prepare(const struct plan *plan, struct error *error);
/* Lets the host's newer files show through the layers of a boundary that has just opened. */
void tool_store_refresh(const struct plan *plan);
/* Returns true when `path`, relative to the private `home` in a launch's storage, will be kept. */
bool tool_store_will_keep(const char *home, const char *path);
/* Moves what is to be kept out of the borrowed `storage` of a launch that has ended or crashed. */
void tool_store_save(int storage);

#endif
