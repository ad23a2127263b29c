/* What a failed request calls for. */
#ifndef AGENT_MODEL_FAILURE_H
#define AGENT_MODEL_FAILURE_H

#include "agent/http/http.h"
#include "agent/model/overflow.h"
#include "agent/model/reply.h"

enum remedy {
    REMEDY_NONE,
    REMEDY_RETRY,
    /* The request would fit without the room that max_tokens keeps for the reply. */
    REMEDY_DROP_LIMIT,
    REMEDY_COMPACT,
};

/* `reply` must have its error set. This sets `overflow`. */
enum remedy failure_remedy(enum http_outcome outcome, long status, const struct reply *reply,
                           struct overflow *overflow);
/* Returns how long the error itself asks to wait, in seconds, or a negative number when it does not
 * ask. */
double failure_asked_delay(const struct reply *reply);

#endif
