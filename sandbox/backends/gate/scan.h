/*
 * Reads a command before it runs, and judges the writes that it can see. It runs nothing, and it is
 * not a security boundary: a program may write anywhere without naming the place.
 */
#ifndef SANDBOX_BACKENDS_GATE_SCAN_H
#define SANDBOX_BACKENDS_GATE_SCAN_H

#include "base/strings.h"

/* Mildest first. */
enum gate_verdict {
    GATE_ALLOW,
    /* It writes, or may, where the scan cannot see. */
    GATE_ASK,
    GATE_DENY,
};

/* How much a write takes in. */
enum gate_reach {
    GATE_PATH_ALONE,
    /* All below it may change too. */
    GATE_TREE,
    /* It is moved or removed, with all below it. */
    GATE_TREE_GONE,
};

/* Everything is borrowed. */
struct gate_fence {
    /* Real paths: where the command starts, and what `~` is. */
    const char *directory;
    const char *home;
    /* The command's, as NAME=value. */
    const struct strings *environment;
    /*
     * Why the real, absolute `path` may not be written, as in "outside the project"; NULL if it
     * may. The result is static.
     */
    const char *(*refusal)(const void *data, const char *path, enum gate_reach reach);
    const void *data;
};

struct gate_finding {
    enum gate_verdict verdict;
    /* Owned, and NULL when it is allowed. A clause such as "rm would write /etc/x, which is ...".
     */
    char *reason;
};

/* Judges `argv`, which ends with NULL. `finding` starts zeroed, and gets the strictest verdict. */
void gate_scan_argv(const struct gate_fence *fence, char *const *argv,
                    struct gate_finding *finding);
void gate_finding_release(struct gate_finding *finding);

#endif
