/* Replays a saved conversation as the events that a view saw at the time. */
#ifndef AGENT_HISTORY_REPLAY_H
#define AGENT_HISTORY_REPLAY_H

#include "agent/context/context.h"

/* Returns what to save with the result of a call that has ended, so that it can be replayed. The
 * caller owns it. */
json_t *replay_describe_call(const struct call_summary *summary, const char *ending, bool failed);
/* Emits the events for the file's records, which it borrows. */
void replay_records(const struct context *context, const json_t *records);

#endif
