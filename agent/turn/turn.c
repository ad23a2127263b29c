#include "agent/turn/turn.h"

#include <string.h>

#include "agent/history/images.h"
#include "agent/mcp/servers.h"
#include "agent/prompt/attachments.h"
#include "agent/prompt/skills.h"
#include "agent/prompt/system_prompt.h"
#include "agent/turn/toolbox.h"
#include "base/text.h"

enum {
    /* How often Stop hooks may make one turn go on. */
    MAX_CONTINUATIONS = 8,
    /* How often in a row the model is asked to go on, after a pause or after an empty reply. */
    MAX_PAUSES = 8,
    MAX_EMPTY_REPLIES = 1,
};

static void run_calls(void *data);
static void request_reply(struct turn *turn);
static void steer(struct turn *turn);

static void on_piece(void *data, bool reasoning, const char *text)
{
    const struct turn *turn = data;
    if (turn->phase == TURN_MODEL)
        context_emit(turn->context,
                     (struct event){reasoning ? EVENT_REASONING : EVENT_TEXT, .text = text});
}

static void on_retry(void *data, const char *why)
{
    const struct turn *turn = data;
    context_emit(turn->context, (struct event){EVENT_MESSAGE_END, .failed = true});
    context_notice(turn->context, "%s", why);
}

void turn_init(struct turn *turn, const struct context *context, struct conversation *conversation,
               struct client *client)
{
    *turn = (struct turn){context,
                          conversation,
                          client,
                          .round = {context, conversation, &client->reply, .data = turn},
                          .delegation = {context, conversation, .data = turn},
                          .compaction = {context, conversation, client, .data = turn},
                          .recorder = {.context = context}};
    client->retrying = on_retry;
    client->reply.piece = on_piece;
    client->reply.data = turn;
    host_questions_init(&turn->host_questions, context);
    service_questions_init(&turn->service_questions, context);
}

static void become_idle(void *data)
{
    struct turn *turn = data;
    turn->phase = TURN_IDLE;
    if (turn->context->role == ROLE_MAIN)
        config_end_turn_rules(turn->context->config);
    context_emit(turn->context,
                 (struct event){EVENT_DONE, .text = turn->failure, .failed = turn->failure != NULL,
                                .changes = &turn->recorder.changes});
}

static void take_last_checkpoint(void *data)
{
    struct turn *turn = data;
    const char *failure = turn->workspace->failure.message;
    if (failure && turn->failure)
        context_notice(turn->context, "%s", failure);
    else if (failure)
        turn->failure = xstrdup(failure);
    else if (turn->workspace->was_kept && !turn->failure)
        turn->failure = xstrdup("the turn's changes are not in the project");
    turn->phase = TURN_CHECKPOINT;
    if (!recorder_end(&turn->recorder, &turn->intent, become_idle, turn))
        become_idle(turn);
}

/* Ends the span of the last tool or hook, so that what the user edits from now on is the user's. */
static void stop_recording(struct turn *turn, watch_callback *then)
{
    turn->phase = TURN_CHECKPOINT;
    if (!intend_nothing(&turn->intent, turn->context, then, turn))
        then(turn);
}

static void finish_workspace(void *data)
{
    struct turn *turn = data;
    turn->phase = TURN_WORKSPACE;
    turn->workspace = workspace_to_finish(turn->context);
    if (!turn->workspace->finish(turn->workspace, !turn->prompt, take_last_checkpoint, turn))
        take_last_checkpoint(turn);
}

static void finish(struct turn *turn, const char *failure)
{
    steering_give_back(&turn->steering, turn->conversation);
    /* A prompt that was cancelled or refused is taken back, or it would go along with the next
     * one. */
    if (failure && turn->sent_prompt)
        conversation_retract(turn->conversation);
    AUTO(error) error = {0};
    if (turn->phase != TURN_USER_COMMAND &&
        !conversation_save(turn->conversation, turn->context, &error) && !failure)
        failure = error.message;
    replace_text(&turn->failure, xstrdup(failure));
    host_questions_close(&turn->host_questions);
    service_questions_close(&turn->service_questions);
    stop_recording(turn, finish_workspace);
}

