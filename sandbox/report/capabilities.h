/* The one table that compares the backends, made from what each says of itself. */
#ifndef SANDBOX_REPORT_CAPABILITIES_H
#define SANDBOX_REPORT_CAPABILITIES_H

#include "base/buffer.h"
#include "base/json.h"

/* Appends the table in aligned columns, with a key to its words. */
void capabilities_write(struct buffer *out);
/* Returns the table as an object, by backend and then by capability. The caller owns it. */
json_t *capabilities_json(void);

#endif
