#include "agent/agent.h"

#include <stdlib.h>

#include "agent/background.h"
#include "agent/turn.h"
#include "base/random.h"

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
    agent_clear(agent);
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
    free(agent->context.session_id);
    free(agent);
}

void agent_prompt(struct agent *agent, const char *prompt)
{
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

void agent_clear(struct agent *agent)
{
    conversation_release(&agent->conversation);
    replace_text(&agent->context.session_id, random_hex(8));
    agent->turn.session_has_started = false;
    buffer_release(&agent->turn.additions);
}

void agent_apply_policy(struct agent *agent)
{
    sandbox_set_policy(agent->context.sandbox, &agent->context.config->settings.policy);
}

struct sandbox *agent_sandbox(const struct agent *agent)
{
    return agent->context.sandbox;
}
