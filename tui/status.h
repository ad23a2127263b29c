/* The sandbox's state in words, the same for /sandbox and dgc doctor. */
#ifndef TUI_STATUS_H
#define TUI_STATUS_H

#include "base/buffer.h"
#include "sandbox/sandbox.h"

/* A status owns its lists. Its text is borrowed from the sandbox. */
struct status {
    /* The state is "on", "read-only", "off" or "unavailable". */
    const char *state;
    const char *backend;
    const char *project;
    bool network;
    /* The cause and the fix, or NULL unless the sandbox is unavailable. */
    const char *failure;
    /* The backend is no security boundary. */
    bool is_advisory;
    /* When bubblewrap is unavailable, the first says that landlock works, and the second that it
     * does not work either. */
    bool offers_landlock;
    bool lacks_kernel_support;
    struct strings guarantees;
    struct strings limits;
    /* The table of backends is for these two. */
    const struct policy *policy;
    const struct host *host;
};

/* The line that follows the summary in the shell when the sandbox is unavailable. */
extern const char status_nothing_runs[];

/* Turns the loop until the sandbox has opened or failed, since only a real launch tells. */
void status_gather(struct status *status, struct loop *loop, struct sandbox *sandbox,
                   const struct host *host);
/* Appends one line, and the failure if there is one. */
void status_write_summary(const struct status *status, struct buffer *out);
/* The details are the guarantees, with what is not covered, and then the table of backends. */
void status_write_guarantees(const struct status *status, struct buffer *out);
void status_write_backends(const struct policy *policy, const struct host *host,
                           struct buffer *out);
void status_write_details(const struct status *status, struct buffer *out);
void status_release(struct status *status);

#endif
