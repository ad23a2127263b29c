/*
 * The messages as one service may get them: with its own reasoning only, and with a sentence for
 * each image that it refuses. Besides `data`, a message's `native` has these members:
 *
 *   wire, service   Who gave it. The second is a digest of the URL, which may hold a key, and the
 *                   model. Messages from version 1 of the file lack it.
 *   binding         A digest of all that the request held, if the wire binds reasoning to that.
 *   restarts        True when the service had refused all reasoning before this message.
 */
#ifndef AGENT_MODEL_OUTGOING_H
#define AGENT_MODEL_OUTGOING_H

#include "agent/model/wire.h"

/* This owns both members. */
struct outgoing {
    json_t *messages;
    /* The `native` for the reply to these messages, less its `data`. */
    json_t *origin;
};

/* `outgoing` starts zeroed. `refusals` is the context's. This adds to the request's `used`. */
void outgoing_prepare(struct outgoing *outgoing, const struct wire *wire,
                      struct wire_request *request, const struct strings *refusals);
void outgoing_release(struct outgoing *outgoing);

#endif
