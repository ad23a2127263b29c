/*
 * What tools install outside ~/.cache, and what commands add to the host's download caches, kept
 * for the project's later launches (sandbox_cache). The project's store has one entry for each
 * folder, named for its path. No command can reach the store itself, and so none can replace an
 * entry with a link. sandbox/boundary/tool_store.h fills it.
 */
#ifndef SANDBOX_PLANNING_KEPT_TOOLS_H
#define SANDBOX_PLANNING_KEPT_TOOLS_H

#include "sandbox/plan/plan.h"

/* The folders of the private home that are kept, with a closing NULL. */
extern const char *const kept_tool_folders[];
/* A cache's rule with this reason gets no kept layer, since its programs come first on PATH. */
extern const char kept_tools_shims_reason[];

/* Returns the name of the entry for `path`, which is absolute or relative to the home, or NULL if
 * it can have none. The caller frees it. */
char *kept_tools_entry_name(const char *path);
/* Returns the path that the entry `name` is for. The caller frees it. */
char *kept_tools_entry_path(const char *name);
/* These two add the entries: the first as private folders, and the second, once the plan has all
 * its paths, as layers over the host's caches. */
void kept_tools_add_folders(struct plan *plan);
void kept_tools_add_layers(struct plan *plan);

#endif
