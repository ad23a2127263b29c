/* Makes room in the model's context: a summary for what it has seen, and less of what it has not.
 */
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
    /* The last attempt failed or freed too little, so only an overflow leads to another. */
    bool gave_up;
    /* There has been an attempt since the last request. */
    bool has_run;
    /* How often in a row the server has found a request too long, and the size in tokens that
     * stands for the context meanwhile. */
    unsigned overflows;
    size_t cap;
    /* The message whose results the last request ended in, or NULL. This holds a reference. */
    json_t *sent_calls;
    /* The hooks are done, and the model is being asked. */
    bool is_summarising;

    /* What the user wants kept, or NULL. The owner may set it after `compaction_begin_turn`, and
     * the compaction frees it. */
    char *focus;
    const char *open_prompt;
    watch_callback *done;
    struct hook_batch hooks;
};

void compaction_begin_turn(struct compaction *compaction);
/* True when the conversation has passed the threshold in the settings, or has overflowed, and a
 * summary would help. `open_prompt` is the request that is being worked on. */
bool compaction_is_needed(const struct compaction *compaction, const char *open_prompt);
/* Shortens the results that the model has not seen, if the next request has no room for them. */
void compaction_shorten_results(struct compaction *compaction);
/* Call this after each reply. Returns true when the request was too long, and the two above will
 * make the next one shorter. When they cannot, it adds the fix to the reply's error. */
bool compaction_answers_overflow(struct compaction *compaction, const char *open_prompt);

/* Runs the PreCompact hooks, and asks for the summary. `open_prompt` is the request that is still
 * being worked on, or NULL when the user asked. It is borrowed until `done`, which follows from the
 * loop. */
void compaction_start(struct compaction *compaction, const char *open_prompt, watch_callback *done);
/* Ends the hooks or the request early. `done` still follows, perhaps before this returns. */
void compaction_cancel(struct compaction *compaction);
void compaction_release(struct compaction *compaction);

#endif