static void after_workspace(void *data)
{
    struct turn *turn = data;
    const char *failure = turn->workspace->failure.message;
    if (failure && !turn->interrupted) {
        if (turn->next_step == run_calls) {
            round_release(&turn->round);
            round_skip(&turn->round, failure);
        }
        finish(turn, failure);
        return;
    }
    turn->next_step(turn);
}

/* Gets the workspace ready. It comes before anything that works on files. */
static void get_ready(struct turn *turn, watch_callback *then)
{
    turn->phase = TURN_WORKSPACE;
    turn->workspace = workspace_of(turn->context);
    turn->next_step = then;
    if (!turn->workspace->begin(turn->workspace, after_workspace, turn))
        then(turn);
}

static bool finish_if_interrupted(struct turn *turn)
{
    if (turn->interrupted)
        finish(turn, "interrupted");
    return turn->interrupted;
}

static void finish_by_hook(struct turn *turn, const char *what)
{
    AUTO_FREE char *failure = xformat("%s: %s", what, buffer_text(&turn->hooks.outcome.reason));
    finish(turn, failure);
}

static void run_hooks(struct turn *turn, enum hook_event event, watch_callback *then)
{
    const struct hook_occasion occasion = {
        .event = event,
        .prompt = turn->steering.line ? turn->steering.line : turn->prompt,
        .resumed = event == HOOK_SESSION_START ? turn->session_was_saved : turn->continuations > 0,
    };
    turn->phase = TURN_HOOKS;
    hook_batch_start(&turn->hooks, turn->context, &occasion, then, turn);
}

static void after_stop_hooks(void *data)
{
    struct turn *turn = data;
    const struct hook_outcome *outcome = &turn->hooks.outcome;
    if (finish_if_interrupted(turn))
        return;
    if (outcome->blocked && !outcome->halted && turn->continuations++ < MAX_CONTINUATIONS) {
        AUTO_FREE char *text =
            xformat("A Stop hook says to go on: %s", buffer_text(&outcome->reason));
        context_notice(turn->context, "%s", text);
        conversation_add_user(turn->conversation, text);
        request_reply(turn);
        return;
    }
    if (outcome->blocked)
        context_notice(turn->context, "The turn ends, with a Stop hook saying: %s",
                       buffer_text(&outcome->reason));
    finish(turn, NULL);
}

static void after_calls(void *data)
{
    struct turn *turn = data;
    if (turn->round.failure.message || !turn->prompt)
        finish(turn, turn->round.failure.message);
    else
        request_reply(turn);
}

static void run_calls(void *data)
{
    struct turn *turn = data;
    turn->phase = TURN_CALLS;
    round_release(&turn->round);
    if (turn->interrupted)
        round_skip(&turn->round, "Not run, because the turn was ended.");
    if (!finish_if_interrupted(turn))
        round_start(&turn->round, after_calls);
}

static void after_compaction(void *data)
{
    struct turn *turn = data;
    const char *failure = turn->compaction.failure.message;
    if (finish_if_interrupted(turn))
        return;
    if (!turn->prompt || (failure && turn->compaction.overflows)) {
        finish(turn, failure);
        return;
    }
    /* The server has not refused the conversation yet, so it may still accept it without a
     * summary. */
    if (failure)
        context_notice(turn->context, "Going on, but %s", failure);
    request_reply(turn);
}

/* Returns the request that is being worked on, or NULL. It is borrowed until the next call. */
static const char *open_prompt(struct turn *turn)
{
    if (!turn->sent_prompt)
        return NULL;
    replace_text(&turn->open_prompt,
                 steering_open_prompt(&turn->steering, turn->conversation, turn->sent_prompt));
    return turn->open_prompt;
}

static void compact(struct turn *turn)
{
    turn->phase = TURN_COMPACTION;
    compaction_start(&turn->compaction, open_prompt(turn), after_compaction);
}

static void keep_message(struct turn *turn, bool with_calls)
{
    const struct reply *reply = &turn->client->reply;
    size_t length = conversation_length(turn->conversation);
    if (reply_has_text(reply) || (with_calls && reply->call_count))
        conversation_add(turn->conversation, reply_to_message(reply, with_calls), NULL);
    /* What follows an empty reply would otherwise be joined to a message that has been sent. */
    else if (with_calls && (turn->requests > 1 || reply->stop == STOP_PAUSED))
        conversation_add(turn->conversation, message_new("assistant", "[No reply.]"), NULL);
    if (conversation_length(turn->conversation) > length)
        turn->steering.answered = turn->steering.sent.count;
    if (reply->usage.prompt)
        conversation_set_tokens(turn->conversation, reply->usage.prompt + reply->usage.completion);
    context_emit(turn->context, (struct event){.kind = EVENT_MESSAGE_END});
}

