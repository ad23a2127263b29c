/*
 * Guards the files in a repository that git inside must be free to write, but that can turn the
 * user's git against the user: those by which git knows a repository, and a rebase in progress.
 */
#ifndef SANDBOX_PROTECT_GIT_STATE_H
#define SANDBOX_PROTECT_GIT_STATE_H

#include "sandbox/protect/inspection.h"

struct noted_checkout {
    /* The text of its HEAD, or NULL if git did not accept it. */
    char *head;
    /* Each line of a rebase or a cherry-pick that runs a program, after the path of its file. */
    struct strings steps;
};

/* The state from before commands ran, which is the user's. A zeroed one is empty. */
struct git_state {
    /* There is one beside each trusted checkout. */
    struct noted_checkout *checkouts;
    size_t count;
};

void git_state_note(struct git_state *state, const struct inspection *inspection);
/* Mends a `.git` that git would pass over, in search of another repository. */
void git_state_mend(struct git_state *state, struct inspection *inspection);
/* Takes out of a rebase or a cherry-pick each step that runs a program, unless it was noted. */
void git_state_disarm(const struct git_state *state, struct inspection *inspection,
                      const char *git_dir);
void git_state_release(struct git_state *state);

#endif
