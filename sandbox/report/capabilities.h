/* The one table that compares the backends, made from what each says of itself. */
#ifndef SANDBOX_REPORT_CAPABILITIES_H
#define SANDBOX_REPORT_CAPABILITIES_H

#include "base/buffer.h"
#include "base/json.h"
#include "sandbox/host.h"
#include "sandbox/policy.h"

/* Both give each backend as it would be under `policy` on `host`, or with NULLs at its weakest. */

/* Appends the table in aligned columns, with a key to its words. */
void capabilities_write(const struct policy *policy, const struct host *host, struct buffer *out);
/* Returns the table as an object, by backend and then by capability. The caller owns it. */
json_t *capabilities_json(const struct policy *policy, const struct host *host);

#endif