/* A model that has ended with nothing, as Claude may after results, would do so again for the same
 * request. Current models also refuse a request that ends in their own words. So dgc adds some. */
static void ask_to_go_on(struct turn *turn)
{
    bool is_paused = turn->client->reply.stop == STOP_PAUSED;
    if (is_paused && turn->unfinished_replies >= MAX_PAUSES) {
        finish(turn, "the server paused the reply again and again, so there is no answer");
        return;
    }
    if (!is_paused && (turn->requests == 1 || turn->unfinished_replies >= MAX_EMPTY_REPLIES)) {
        finish(turn, "the model's reply was empty");
        return;
    }
    turn->unfinished_replies++;
    if (!is_paused)
        context_notice(turn->context, "The model's reply was empty, so dgc asks for an answer.");
    conversation_add_user(turn->conversation,
                          "[From dgc: you have not answered yet. Go on with the work, or if it is "
                          "done, say what came of it.]");
    request_reply(turn);
}

static bool has_requests_left(const struct turn *turn)
{
    double limit = turn->context->config->settings.max_turns;
    return limit < 1 || turn->requests < limit;
}

/* A line that waits makes the turn go on. One that it has no request for is left to the next. */
static void end_unless_steered(struct turn *turn)
{
    if (steering_waits(&turn->steering) && has_requests_left(turn))
        steer(turn);
    else
        run_hooks(turn, HOOK_STOP, after_stop_hooks);
}

static void after_reply(void *data)
{
    struct turn *turn = data;
    const struct reply *reply = &turn->client->reply;
    bool cut = reply->stop == STOP_LIMIT || reply->stop == STOP_FILTER;
    if (compaction_answers_overflow(&turn->compaction, open_prompt(turn))) {
        on_retry(turn, "The conversation no longer fits the model's context, so dgc makes room.");
        /* The next request takes this one's place, also as the first of the turn. */
        turn->requests--;
        request_reply(turn);
        return;
    }
    keep_message(turn, !reply->error.message && !cut);
    bool is_finished = reply->call_count || (reply_has_text(reply) && reply->stop != STOP_PAUSED);
    if (is_finished)
        turn->unfinished_replies = 0;

    if (reply->error.message)
        finish(turn, reply->error.message);
    else if (reply->stop == STOP_LIMIT)
        finish(turn, "the reply reached max_tokens or the end of the context, so no tool call in "
                     "it was run");
    else if (cut)
        finish(turn, "the server's content filter cut the reply short");
    else if (reply->call_count)
        get_ready(turn, run_calls);
    else if (!is_finished)
        ask_to_go_on(turn);
    else
        end_unless_steered(turn);
}

void turn_measure_overhead(struct turn *turn)
{
    AUTO_FREE char *system = system_prompt(turn->conversation, turn->context);
    AUTO_JSON json_t *tools = toolbox_schemas(turn->context);
    conversation_set_overhead(turn->conversation, system, tools);
}

static bool delegates(const struct turn *turn)
{
    return turn->context->role == ROLE_MAIN && turn->context->config->settings.engine;
}

static void after_delegation(void *data)
{
    struct turn *turn = data;
    if (finish_if_interrupted(turn))
        return;
    if (turn->delegation.turn.failure.message)
        finish(turn, turn->delegation.turn.failure.message);
    else
        run_hooks(turn, HOOK_STOP, after_stop_hooks);
}

static void delegate(void *data)
{
    struct turn *turn = data;
    AUTO(error) error = {0};
    turn->phase = TURN_DELEGATED;
    if (!finish_if_interrupted(turn) &&
        !delegation_start(&turn->delegation, conversation_last_text(turn->conversation),
                          after_delegation, &error))
        finish(turn, error.message);
}

