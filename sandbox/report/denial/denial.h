/*
 * Why a command failed, where the sandbox is the reason. Its output only says where to look: a note
 * is made only if the plan bears it out, and the same act could have worked on the host.
 */
#ifndef SANDBOX_REPORT_DENIAL_DENIAL_H
#define SANDBOX_REPORT_DENIAL_DENIAL_H

#include "sandbox/job.h"
#include "sandbox/plan/plan.h"

/* Each adds sentences to `notes`. */
void denial_find_paths(const struct plan *plan, const struct job_report *report,
                       struct strings *notes);
/* For a command whose output dgc never sees: the paths among its words that the sandbox hides. */
void denial_find_in_words(const struct plan *plan, const char *directory, char *const *argv,
                          struct strings *notes);
void denial_find_network(const struct plan *plan, const char *output, struct strings *notes);
/* Also for a commit that worked, but without the signature that the user's settings ask for. */
void denial_find_signing(const struct plan *plan, const char *script, const char *output,
                         bool failed, struct strings *notes);

#endif
