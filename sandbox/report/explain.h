/* A plan, and its verdict on one thing, in the user's words. Each names the narrowest grant. */
#ifndef SANDBOX_REPORT_EXPLAIN_H
#define SANDBOX_REPORT_EXPLAIN_H

#include "base/buffer.h"
#include "sandbox/plan/plan.h"

enum visibility {
    VISIBILITY_WRITABLE,
    VISIBILITY_READ_ONLY,
    /* The sandbox has something of its own there, and the host's is not seen. */
    VISIBILITY_PRIVATE,
    VISIBILITY_ABSENT,
    /* It is there, but cannot be opened. */
    VISIBILITY_MASKED,
};

/* `path` is real. */
enum visibility explain_visibility(const struct plan *plan, const char *path);
/* Why `path` cannot be read, or with `for_writing` changed, and what would allow it. The caller
 * frees it. */
char *explain_obstacle(const struct plan *plan, const char *path, bool for_writing);

/* These append whole lines, and never a variable's value. */
void explain_plan(const struct plan *plan, struct buffer *out);
/* `thing` is a path, a host or a variable, which its form and what exists decide. */
void explain_thing(const struct plan *plan, const char *thing, struct buffer *out);

#endif