static void send_request(void *data)
{
    struct turn *turn = data;
    if (finish_if_interrupted(turn))
        return;
    AUTO(error) error = {0};
    if (!delegates(turn) && system_prompt_update(turn->conversation, turn->context))
        turn_measure_overhead(turn);
    AUTO_FREE char *reasons = questions_take_reasons(turn->context);
    if (reasons)
        conversation_add_user(turn->conversation, reasons);
    if (!conversation_save(turn->conversation, turn->context, &error)) {
        finish(turn, error.message);
    } else if (!has_requests_left(turn)) {
        finish(turn, "the turn reached the max_turns limit on requests to the model");
    } else if (delegates(turn)) {
        if (!intend_project(&turn->intent, turn->context, delegate, turn))
            delegate(turn);
    } else if (steering_waits(&turn->steering)) {
        steer(turn);
    } else if (compaction_is_needed(&turn->compaction, open_prompt(turn))) {
        compact(turn);
    } else {
        AUTO_FREE char *system = system_prompt(turn->conversation, turn->context);
        compaction_shorten_results(&turn->compaction);
        turn->requests++;
        turn->phase = TURN_MODEL;
        if (recorder_is_on(turn->context))
            prefetch_start(&turn->prefetch, turn->context);
        client_ask(turn->client, system, conversation_request(turn->conversation),
                   toolbox_schemas(turn->context), after_reply, turn);
    }
}

/* Only a system prompt that is yet to be written needs git's state. */
static void ask_git(void *data)
{
    struct turn *turn = data;
    turn->phase = TURN_GIT_STATUS;
    if (turn->interrupted || delegates(turn) || turn->conversation->system ||
        !git_status_start(&turn->git_status, turn->context, send_request, turn))
        send_request(turn);
}

static void learn_context(void *data)
{
    struct turn *turn = data;
    turn->phase = TURN_PROBES;
    if (turn->interrupted || delegates(turn) || !client_learn_context(turn->client, ask_git, turn))
        ask_git(turn);
}

static void request_reply(struct turn *turn)
{
    stop_recording(turn, learn_context);
}

static void take_additions(struct turn *turn)
{
    if (turn->hooks.outcome.context.length)
        context_remark(turn->context, "From a hook", turn->hooks.outcome.context.data);
}

static void after_servers(void *data)
{
    request_reply(data);
}

/* Adds the user's message: `text`, the remarks that wait, and the files that `typed` names. */
static void add_message(struct turn *turn, const char *text, const char *typed)
{
    const struct context *context = turn->context;
    AUTO(attachments) files = {0};
    AUTO(error) error = {0};
    if (turn->attaches)
        attachments_add(context, typed, turn->pastes, &files);
    AUTO_FREE char *whole =
        xformat("%s%s%s", text, buffer_text(context->remarks), buffer_text(&files.text));
    buffer_release(context->remarks);
    json_t *message = message_new("user", whole);
    if (!images_attach(message, files.images, turn->conversation->messages, &error))
        context_notice(context, "%s", error.message);
    conversation_add_prompt(turn->conversation, message, typed, files.sightings);
}

static void after_steering_hooks(void *data)
{
    struct turn *turn = data;
    struct steering *steering = &turn->steering;
    const struct hook_outcome *outcome = &turn->hooks.outcome;
    if (finish_if_interrupted(turn))
        return;
    if (outcome->halted) {
        finish_by_hook(turn, "a UserPromptSubmit hook ended the turn");
        return;
    }
    context_emit(turn->context, (struct event){EVENT_PROMPT, .text = steering->line});
    if (outcome->blocked) {
        context_notice(turn->context, "Not sent, because a UserPromptSubmit hook blocked it: %s",
                       buffer_text(&outcome->reason));
        free_pointer(&steering->line);
    } else {
        take_additions(turn);
        add_message(turn, steering->line, steering->line);
        steering_note_sent(steering, conversation_last_text(turn->conversation));
    }
    const json_t *messages = turn->conversation->messages;
    if (message_has_role(json_array_get(messages, json_array_size(messages) - 1), "assistant"))
        end_unless_steered(turn);
    else
        request_reply(turn);
}

static void steer(struct turn *turn)
{
    steering_take(&turn->steering);
    run_hooks(turn, HOOK_USER_PROMPT_SUBMIT, after_steering_hooks);
}

