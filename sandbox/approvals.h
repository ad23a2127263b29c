/* The unconfined starts that wait for approval, and those that have it. Commands reach neither. */
#ifndef SANDBOX_APPROVALS_H
#define SANDBOX_APPROVALS_H

#include "base/buffer.h"
#include "sandbox/host.h"

/* Every member is borrowed. */
struct approval {
    /* This names the start, and the digest the content of its files. */
    const char *start;
    const char *command;
    const char *files;
    const char *digest;
};

/* Returns the name of a start, which the caller frees. */
char *approvals_name(const char *directory, const char *command);
/*
 * Sets `*request` to NULL if the user has approved this very content. Otherwise it records that the
 * start waits, and sets it to the id that approves it, which the caller frees.
 */
bool approvals_request(const struct host *host, const struct approval *approval, char **request,
                       struct error *error);
/* Lets the start run for as long as its files are as they were at the request. */
bool approvals_grant(const struct host *host, const char *request, struct error *error);
bool approvals_is_waiting(const struct host *host, const char *request);
/* Writes each start that waits, with its id. */
bool approvals_write_waiting(const struct host *host, struct buffer *out, struct error *error);

#endif
