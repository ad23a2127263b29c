/* What a scan is told: where the command starts, and which paths it may write. */
#ifndef SANDBOX_BACKENDS_GATE_FENCE_H
#define SANDBOX_BACKENDS_GATE_FENCE_H

#include "base/strings.h"

/* How much of the tree at a path a write affects. */
enum gate_reach {
    GATE_PATH_ALONE,
    /* Everything below the path may change too. */
    GATE_TREE,
    /* The path is moved or removed, with everything below it. */
    GATE_TREE_GONE,
};

/* Every member is borrowed. */
struct gate_fence {
    /* The real paths of the directory where the command starts, and of `~`. */
    const char *directory;
    const char *home;
    /* The command's variables, as NAME=value. */
    const struct strings *environment;
    /*
     * Returns a static reason why the real, absolute `path` may not be written, such as "outside
     * the project", or NULL if it may be.
     */
    const char *(*refusal)(const void *data, const char *path, enum gate_reach reach);
    const void *data;
};

#endif