static void add_prompt(struct turn *turn, const char *text)
{
    add_message(turn, text, turn->prompt);
    replace_text(&turn->sent_prompt, xstrdup(conversation_last_text(turn->conversation)));
    if (turn->names_skill)
        skill_run_remember(&turn->skill);
    turn->phase = TURN_SERVERS;
    if (!turn->context->servers || delegates(turn) ||
        !mcp_start(turn->context->servers, turn->context->can_ask, after_servers, turn))
        after_servers(turn);
}

static void after_skill(void *data)
{
    struct turn *turn = data;
    if (finish_if_interrupted(turn))
        return;
    if (turn->skill.result)
        add_prompt(turn, turn->skill.result);
    else
        finish(turn, turn->skill.failure.message);
}

static void load_skill(void *data)
{
    struct turn *turn = data;
    if (finish_if_interrupted(turn))
        return;
    AUTO_FREE char *arguments = NULL;
    const struct skill *skill = skills_find_line(turn->context->skills, turn->prompt, &arguments);
    turn->phase = TURN_SKILL;
    if (!skill)
        finish(turn, "that skill or command is gone; /skills lists the others");
    else if (!skill->is_for_user)
        finish(turn, "that skill has user-invocable: false, so only the model can load it");
    else
        skill_run_start(&turn->skill, turn->context, skill, arguments, after_skill, turn);
}

static void after_prompt_hooks(void *data)
{
    struct turn *turn = data;
    if (finish_if_interrupted(turn))
        return;
    if (turn->hooks.outcome.blocked) {
        finish_by_hook(turn, "a UserPromptSubmit hook blocked the prompt");
        return;
    }
    take_additions(turn);
    if (turn->names_skill)
        get_ready(turn, load_skill);
    else
        add_prompt(turn, turn->prompt);
}

static void after_session_hooks(void *data)
{
    struct turn *turn = data;
    if (finish_if_interrupted(turn))
        return;
    turn->session_has_started = true;
    take_additions(turn);
    if (turn->hooks.outcome.halted) {
        finish_by_hook(turn, "a SessionStart hook ended the turn");
        return;
    }
    if (turn->hooks.outcome.blocked)
        context_notice(turn->context, "A SessionStart hook cannot block, but tried: %s",
                       buffer_text(&turn->hooks.outcome.reason));
    run_hooks(turn, HOOK_USER_PROMPT_SUBMIT, after_prompt_hooks);
}

static void begin(struct turn *turn, const char *prompt)
{
    replace_text(&turn->prompt, xstrdup(prompt));
    intent_release(&turn->intent);
    recorder_begin(&turn->recorder, prompt);
    free_pointer(&turn->sent_prompt);
    turn->context->skills->is_current = false;
    turn->requests = 0;
    turn->continuations = turn->unfinished_replies = 0;
    compaction_begin_turn(&turn->compaction);
    round_forget_failures(&turn->round);
    turn->interrupted = false;
    turn->host_questions.may_ask = turn->service_questions.may_ask = true;
}

static void run_first_hooks(void *data)
{
    struct turn *turn = data;
    if (finish_if_interrupted(turn))
        return;
    if (turn->session_has_started)
        run_hooks(turn, HOOK_USER_PROMPT_SUBMIT, after_prompt_hooks);
    else
        run_hooks(turn, HOOK_SESSION_START, after_session_hooks);
}

static void start_prompt(struct turn *turn, const char *prompt, bool names_skill,
                         bool attach_mentioned_files)
{
    begin(turn, prompt);
    turn->names_skill = names_skill;
    turn->attaches = attach_mentioned_files;
    context_emit(turn->context, (struct event){EVENT_PROMPT, .text = prompt});
    if (turn->context->config->settings.hooks.count)
        get_ready(turn, run_first_hooks);
    else
        run_first_hooks(turn);
}

void turn_start_prompt(struct turn *turn, const char *prompt, bool attach_mentioned_files)
{
    start_prompt(turn, prompt, false, attach_mentioned_files);
}

void turn_start_skill(struct turn *turn, const char *line, bool attach_mentioned_files)
{
    start_prompt(turn, line, true, attach_mentioned_files);
}

static void after_user_command(void *data)
{
    finish(data, NULL);
}

static void run_user_command(void *data)
{
    struct turn *turn = data;
    turn->phase = TURN_USER_COMMAND;
    if (!finish_if_interrupted(turn))
        call_start_for_user(&turn->user_command, turn->context, turn->script, after_user_command,
                            turn);
}

