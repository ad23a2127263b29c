/* The sentences that a command's result gains about the sandbox's part in it. */
#ifndef SANDBOX_REPORT_NOTES_H
#define SANDBOX_REPORT_NOTES_H

#include "sandbox/boundary/boundary.h"
#include "sandbox/grant.h"
#include "sandbox/report/denial/home_watch.h"

/* Returns false when no denial could concern the command, so that a survey would be wasted. */
bool notes_need_plan(const struct job_report *report);
/* A commit that only lacks its signature is noted once, which `*told_of_signing` records. The first
 * grant that a note names is proposed in `cure`. */
void notes_add_denials(const struct plan *plan, const struct job_report *report,
                       bool *told_of_signing, struct strings *notes, struct grant *cure);
/* Notes the limits that were met since the last call, and closes a boundary that cannot recover. */
void notes_add_limits(struct boundary *boundary, const struct job_report *report,
                      struct strings *notes);
/* Notes a file that was written to the private home, where it will not last. */
void notes_add_home(struct home_watch *watch, struct strings *notes);

#endif
