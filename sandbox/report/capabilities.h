/* The one table that compares the backends, made from what each says of itself. */
#ifndef SANDBOX_REPORT_CAPABILITIES_H
#define SANDBOX_REPORT_CAPABILITIES_H

#include "base/buffer.h"
#include "base/json.h"

enum capability {
    CAPABILITY_BOUNDARY,
    CAPABILITY_READS,
    CAPABILITY_WRITES,
    CAPABILITY_MODES,
    CAPABILITY_GIT_CONTROLS,
    CAPABILITY_HIDE,
    CAPABILITY_PROTECT,
    CAPABILITY_ENVIRONMENT,
    CAPABILITY_NETWORK,
    CAPABILITY_SOCKETS,
    CAPABILITY_SIGNALS,
    CAPABILITY_ENDS,
    CAPABILITY_TEMPORARY,
    CAPABILITY_PROCESSES,
    CAPABILITY_SERVERS,
    CAPABILITY_SHARED_MEMORY,
    CAPABILITY_TERMINALS,
    CAPABILITY_COUNT,
};

/* In aligned columns, with a key to its words. */
void capabilities_write(struct buffer *out);
/* By backend, and then by capability. The caller owns it. */
json_t *capabilities_json(void);

#endif
