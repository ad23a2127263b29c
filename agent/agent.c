#include "agent/agent.h"

#include <stdlib.h>

#include "agent/context/helper.h"
#include "agent/history/replay.h"
#include "agent/mcp/servers.h"
#include "agent/review/report.h"
#include "agent/review/review.h"
#include "agent/tasks/task.h"
#include "agent/tools/python.h"
#include "agent/turn/turn.h"
#include "agent/workspace/workspaces.h"

struct agent {
    struct context context;
    struct background background;
    struct conversation conversation;
    struct client client;
    struct turn turn;
    struct workspaces workspaces;
    struct buffer remarks;
    struct questions questions;
    struct strings said_once;
    struct tasks tasks;
    struct mcp_servers servers;
    struct interpreter interpreter;
    /* While there is one, it is what the agent is busy with. */
    struct review *review;
    json_t *review_report;
};

static void on_sandbox_notice(void *data, const char *text)
{
    context_notice(data, "%s", text);
}

static void assemble(struct agent *agent, const struct policy *policy)
{
    struct context *context = &agent->context;
    context->background = &agent->background;
    context->tasks = &agent->tasks;
    context->conversation_file = &agent->conversation.file;
    context->sandbox =
        sandbox_new(context->loop, context->host, policy, on_sandbox_notice, context);
    context->remarks = &agent->remarks;
    context->workspaces = &agent->workspaces;
    workspaces_open(&agent->workspaces, context);
    agent->client = (struct client){.loop = context->loop, .config = context->config};
    turn_init(&agent->turn, context, &agent->conversation, &agent->client);
    agent->conversation.file =
        (struct conversation_file){context->host, .abandoned = context->role != ROLE_MAIN};
    conversation_begin(&agent->conversation);
    sandbox_set_conversation(context->sandbox, context->conversation_file->id);
}

struct agent *agent_new(struct loop *loop, struct config *config, bool can_ask,
                        event_listener *listener, void *data)
{
    struct agent *agent = xcalloc(1, sizeof(*agent));
    agent->context = (struct context){.loop = loop,
                                      .config = config,
                                      .host = &config->host,
                                      .servers = &agent->servers,
                                      .interpreter = &agent->interpreter,
                                      .questions = &agent->questions,
                                      .said_once = &agent->said_once,
                                      .can_ask = can_ask,
                                      .listener = listener,
                                      .data = data};
    agent->servers.context = &agent->context;
    assemble(agent, &config->settings.policy);
    return agent;
}

struct agent *agent_new_helper(const struct context *parent, const struct helper_spec *spec)
{
    struct agent *agent = xcalloc(1, sizeof(*agent));
    agent->context = (struct context){spec->role,
                                      spec->label,
                                      parent->loop,
                                      spec->config,
                                      spec->host,
                                      .questions = parent->questions,
                                      .said_once = parent->said_once,
                                      .can_ask = parent->can_ask,
                                      .listener = spec->listener,
                                      .data = spec->data};
    assemble(agent, spec->policy);
    agent->client.endpoint = spec->endpoint;
    return agent;
}

const char *agent_last_answer(const struct agent *agent)
{
    return buffer_text(&agent->client.reply.content);
}

void agent_free(struct agent *agent)
{
    if (!agent)
        return;
    review_free(agent->review);
    json_release(&agent->review_report);
    turn_release(&agent->turn);
    workspaces_release(&agent->workspaces);
    mcp_release(&agent->servers);
    interpreter_release(&agent->interpreter);
    client_release(&agent->client);
    conversation_release(&agent->conversation);
    background_release(&agent->background);
    buffer_release(&agent->remarks);
    sandbox_free(agent->context.sandbox);
    strings_release(&agent->said_once);
    free(agent);
}

void agent_prompt(struct agent *agent, const char *prompt, bool attach_mentioned_files)
{
    agent->turn.attaches = attach_mentioned_files;
    turn_start_prompt(&agent->turn, prompt);
}

void agent_run_command(struct agent *agent, const char *script)
{
    turn_start_command(&agent->turn, script);
}

void agent_call_tool(struct agent *agent, const char *tool, const char *arguments)
{
    agent->conversation.file.abandoned = true;
    turn_start_call(&agent->turn, tool, arguments);
}

const char *agent_last_result(const struct agent *agent)
{
    return conversation_last_text(&agent->conversation);
}

void agent_compact(struct agent *agent)
{
    turn_start_compaction(&agent->turn);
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
    context_emit(&agent->context, (struct event){EVENT_TEXT, .text = text.data});
    context_emit(&agent->context, (struct event){EVENT_DONE, failure, .failed = failure != NULL});
}

void agent_review(struct agent *agent, struct review_target target, const char *focus)
{
    agent->review = review_start(&agent->context, target, focus, after_review, agent);
}

