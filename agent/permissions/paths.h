/* The patterns of Read, Edit and other file rules, matched against an absolute path. */
#ifndef AGENT_PERMISSIONS_PATHS_H
#define AGENT_PERMISSIONS_PATHS_H

#include "sandbox/host.h"

/* Returns the path in the project that a sub-agent's `path` stands for, or else `path` itself. The
 * caller frees it. */
char *path_original(const struct host *host, const char *path);
/* A match on a directory covers what it holds. With `loose`, as in DGC, `*` also spans slashes. */
bool path_pattern_matches(const struct host *host, const char *pattern, const char *path,
                          bool loose);

#endif
