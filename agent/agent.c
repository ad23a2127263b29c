#include "agent/agent.h"

#include <stdlib.h>

#include "agent/mcp/servers.h"
#include "agent/permissions/permissions.h"
#include "agent/prompt/nested.h"
#include "agent/prompt/skill_list.h"
#include "agent/review/report.h"
#include "agent/review/review.h"
#include "agent/session/session.h"
#include "agent/tasks/task.h"
#include "agent/tools/python.h"
#include "agent/tools/table.h"
#include "agent/workspace/workspaces.h"

struct agent {
    struct session session;
    struct questions questions;
    struct strings said_once;
    struct strings refusals;
    struct tasks tasks;
    struct mcp_servers servers;
    struct interpreter interpreter;
    /* While a review is under way, it is what the agent is busy with. */
    struct review *review;
    json_t *review_report;
};

struct agent *agent_new(struct loop *loop, struct config *config, bool can_ask,
                        event_listener *listener, void *data)
{
    struct agent *agent = xcalloc(1, sizeof(*agent));
    agent->session.context = (struct context){.loop = loop,
                                              .config = config,
                                              .host = &config->host,
                                              .tools = builtin_tools,
                                              .tasks = &agent->tasks,
                                              .servers = &agent->servers,
                                              .interpreter = &agent->interpreter,
                                              .questions = &agent->questions,
                                              .said_once = &agent->said_once,
                                              .refusals = &agent->refusals,
                                              .can_ask = can_ask,
                                              .listener = listener,
                                              .data = data};
    agent->servers.context = &agent->session.context;
    session_open(&agent->session, &config->settings.policy);
    return agent;
}

void agent_free(struct agent *agent)
{
    if (!agent)
        return;
    review_free(agent->review);
    json_release(&agent->review_report);
    /* The interpreter runs in the session's sandbox, and the session's calls refer to the
     * servers. */
    interpreter_release(&agent->interpreter);
    session_release(&agent->session);
    mcp_release(&agent->servers);
    strings_release(&agent->said_once);
    strings_release(&agent->refusals);
    free(agent);
}

void agent_prompt(struct agent *agent, const char *prompt, bool attach_mentioned_files)
{
    turn_start_prompt(&agent->session.turn, prompt, attach_mentioned_files);
}

void agent_run_skill(struct agent *agent, const char *line, bool attach_mentioned_files)
{
    turn_start_skill(&agent->session.turn, line, attach_mentioned_files);
}

json_t *agent_list_skills(struct agent *agent, bool anew)
{
    agent->session.skills.is_current &= !anew;
    return skill_list_describe(&agent->session.skills);
}

bool agent_has_skill(struct agent *agent, const char *line)
{
    struct skills *skills = &agent->session.skills;
    if (skills->is_current && skills_find_line(skills, line, NULL))
        return true;
    skills->is_current = false;
    return skills_find_line(skills, line, NULL) != NULL;
}

void agent_reserve_name(struct agent *agent, const char *name)
{
    strings_add(&agent->session.skills.reserved, name);
}

void agent_run_command(struct agent *agent, const char *script)
{
    turn_start_command(&agent->session.turn, script);
}

void agent_call_tool(struct agent *agent, const char *tool, const char *arguments)
{
    agent->session.conversation.file.abandoned = true;
    turn_start_call(&agent->session.turn, tool, arguments);
}

const char *agent_last_result(const struct agent *agent)
{
    return conversation_last_text(&agent->session.conversation);
}

void agent_compact(struct agent *agent, const char *focus)
{
    turn_start_compaction(&agent->session.turn, focus);
}

static void after_review(void *data, json_t *report)
{
    struct agent *agent = data;
    const char *failure = json_get_text(report, "error");
    AUTO(buffer) text = {0};
    json_release(&agent->review_report);
    agent->review_report = json_incref(report);
    review_free(agent->review);
    agent->review = NULL;
    report_write(report, &text);
    if (json_array_size(json_object_get(report, "findings")))
        agent_remark(
            agent, "A review, which read code that may be a stranger's, reported this:", text.data);
    context_emit(&agent->session.context, (struct event){EVENT_TEXT, .text = text.data});
    context_emit(&agent->session.context,
                 (struct event){EVENT_DONE, failure, .failed = failure != NULL});
}

void agent_review(struct agent *agent, struct review_target target, const char *focus)
{
    agent->review = review_start(&agent->session.context, target, focus, after_review, agent);
}

const json_t *agent_review_report(const struct agent *agent)
{
    return agent->review_report;
}

void agent_remark(struct agent *agent, const char *title, const char *text)
{
    context_remark(&agent->session.context, title, text);
}

void agent_follow_typing(struct agent *agent, struct strings *waiting, const struct strings *pastes)
{
    agent->session.turn.steering.waiting = waiting;
    agent->session.turn.pastes = pastes;
}

bool agent_can_be_steered(const struct agent *agent)
{
    return turn_can_be_steered(&agent->session.turn);
}