void turn_start_command(struct turn *turn, const char *script)
{
    begin(turn, NULL);
    replace_text(&turn->script, xstrdup(script));
    get_ready(turn, run_user_command);
}

void turn_start_call(struct turn *turn, const char *tool, const char *arguments)
{
    begin(turn, NULL);
    reply_release(&turn->client->reply);
    reply_add_call(&turn->client->reply, NULL, tool, arguments);
    get_ready(turn, run_calls);
}

void turn_start_compaction(struct turn *turn, const char *focus)
{
    begin(turn, NULL);
    turn->compaction.focus = xstrdup(focus);
    if (delegates(turn))
        finish(turn, "the engine keeps its own context; /clear starts a new session");
    else if (conversation_length(turn->conversation) < 2)
        finish(turn, "there is nothing to compact yet");
    else
        compact(turn);
}

void turn_interrupt(struct turn *turn)
{
    turn->interrupted = true;
    prefetch_cancel(&turn->prefetch);
    recorder_interrupt(&turn->recorder);
    switch (turn->phase) {
    case TURN_HOOKS:
        hook_batch_cancel(&turn->hooks);
        break;
    case TURN_SKILL:
        skill_run_cancel(&turn->skill);
        break;
    case TURN_CALLS:
        round_cancel(&turn->round);
        break;
    case TURN_WORKSPACE:
        turn->workspace->cancel(turn->workspace);
        break;
    case TURN_SERVERS:
        mcp_stop_waiting(turn->context->servers);
        finish_if_interrupted(turn);
        break;
    case TURN_DELEGATED:
        command_cancel(&turn->delegation.command);
        break;
    case TURN_USER_COMMAND:
        call_cancel(&turn->user_command);
        break;
    case TURN_COMPACTION:
        compaction_cancel(&turn->compaction);
        break;
    case TURN_GIT_STATUS:
        git_status_cancel(&turn->git_status);
        break;
    case TURN_PROBES:
        client_cancel(turn->client);
        finish_if_interrupted(turn);
        break;
    case TURN_MODEL:
        client_cancel(turn->client);
        keep_message(turn, false);
        finish_if_interrupted(turn);
        break;
    case TURN_CHECKPOINT:
    case TURN_IDLE:
        break;
    }
}

bool turn_is_busy(const struct turn *turn)
{
    return turn->phase != TURN_IDLE;
}

bool turn_can_be_steered(const struct turn *turn)
{
    return turn_is_busy(turn) && turn->prompt && !delegates(turn);
}

const char *turn_activity(const struct turn *turn)
{
    const struct reply *reply = &turn->client->reply;
    if (turn->interrupted)
        return "Stopping";
    if (turn->client->countdown)
        return turn->client->countdown;
    if (turn->recorder.is_working)
        return "Taking a checkpoint";
    switch (turn->phase) {
    case TURN_WORKSPACE:
        return turn->workspace->activity;
    case TURN_SERVERS:
        return "Starting MCP servers";
    case TURN_GIT_STATUS:
        return "Reading git's state";
    case TURN_PROBES:
        return "Connecting";
    case TURN_MODEL:
        return reply->content.length || reply->call_count ? "Writing" : "Thinking";
    case TURN_COMPACTION:
        return turn->compaction.is_summarising ? "Compacting" : "Running hooks";
    case TURN_HOOKS:
        return "Running hooks";
    default:
        return "Running";
    }
}

void turn_release(struct turn *turn)
{
    host_questions_close(&turn->host_questions);
    service_questions_close(&turn->service_questions);
    round_release(&turn->round);
    round_forget_failures(&turn->round);
    compaction_release(&turn->compaction);
    delegation_release(&turn->delegation);
    call_release(&turn->user_command);
    skill_run_release(&turn->skill);
    hook_batch_release(&turn->hooks);
    prefetch_release(&turn->prefetch);
    git_status_release(&turn->git_status);
    intent_release(&turn->intent);
    recorder_release(&turn->recorder);
    free_pointer(&turn->script);
    free_pointer(&turn->prompt);
    free_pointer(&turn->sent_prompt);
    free_pointer(&turn->open_prompt);
    steering_release(&turn->steering);
    free_pointer(&turn->failure);
}
