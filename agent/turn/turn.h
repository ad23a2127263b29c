/* One piece of work, from the user's line to EVENT_DONE. */
#ifndef AGENT_TURN_TURN_H
#define AGENT_TURN_TURN_H

#include "agent/checkpoints/prefetch.h"
#include "agent/checkpoints/recorder.h"
#include "agent/delegation/delegation.h"
#include "agent/history/conversation.h"
#include "agent/model/client.h"
#include "agent/prompt/git_status.h"
#include "agent/turn/compaction.h"
#include "agent/turn/host_questions.h"
#include "agent/turn/round.h"
#include "agent/turn/service_questions.h"
#include "agent/turn/skill_run.h"
#include "agent/turn/steering.h"
#include "agent/workspace/workspaces.h"

enum turn_phase {
    TURN_IDLE,
    TURN_HOOKS,
    TURN_SKILL,
    TURN_SERVERS,
    TURN_PROBES,
    TURN_GIT_STATUS,
    TURN_MODEL,
    TURN_DELEGATED,
    TURN_COMPACTION,
    TURN_CALLS,
    TURN_USER_COMMAND,
    TURN_WORKSPACE,
    TURN_CHECKPOINT,
};

struct turn {
    const struct context *context;
    struct conversation *conversation;
    struct client *client;
    bool session_has_started;
    bool session_was_saved;
    bool attaches;
    /* The prompt is a line such as "/name words", and stands for that skill's text. */
    bool names_skill;

    enum turn_phase phase;
    /* The prompt is NULL when the user only asked for a summary, a command or one call. */
    char *prompt;
    /* The prompt with its attachments, once it is in the conversation. */
    char *sent_prompt;
    /* That with the lines which the user has added, as a summary must leave it. */
    char *open_prompt;
    struct steering steering;
    /* The view's list of the long texts that the user has pasted, borrowed, or NULL. */
    const struct strings *pastes;

    struct hook_batch hooks;
    struct round round;
    struct compaction compaction;
    struct delegation delegation;
    struct call user_command;
    struct skill_run skill;
    struct prefetch prefetch;
    struct git_status git_status;
    struct recorder recorder;
    struct intent intent;
    /* The workspace whose `begin` or `finish` was called last, borrowed. */
    struct workspace *workspace;
    /* What follows once the workspace is ready. */
    watch_callback *next_step;
    /* The user's last command. */
    char *script;
    struct host_questions host_questions;
    struct service_questions service_questions;
    /* Why the turn failed. It is kept while the workspace finishes and the last checkpoint is
     * taken. */
    char *failure;
    unsigned requests;
    unsigned continuations;
    /* The replies in a row that were neither a call nor an answer. */
    unsigned unfinished_replies;

    bool interrupted;
};

/* Borrows all three. The turn must not move afterwards. */
void turn_init(struct turn *turn, const struct context *context, struct conversation *conversation,
               struct client *client);
/* These copy their text, and need an idle turn. */
void turn_start_prompt(struct turn *turn, const char *prompt, bool attach_mentioned_files);
void turn_start_skill(struct turn *turn, const char *line, bool attach_mentioned_files);
void turn_start_command(struct turn *turn, const char *script);
void turn_start_call(struct turn *turn, const char *tool, const char *arguments);
void turn_start_compaction(struct turn *turn, const char *focus);

/* Ends the command or request under way. EVENT_DONE follows, perhaps before this returns. */
void turn_interrupt(struct turn *turn);
bool turn_is_busy(const struct turn *turn);
/* Returns whether the turn under way takes lines from `steering.waiting`. */
bool turn_can_be_steered(const struct turn *turn);
/* Says in a word or two what a busy turn is doing. The text is borrowed until the loop turns. */
const char *turn_activity(const struct turn *turn);
/* Estimates what each request holds besides the messages. */
void turn_measure_overhead(struct turn *turn);
void turn_release(struct turn *turn);

#endif