const json_t *agent_review_report(const struct agent *agent)
{
    return agent->review_report;
}

void agent_remark(struct agent *agent, const char *title, const char *text)
{
    context_remark(&agent->context, title, text);
}

bool agent_is_busy(const struct agent *agent)
{
    return agent->review || agent->turn.phase != TURN_IDLE;
}

void agent_answer(struct agent *agent, enum answer answer)
{
    questions_answer(agent->context.questions, answer);
}

void agent_interrupt(struct agent *agent)
{
    if (agent->review)
        review_interrupt(agent->review);
    else
        turn_interrupt(&agent->turn);
}

const char *agent_activity(const struct agent *agent)
{
    const struct turn *turn = &agent->turn;
    const struct reply *reply = &agent->client.reply;
    if (agent->review)
        return "Reviewing";
    if (turn->interrupted)
        return "Stopping";
    if (agent->client.countdown)
        return agent->client.countdown;
    switch (turn->phase) {
    case TURN_WORKSPACE:
        return turn->workspace->activity;
    case TURN_SERVERS:
        return "Starting MCP servers";
    case TURN_MODEL:
        return reply->content.length || reply->call_count ? "Writing" : "Thinking";
    case TURN_SUMMARY:
        return "Compacting";
    case TURN_HOOKS:
        return "Running hooks";
    case TURN_FIRST_CHECKPOINT:
    case TURN_LAST_CHECKPOINT:
        return "Taking a checkpoint";
    default:
        return "Running";
    }
}

static void start_session(struct agent *agent, bool saved)
{
    struct workspace *workspace = workspace_of(&agent->context);
    workspace->reset(workspace);
    sandbox_set_conversation(agent->context.sandbox, agent->context.conversation_file->id);
    interpreter_release(&agent->interpreter);
    agent->turn.session_has_started = false;
    agent->turn.session_was_saved = saved;
    buffer_release(&agent->remarks);
    context_emit(&agent->context, (struct event){.kind = EVENT_RESET});
}

void agent_clear(struct agent *agent)
{
    conversation_begin(&agent->conversation);
    start_session(agent, false);
}

bool agent_resume(struct agent *agent, const char *id, bool replay, struct error *error)
{
    struct conversation *conversation = &agent->conversation;
    AUTO(saved_conversations) saved = {0};
    if (!id)
        saved_conversations_list(&saved, conversation->file.host);
    if (!id && !saved.count)
        return error_set(error, "this project has no saved conversation to go on with");
    size_t damaged = 0;
    AUTO_JSON json_t *records =
        conversation_file_reopen(&conversation->file, id ? id : saved.items[0].id, &damaged, error);
    if (!records)
        return false;
    conversation_restore(conversation, records);
    turn_measure_overhead(&agent->turn);
    start_session(agent, true);
    if (replay)
        replay_records(&agent->context, records);
    if (damaged)
        context_notice(&agent->context, "%zu damaged records in %s were passed over.", damaged,
                       conversation->file.path);
    context_notice(&agent->context, "Resumed %s, with %zu messages.", conversation->file.id,
                   conversation_length(conversation));
    return true;
}

const char *agent_saved_id(const struct agent *agent)
{
    return agent->conversation.file.path ? agent->conversation.file.id : NULL;
}

size_t agent_context_tokens(const struct agent *agent)
{
    return conversation_tokens(&agent->conversation);
}

json_t *agent_usage(const struct agent *agent)
{
    const struct client *client = &agent->client;
    return json_pack("{sI sI sI}", "prompt_tokens", (json_int_t)client->prompt_tokens,
                     "completion_tokens",
                     (json_int_t)(client->total_tokens - client->prompt_tokens), "total_tokens",
                     (json_int_t)client->total_tokens);
}

const struct background *agent_background(const struct agent *agent)
{
    return &agent->background;
}

void agent_set_policy(struct agent *agent, const struct policy *policy)
{
    struct workspace *workspace = workspace_of(&agent->context);
    if (!policy_equal(policy, sandbox_policy(agent->context.sandbox)))
        workspace->rescue(workspace);
    sandbox_set_policy(agent->context.sandbox, policy);
}

void agent_apply_policy(struct agent *agent)
{
    agent_set_policy(agent, &agent->context.config->settings.policy);
    tasks_apply_policy(&agent->tasks);
    mcp_follow_policy(&agent->servers);
}

struct sandbox *agent_sandbox(const struct agent *agent)
{
    struct sandbox *reviewers = agent->review ? review_sandbox(agent->review) : NULL;
    return reviewers ? reviewers : agent->context.sandbox;
}

const struct context *agent_context(const struct agent *agent)
{
    return &agent->context;
}
