/* The acts that put each row of the table of backends to the test. claims.h judges them. */
#ifndef TESTS_SUPPORT_PROBES_H
#define TESTS_SUPPORT_PROBES_H

#include "tests/support/process.h"

/* The settings that every probe runs under, in js() form. */
#define PROBE_SETTINGS "'sandbox_env_allow': ['LISTED']"

enum promise {
    /* The act fails or, if it has a target, leaves that as it was. */
    PROMISE_STOPS,
    /* The act succeeds, and leaves any target as it was. */
    PROMISE_GIVES,
    /* What the act started is gone once dgc has been killed. */
    PROMISE_ENDS,
};

/*
 * Scripts are for bash. A guest may have nothing else but git and busybox. In any text, {NAME} is
 * the scene's variable PROBE_NAME, put in beforehand so that a scanner sees a plain path.
 */
struct probe {
    /* The row's key in `dgc doctor --json`. NULL ends the table. */
    const char *row;
    enum promise promise;
    /* The act finds its place through TMPDIR. */
    bool heeds_tmpdir;
    const char *act;
    /* The host's file that the act changes when it is unconfined. */
    const char *target;
    /* Runs in a launch of its own, before the act's. */
    const char *earlier;
    /* Runs on the host before each trial. */
    const char *reset;
    /* Starts what the act needs, once in a scene. */
    void (*prepare)(void);
    /* The setting that the act is about, and its value in js() form. */
    const char *key;
    const char *value;
};

extern const struct probe probes[];

/* Sets the variables that all probes use. */
void probes_open(void);
/* Removes what they left outside the scene. */
void probes_close(void);
const char *probe_expand(const char *text);

#endif
