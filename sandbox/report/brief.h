/* The sandbox in a few rows of 80 columns: what commands can do, and what is not covered. */
#ifndef SANDBOX_REPORT_BRIEF_H
#define SANDBOX_REPORT_BRIEF_H

#include "base/buffer.h"
#include "sandbox/host.h"
#include "sandbox/policy.h"

/* Appends what commands can write, read and reach under a policy that is on, and its grants. */
void brief_write_access(const struct policy *policy, const struct host *host, struct buffer *out);
/* Adds a row for each chief thing that a policy which is on does not cover. */
void brief_list_gaps(const struct policy *policy, const struct host *host, struct strings *gaps);
/* Appends the rows in one column, with the label before the first. */
void brief_write_rows(const char *label, const struct strings *rows, struct buffer *out);
/*
 * Returns a row of `start` and the items. If they do not fit it counts them, and names the command
 * that lists them, `lister`. The caller frees the row.
 */
char *brief_list(const char *start, const struct strings *items, const char *lister);

#endif
