/* Loads a skill or a custom command, for the user or for the model, and runs its commands. */
#ifndef AGENT_TURN_SKILL_RUN_H
#define AGENT_TURN_SKILL_RUN_H

#include "agent/prompt/skill_text.h"
#include "agent/turn/call.h"

/* A zeroed run is idle. */
struct skill_run {
    /* At the end, one of these two is set. */
    char *result;
    struct error failure;

    const struct context *context;
    struct skill_text text;
    struct strings outputs;
    struct call call;
    bool cancelled;
    struct watch ending;
    watch_callback *done;
    void *data;
};

/* Copies what it needs. `done` follows from the loop. */
void skill_run_start(struct skill_run *run, const struct context *context,
                     const struct skill *skill, const char *arguments, watch_callback *done,
                     void *data);
/* Has the conversation keep the result through a compaction, if that is a skill's. */
void skill_run_remember(const struct skill_run *run);
/* Ends the command under way. `done` still follows. */
void skill_run_cancel(struct skill_run *run);
void skill_run_release(struct skill_run *run);

#endif