bool agent_is_busy(const struct agent *agent)
{
    return agent->review || turn_is_busy(&agent->session.turn);
}

void agent_answer(struct agent *agent, enum answer answer)
{
    questions_answer(agent->session.context.questions, answer);
}

void agent_deny(struct agent *agent, const char *reason)
{
    questions_deny(agent->session.context.questions, reason);
}

void agent_answer_with_rules(struct agent *agent, const struct strings *rules)
{
    questions_answer_with_rules(agent->session.context.questions, rules);
}

void agent_pick(struct agent *agent, const struct pick *pick)
{
    questions_pick(agent->session.context.questions, pick);
}

void agent_interrupt(struct agent *agent)
{
    if (agent->review)
        review_interrupt(agent->review);
    else
        turn_interrupt(&agent->session.turn);
}

const char *agent_activity(const struct agent *agent)
{
    return agent->review ? "Reviewing" : turn_activity(&agent->session.turn);
}

void agent_clear(struct agent *agent)
{
    session_clear(&agent->session);
    interpreter_release(&agent->interpreter);
}

bool agent_resume(struct agent *agent, const char *id, bool replay, struct error *error)
{
    if (!session_resume(&agent->session, id, replay, error))
        return false;
    interpreter_release(&agent->interpreter);
    return true;
}

const char *agent_saved_id(const struct agent *agent)
{
    return agent->session.conversation.file.path ? agent->session.conversation.file.id : NULL;
}

const char *agent_conversation_id(const struct agent *agent)
{
    return agent->session.conversation.file.id;
}

double agent_context_share(const struct agent *agent)
{
    return (double)conversation_tokens(&agent->session.conversation) /
           (double)client_context_size(&agent->session.client);
}

struct context_use agent_context_use(const struct agent *agent)
{
    const struct session *session = &agent->session;
    return (struct context_use){conversation_tokens(&session->conversation),
                                client_context_size(&session->client),
                                client_knows_context(&session->client)};
}

bool agent_take_missing_model(struct agent *agent)
{
    const struct turn *turn = &agent->session.turn;
    /* After a first reply the prompt stays in the conversation, so it is not to be sent again. */
    bool was_missing = agent->session.client.found_no_model && turn->prompt && turn->requests <= 1;
    agent->session.client.found_no_model = false;
    return was_missing && !agent->session.context.config->settings.has_model;
}

void agent_list_instructions(const struct agent *agent, struct strings *names)
{
    nested_list_files(&agent->session.conversation, &agent->session.context, names);
}

json_t *agent_usage(const struct agent *agent)
{
    const struct usage *usage = &agent->session.client.usage;
    json_t *counts = json_pack("{sI sI sI}", "prompt_tokens", (json_int_t)usage->prompt,
                               "completion_tokens", (json_int_t)usage->completion, "total_tokens",
                               (json_int_t)usage->prompt + (json_int_t)usage->completion);
    if (usage->cached)
        json_object_set_new(counts, "cached_tokens", json_integer((json_int_t)usage->cached));
    return counts;
}

size_t agent_running_jobs(const struct agent *agent)
{
    return background_count_alive(&agent->session.background);
}

bool agent_has_async_hooks(const struct agent *agent)
{
    return agent->session.async_hooks.count > 0;
}

void agent_list_servers(struct agent *agent, struct strings *lines)
{
    mcp_summarize(&agent->servers, lines);
}

const struct background *agent_background(const struct agent *agent)
{
    return &agent->session.background;
}

struct endpoint agent_endpoint(const struct agent *agent)
{
    return client_endpoint(&agent->session.client);
}

void agent_apply_mode(struct agent *agent)
{
    struct turn *turn = &agent->session.turn;
    if (turn->phase == TURN_DELEGATED)
        delegation_follow_settings(&turn->delegation);
}

void agent_count_lines(struct agent *agent)
{
    agent->session.turn.recorder.tally.is_wanted = true;
}

void agent_apply_policy(struct agent *agent)
{
    agent_apply_mode(agent);
    session_set_policy(&agent->session, &agent->session.context.config->settings.policy);
    tasks_apply_policy(&agent->tasks);
    mcp_follow_policy(&agent->servers);
}

const char *agent_boundary_gap(const struct agent *agent)
{
    return agent->session.context.config->settings.mode == MODE_CONFINED
               ? permissions_boundary_gap(sandbox_policy(agent_sandbox(agent)))
               : NULL;
}

const char *agent_obstacle_to_confined(const struct agent *agent)
{
    const struct context *context = &agent->session.context;
    if (context->config->settings.engine)
        return "dgc cannot confine a vendor's CLI";
    return permissions_obstacle_to_confined(context->sandbox);
}

struct sandbox *agent_sandbox(const struct agent *agent)
{
    struct sandbox *reviewers = agent->review ? review_sandbox(agent->review) : NULL;
    return reviewers ? reviewers : agent->session.context.sandbox;
}

const struct context *agent_context(const struct agent *agent)
{
    return &agent->session.context;
}
