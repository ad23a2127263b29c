/*
 * Logs what ran under which policy, what was granted and what was refused, as JSON Lines in dgc's
 * state. If the log cannot be written, dgc goes on without it.
 */
#ifndef SANDBOX_REPORT_LOG_H
#define SANDBOX_REPORT_LOG_H

#include "base/address.h"
#include "base/buffer.h"
#include "base/json.h"
#include "sandbox/host.h"
#include "sandbox/job.h"
#include "sandbox/policy.h"

/* Appends one entry, with the model's keys masked. It takes `members`, a flat object that holds
 * the entry's own fields. */
void log_event(const struct host *host, const char *event, json_t *members);
void log_command(const struct host *host, const struct policy *policy, const struct job_spec *spec,
                 const struct job_result *result);
void log_grant(const struct host *host, bool granted, const char *key, const char *value);
void log_refused_host(const struct host *host, const struct address *address);
/* Appends the project's last `count` entries, for a person to read. */
void log_write_recent(const struct host *host, size_t count, struct buffer *out);

#endif
