/* Explains a plan, or its verdict on one thing, to the user, and names the narrowest grant. */
#ifndef SANDBOX_REPORT_EXPLAIN_H
#define SANDBOX_REPORT_EXPLAIN_H

#include "base/buffer.h"
#include "sandbox/grant.h"
#include "sandbox/plan/plan.h"

enum visibility {
    VISIBILITY_WRITABLE,
    VISIBILITY_READ_ONLY,
    /* The sandbox has something of its own there, and the host's is not seen. */
    VISIBILITY_PRIVATE,
    /* Commands have a private copy of the control file. */
    VISIBILITY_COPIED,
    VISIBILITY_ABSENT,
    /* The path is there, but cannot be opened. */
    VISIBILITY_MASKED,
};

/* Returns what commands can see and do at the real `path`. */
enum visibility explain_visibility(const struct plan *plan, const char *path);
/*
 * Returns why `path` cannot be read, or with `for_writing` changed, and what would allow it. The
 * caller frees the text.
 */
char *explain_obstacle(const struct plan *plan, const char *path, bool for_writing);
/* Does the same, and proposes in `cure` the grant that the text names, if it names one. */
char *explain_denial(const struct plan *plan, const char *path, bool for_writing,
                     struct grant *cure);

/* These append whole lines, and never a variable's value. */
void explain_plan(const struct plan *plan, struct buffer *out);
/* `thing` is a path, a host or a variable. Its form, and what exists, decide which. */
void explain_thing(const struct plan *plan, const char *thing, struct buffer *out);

#endif
