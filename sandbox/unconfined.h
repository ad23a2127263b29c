/*
 * Prepares each program that dgc starts outside the sandbox, so that it is none of a command's
 * making. It needs no boundary. The caller starts exactly what it is given.
 */
#ifndef SANDBOX_UNCONFINED_H
#define SANDBOX_UNCONFINED_H

#include "sandbox/unconfined_spec.h"

/* A zeroed one is empty. It owns its members. */
struct unconfined {
    /* The first item is the program's absolute path. */
    struct strings argv;
    /* The whole environment. */
    struct strings environment;
    /* A sentence on what was left out of the user's environment, or NULL if nothing was. */
    char *note;
    /* After a refusal that the user can lift, its id in approvals.h, and the clause that says why.
     */
    char *request;
    char *doubt;
};

/* Fills in `start`, or refuses with the cause and the fix. errno is ENOENT for a missing program.
 */
bool unconfined_prepare(struct unconfined *start, const struct unconfined_spec *spec,
                        struct error *error);
void unconfined_release(struct unconfined *start);

#endif
