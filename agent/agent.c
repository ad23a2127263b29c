#include "agent/agent.h"

#include <stdlib.h>

#include "agent/replay.h"
#include "agent/turn.h"

struct agent {
    struct context context;
    struct background background;
    struct conversation conversation;
    struct client client;
    struct turn turn;
};

static void on_sandbox_notice(void *data, const char *text)
{
    context_notice(data, "%s", text);
}

struct agent *agent_new(struct loop *loop, struct config *config, bool can_ask,
                        event_listener *listener, void *data)
{
    struct agent *agent = xcalloc(1, sizeof(*agent));
    struct context *context = &agent->context;
    *context = (struct context){.loop = loop,
                                .config = config,
                                .background = &agent->background,
                                .can_ask = can_ask,
                                .listener = listener,
                                .data = data};
    context->sandbox =
        sandbox_new(loop, &config->host, &config->settings.policy, on_sandbox_notice, context);
    context->workspace = local_workspace_new(&config->host, context->sandbox);
    agent->client = (struct client){.loop = loop, .config = config};
    agent->turn = (struct turn){
        .context = context, .conversation = &agent->conversation, .client = &agent->client};
    context->journal = &agent->conversation.journal;
    agent->conversation.journal.host = &config->host;
    conversation_begin(&agent->conversation);
    return agent;
}

void agent_free(struct agent *agent)
{
    if (!agent)
        return;
    turn_release(&agent->turn);
    client_release(&agent->client);
    conversation_release(&agent->conversation);
    background_release(&agent->background);
    agent->context.workspace->free(agent->context.workspace);
    sandbox_free(agent->context.sandbox);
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

void agent_compact(struct agent *agent)
{
    turn_start_compaction(&agent->turn);
}

bool agent_is_busy(const struct agent *agent)
{
    return agent->turn.phase != TURN_IDLE;
}

void agent_answer(struct agent *agent, enum answer answer)
{
    call_answer(&agent->turn.call, answer);
}

void agent_interrupt(struct agent *agent)
{
    turn_interrupt(&agent->turn);
}

const char *agent_activity(const struct agent *agent)
{
    const struct turn *turn = &agent->turn;
    if (turn->interrupted)
        return "Stopping";
    if (turn->phase == TURN_MODEL)
        return agent->client.reply.content.length || agent->client.reply.call_count ? "Writing"
                                                                                    : "Thinking";
    if (turn->phase == TURN_SUMMARY)
        return "Compacting";
    return turn->phase == TURN_HOOKS ? "Running hooks" : "Running";
}

static void start_session(struct agent *agent, bool saved)
{
    agent->turn.session_has_started = false;
    agent->turn.session_was_saved = saved;
    buffer_release(&agent->turn.additions);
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
        saved_conversations_list(&saved, conversation->journal.host);
    if (!id && !saved.count)
        return error_set(error, "this project has no saved conversation to go on with");
    size_t damaged = 0;
    AUTO_JSON json_t *records =
        journal_reopen(&conversation->journal, id ? id : saved.items[0].id, &damaged, error);
    if (!records)
        return false;
    conversation_restore(conversation, records);
    turn_measure_overhead(&agent->turn);
    start_session(agent, true);
    if (replay)
        replay_records(&agent->context, records);
    if (damaged)
        context_notice(&agent->context, "%zu damaged records in %s were passed over.", damaged,
                       conversation->journal.path);
    context_notice(&agent->context, "Resumed %s, with %zu messages.", conversation->journal.id,
                   conversation_length(conversation));
    return true;
}

const char *agent_saved_id(const struct agent *agent)
{
    return agent->conversation.journal.path ? agent->conversation.journal.id : NULL;
}

size_t agent_context_tokens(const struct agent *agent)
{
    return conversation_tokens(&agent->conversation);
}

const struct background *agent_background(const struct agent *agent)
{
    return &agent->background;
}

void agent_apply_policy(struct agent *agent)
{
    sandbox_set_policy(agent->context.sandbox, &agent->context.config->settings.policy);
}

struct sandbox *agent_sandbox(const struct agent *agent)
{
    return agent->context.sandbox;
}
