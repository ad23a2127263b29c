/* What dgc asks of a running supervisor. */
#ifndef SANDBOX_BOUNDARY_REQUEST_H
#define SANDBOX_BOUNDARY_REQUEST_H

#include "sandbox/boundary/launcher.h"
#include "sandbox/boundary/limits.h"

/* Has the supervisor fork a reaper with the command's descriptors, and the second of `ends` as its
 * channel. On failure there is an error, or else a static `*fault` of the supervisor's. */
bool request_reaper(const struct launcher *launcher, const struct limits *limits,
                    const struct job_spec *spec, const int ends[2], const char **fault,
                    struct error *error);
/* Appends the command for that reaper. `variables`, and then the job's, go on top of the plan's. */
bool request_compose(const struct plan *plan, const struct strings *variables,
                     const struct job_spec *spec, struct buffer *out, struct error *error);
/* Removes the variables that have turned out to hold a key since the plan was made. */
void request_drop_keys(const struct host *host, struct strings *variables);

#endif
