/* What the parts of a turn share. Internal to them. */
#ifndef AGENT_TURN_STEPS_H
#define AGENT_TURN_STEPS_H

#include "agent/turn/turn.h"

/* `failure` is NULL when all went well. */
void turn_finish(struct turn *turn, const char *failure);
bool turn_finish_if_interrupted(struct turn *turn);
void turn_run_hooks(struct turn *turn, enum hook_event event, watch_callback *then);
/* Takes `messages` and `tools`. */
void turn_ask_model(struct turn *turn, enum turn_phase phase, json_t *messages, json_t *tools,
                    watch_callback *then);
void turn_request_reply(struct turn *turn);

/* In compaction.c. Afterwards the turn goes on with its request, or ends if it has no prompt. */
void compaction_start(struct turn *turn);
bool compaction_is_needed(const struct turn *turn);
/* True when the last request overflowed, and a compaction has started. */
bool compaction_answers_overflow(struct turn *turn);

#endif
