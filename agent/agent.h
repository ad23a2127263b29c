/* A conversation with a model that works through tools. It emits events and never prints. */
#ifndef AGENT_AGENT_H
#define AGENT_AGENT_H

#include "agent/events.h"
#include "config/config.h"
#include "config/connection.h"
#include "sandbox/sandbox.h"
#include "worktree/review_diff.h"

struct agent;

struct context_use {
    size_t tokens;
    size_t size;
    /* The server has said how large the context is. */
    bool is_served;
};

/* Borrows `loop` and `config`. Without `can_ask`, every question is a denial. */
struct agent *agent_new(struct loop *loop, struct config *config, bool can_ask,
                        event_listener *listener, void *data);
/* Returns when every process that it started is gone. */
void agent_free(struct agent *agent);

/* Each of these needs an idle agent, copies its text, and ends with EVENT_DONE. */
void agent_prompt(struct agent *agent, const char *prompt, bool attach_mentioned_files);
/* `line` is "/NAME ARGUMENTS", and names a skill or a custom command. */
void agent_run_skill(struct agent *agent, const char *line, bool attach_mentioned_files);
void agent_run_command(struct agent *agent, const char *script);
/* `focus` says what the summary must keep, and may be empty. */
void agent_compact(struct agent *agent, const char *focus);
/* Runs a tool as if the model had called it. From then on the conversation is not saved. */
void agent_call_tool(struct agent *agent, const char *tool, const char *arguments);
/* Starts a review, which is read-only whatever the settings say. The findings come as EVENT_TEXT.
 * `focus` may be empty. */
void agent_review(struct agent *agent, struct review_target target, const char *focus);
/* Returns the result of the last `agent_call_tool`, borrowed, or NULL if there is none. */
const char *agent_last_result(const struct agent *agent);
/* Returns the report of the last review, borrowed, or NULL if there was none. */
const json_t *agent_review_report(const struct agent *agent);
/* Tells the model, along with the next prompt, of something that happened outside its turns. */
void agent_remark(struct agent *agent, const char *title, const char *text);

/*
 * Returns the skills and custom commands, as a list that the caller owns. Each has the strings
 * `name`, `description`, `argument_hint` and `file`, the switches `is_command`, `is_projects`,
 * `is_for_model` and `is_for_user`, and the lists `runs`, `allows` and `unused`. Unless `anew`, the
 * folders are searched at most once in a turn.
 */
json_t *agent_list_skills(struct agent *agent, bool anew);
/* Returns whether a line such as "/NAME ARGUMENTS" names one of them. */
bool agent_has_skill(struct agent *agent, const char *line);
/* Has the user told of a skill that is called `name`, which the view keeps for itself. */
void agent_reserve_name(struct agent *agent, const char *name);

/* Lends the agent two lists of the view's. Before each request, a turn takes the lines in `waiting`
 * from the front, with an EVENT_PROMPT for each. By EVENT_DONE it has put back those that got no
 * reply. `pastes` holds texts in which an @ attaches nothing. */
void agent_follow_typing(struct agent *agent, struct strings *waiting,
                         const struct strings *pastes);
/* Returns whether the work under way takes such lines. */
bool agent_can_be_steered(const struct agent *agent);

bool agent_is_busy(const struct agent *agent);
void agent_answer(struct agent *agent, enum answer answer);
/* Answers no, and has the model told why. It copies `reason`. */
void agent_deny(struct agent *agent, const char *reason);
/* Answers "always" with the rules as the user has edited them, which it copies. */
void agent_answer_with_rules(struct agent *agent, const struct strings *rules);
/* Answers a choice. ANSWER_DENY declines one. */
void agent_pick(struct agent *agent, const struct pick *pick);
void agent_interrupt(struct agent *agent);
/* Says in a word or two what a busy agent is doing. The text is borrowed until the loop turns. */
const char *agent_activity(const struct agent *agent);

/* These two need an idle agent. */
void agent_clear(struct agent *agent);
/* Restores messages only, never a sandbox or a mode. A NULL `id` is the newest. */
bool agent_resume(struct agent *agent, const char *id, bool replay, struct error *error);
/* Returns the id under which the conversation is saved, borrowed, or NULL until it has a file. */
const char *agent_saved_id(const struct agent *agent);
/* Returns the conversation's id, borrowed, whether or not it has a file yet. */
const char *agent_conversation_id(const struct agent *agent);
/* Returns the share of the model's context that the conversation fills. */
double agent_context_share(const struct agent *agent);
struct context_use agent_context_use(const struct agent *agent);
/* Returns true, once, after a prompt that found no model while none is set. It needs an idle agent.
 */
bool agent_take_missing_model(struct agent *agent);
/* Adds the name of each instruction file that the next request would carry, in order. */
void agent_list_instructions(const struct agent *agent, struct strings *names);
/* Counts the background jobs that still have processes. */
size_t agent_running_jobs(const struct agent *agent);
/* Returns whether a hook still runs in the background. */
bool agent_has_async_hooks(const struct agent *agent);
/* Adds a line for each MCP server, with its name, its state and where it runs. It starts none. */
void agent_list_servers(struct agent *agent, struct strings *lines);
/* Returns the token counts of its own requests so far. The caller owns the object. */
json_t *agent_usage(const struct agent *agent);

/* Returns where the next request goes, and on which API. The text in it is borrowed. */
struct endpoint agent_endpoint(const struct agent *agent);

/* Passes a change of the config's policy on to the sandbox, the tasks, the MCP servers and a
 * vendor's CLI. */
void agent_apply_policy(struct agent *agent);
/* From now on, EVENT_LINES_COUNTED follows each turn that changed files. */
void agent_count_lines(struct agent *agent);
/* Passes a change of the permission mode on to a vendor's CLI. All else reads it as it goes. */
void agent_apply_mode(struct agent *agent);
/* Returns a static clause for why commands ask although the mode is confined, or NULL. */
const char *agent_boundary_gap(const struct agent *agent);
/* Returns a static clause for why confined mode would not hold if it were chosen, or NULL. */
const char *agent_obstacle_to_confined(const struct agent *agent);
/* Returns the sandbox, borrowed. During a review it is the reviewer's. */
struct sandbox *agent_sandbox(const struct agent *agent);
/* These two give borrowed handles, for a slash command that works with one part of the agent. */
const struct context *agent_context(const struct agent *agent);
const struct background *agent_background(const struct agent *agent);

#endif
