#include "agent/session/session.h"

#include <stdlib.h>

#include "agent/history/replay.h"

static void on_sandbox_notice(void *data, const char *text)
{
    context_notice(data, "%s", text);
}

void session_open(struct session *session, const struct policy *policy)
{
    struct context *context = &session->context;
    context->reading_sandbox = &session->reading_sandbox;
    context->workspaces = &session->workspaces;
    context->background = &session->background;
    context->async_hooks = &session->async_hooks;
    context->recorder = context->role == ROLE_MAIN ? &session->turn.recorder : NULL;
    context->remarks = &session->remarks;
    context->denial_reasons = &session->denial_reasons;
    context->conversation_file = &session->conversation.file;
    context->seen_files = &session->conversation.seen_files;
    context->spending =
        context->parent ? context->parent->spending : &session->conversation.spending;
    context->git_status = &session->turn.git_status;
    context->skills = &session->skills;
    context->sandbox =
        sandbox_new(context->loop, context->host, policy, on_sandbox_notice, context);
    workspaces_open(&session->workspaces, context);
    session->client = (struct client){.context = context};
    session->skills = (struct skills){context, &session->conversation, .client = &session->client};
    turn_init(&session->turn, context, &session->conversation, &session->client);
    context->host_questions = &session->turn.host_questions;
    session->conversation.file =
        (struct conversation_file){context->host, .abandoned = context->role != ROLE_MAIN};
    conversation_begin(&session->conversation);
    sandbox_set_conversation(context->sandbox, context->conversation_file->id);
}

void session_release(struct session *session)
{
    turn_release(&session->turn);
    async_hooks_release(&session->async_hooks);
    workspaces_release(&session->workspaces);
    skills_release(&session->skills);
    client_release(&session->client);
    conversation_release(&session->conversation);
    background_release(&session->background);
    sandbox_free(session->reading_sandbox);
    sandbox_free(session->context.sandbox);
    buffer_release(&session->remarks);
    buffer_release(&session->denial_reasons);
}

struct session *session_new_helper(const struct context *parent, const struct helper_spec *spec)
{
    struct session *session = xcalloc(1, sizeof(*session));
    session->context = (struct context){.role = spec->role,
                                        .label = spec->label,
                                        .parent = parent,
                                        .loop = parent->loop,
                                        .config = spec->config,
                                        .host = spec->host,
                                        .tools = parent->tools,
                                        .questions = parent->questions,
                                        .said_once = parent->said_once,
                                        .refusals = parent->refusals,
                                        .can_ask = parent->can_ask,
                                        .listener = spec->listener,
                                        .data = spec->data};
    session_open(session, spec->policy);
    session->client.endpoint = spec->endpoint;
    return session;
}

void session_free(struct session *session)
{
    if (session)
        session_release(session);
    free(session);
}

/* Drops what belonged to the conversation that has just been replaced. */
static void start_over(struct session *session, bool was_saved)
{
    const struct context *context = &session->context;
    struct workspace *workspace = workspace_of(context);
    workspace->reset(workspace);
    sandbox_set_conversation(context->sandbox, context->conversation_file->id);
    session->turn.session_has_started = false;
    session->turn.session_was_saved = was_saved;
    buffer_release(&session->remarks);
    buffer_release(&session->denial_reasons);
    context_emit(context, (struct event){.kind = EVENT_RESET});
}

void session_clear(struct session *session)
{
    conversation_begin(&session->conversation);
    start_over(session, false);
}

bool session_resume(struct session *session, const char *id, bool replay, struct error *error)
{
    struct conversation *conversation = &session->conversation;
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
    turn_measure_overhead(&session->turn);
    start_over(session, true);
    if (replay)
        replay_records(&session->context, records);
    if (damaged)
        context_notice(&session->context, "%zu damaged records in %s were passed over.", damaged,
                       conversation->file.path);
    context_notice(&session->context, "Resumed %s, with %zu messages.", conversation->file.id,
                   conversation_length(conversation));
    return true;
}

void session_set_policy(struct session *session, const struct policy *policy)
{
    struct workspace *workspace = workspace_of(&session->context);
    if (!policy_equal(policy, sandbox_policy(session->context.sandbox)))
        workspace->rescue(workspace);
    if (session->reading_sandbox &&
        !policy_covers(policy, sandbox_policy(session->context.sandbox)))
        sandbox_end_jobs(session->reading_sandbox, "its rules were tightened");
    sandbox_set_policy(session->context.sandbox, policy);
}

const char *session_last_answer(const struct session *session)
{
    return buffer_text(&session->client.reply.content);
}
