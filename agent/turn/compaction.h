/* Replaces the conversation by a summary, when it nears the model's context or the user asks. */
#ifndef AGENT_TURN_COMPACTION_H
#define AGENT_TURN_COMPACTION_H

#include "agent/history/conversation.h"
#include "agent/hooks/batch.h"
#include "agent/model/client.h"

/* The owner sets the first group, which is borrowed. */
struct compaction {
    const struct context *context;
    struct conversation *conversation;
    struct client *client;
    void *data;

    /* After `done`, this says why the conversation is as it was, unless that was a cancellation. */
    struct error failure;
    /* The last attempt failed or freed too little, so there is no other. The owner clears it for
     * each turn. */
    bool gave_up;
    /* How often in a row the server has found a request too long. Each time halves what is sent
     * next. The owner clears it when a request fits. */
    unsigned overflows;
    /* The hooks are done, and the model is being asked. */
    bool is_summarising;

    const char *open_prompt;
    watch_callback *done;
    struct hook_batch hooks;
};

/* True when the conversation has passed the threshold in the settings. */
bool compaction_is_needed(const struct compaction *compaction);
/* True when the client's last request was too long, and a summary could help. It counts the
 * overflow. */
bool compaction_answers_overflow(struct compaction *compaction);

/* Runs the PreCompact hooks, and asks for the summary. `open_prompt` is the request that is still
 * being worked on, or NULL when the user asked. It is borrowed until `done`, which follows from the
 * loop. */
void compaction_start(struct compaction *compaction, const char *open_prompt, watch_callback *done);
/* Ends the hooks or the request early. `done` still follows, perhaps before this returns. */
void compaction_cancel(struct compaction *compaction);
void compaction_release(struct compaction *compaction);

#endif
