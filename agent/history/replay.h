/* A saved conversation as the events that a view saw at the time. */
#ifndef AGENT_HISTORY_REPLAY_H
#define AGENT_HISTORY_REPLAY_H

#include "agent/context/context.h"

/* What to save with the result of a call that has ended. The caller owns it. */
json_t *replay_describe_call(const struct call_summary *summary, const char *ending, bool failed);
/* Borrows the file's records. */
void replay_records(const struct context *context, const json_t *records);

#endif
