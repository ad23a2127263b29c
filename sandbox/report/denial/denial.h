/*
 * Explains why a command failed, where the sandbox is the reason. The command's output only says
 * where to look: a note is made only if the plan bears it out, and the same act could have worked
 * on the host.
 */
#ifndef SANDBOX_REPORT_DENIAL_DENIAL_H
#define SANDBOX_REPORT_DENIAL_DENIAL_H

#include "sandbox/grant.h"
#include "sandbox/job.h"
#include "sandbox/plan/plan.h"

/* Each of these functions adds whole sentences to `notes`. Those with a `cure` propose
 * there the first grant that they name. */
void denial_find_paths(const struct plan *plan, const struct job_report *report,
                       struct strings *notes, struct grant *cure);
void denial_find_variables(const struct plan *plan, const char *output, struct strings *notes,
                           struct grant *cure);
void denial_find_port(const struct plan *plan, const char *output, struct strings *notes,
                      struct grant *cure);
/* Notes a nested sandbox, a 32-bit program, and a change of a file's owner. */
void denial_find_kernel(const struct policy *policy, const struct job_report *report,
                        struct strings *notes);
/* Notes the hidden paths among the words of a command whose output dgc never sees. */
void denial_find_in_words(const struct plan *plan, const char *directory, char *const *argv,
                          struct strings *notes);
void denial_find_network(const struct plan *plan, const char *output, struct strings *notes);
void denial_find_remotes(const struct plan *plan, const char *output, struct strings *notes);
/* Notes a commit that could not be signed, or that lacks the signature that the user asks for. */
void denial_find_signing(const struct plan *plan, const char *script, const char *output,
                         bool failed, struct strings *notes);

#endif
