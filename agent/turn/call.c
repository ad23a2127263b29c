#include "agent/turn/call.h"

#include <stdlib.h>
#include <string.h>

#include "agent/jobs/background.h"
#include "agent/permissions/danger.h"
#include "agent/tool_api/reading.h"
#include "agent/turn/call_title.h"
#include "agent/turn/toolbox.h"
#include "agent/workspace/workspaces.h"
#include "base/file.h"
#include "base/text.h"
#include "sandbox/traits.h"

#define MAX_PATH (4 * KIB)
#define MAX_FAILURE (128 * KIB)

static void emit(const struct call *call, enum event_kind kind, const char *text)
{
    const struct tool_use *use = &call->runner.use;
    context_emit(use->context,
                 (struct event){kind, text, 0, &call->summary, .failed = use->result.failed});
}

/* An error quotes what was wrong, which can be of any size. */
static void shorten_failure(struct tool_result *result)
{
    AUTO(excerpt) excerpt = {.limit = MAX_TOOL_OUTPUT};
    excerpt_add(&excerpt, result->text.data, result->text.length);
    buffer_release(&result->text);
    excerpt_write(&excerpt, &result->text);
    if (result->summary)
        replace_text(&result->summary, text_first_line(result->summary, KIB));
}

static void end(struct call *call)
{
    struct tool_result *result = &call->runner.use.result;
    if (result->failed && result->text.length > MAX_FAILURE)
        shorten_failure(result);
    if (call->runner.use.tool)
        tool_name_unknown_arguments(call->runner.use.tool, call->runner.use.arguments,
                                    &result->text);
    if (call->additions.length)
        buffer_format(&result->text, "\n[From a hook]\n%s", call->additions.data);
    AUTO_FREE char *reasons = questions_take_reasons(call->runner.use.context);
    if (reasons)
        buffer_format(&result->text, "\n%s", reasons);
    call->summary.diff = result->diff.length ? result->diff.data : NULL;
    intent_release(&call->runner.use.intent);
    emit(call, EVENT_CALL_END, result->summary);
    watch_timer(&call->ending, call->runner.use.context->loop, 0, call->done, call->data);
}

PRINTF_LIKE(2) static void refuse(struct call *call, const char *format, ...)
{
    struct tool_result *result = &call->runner.use.result;
    va_list arguments;
    va_start(arguments, format);
    char *why = xvformat(format, arguments);
    va_end(arguments);
    tool_result_release(result);
    *result = (struct tool_result){.summary = why, .failed = true};
    buffer_add_text(&result->text, why);
    end(call);
}

static bool refuse_if_cancelled(struct call *call)
{
    if (call->cancelled)
        refuse(call, "Interrupted by the user before it ran.");
    return call->cancelled;
}

static void take_additions(struct call *call, const struct buffer *text)
{
    if (text->length) {
        buffer_end_line(&call->additions);
        buffer_add_text(&call->additions, text->data);
    }
}

static void run_hooks(struct call *call, enum hook_event event, watch_callback *then)
{
    const struct hook_occasion occasion = {
        .event = event, .use = &call->runner.use, .call_id = call->id};
    hook_batch_start(&call->hooks, call->runner.use.context, &occasion, then, call);
}

static void after_post_hooks(void *data)
{
    struct call *call = data;
    const struct hook_outcome *outcome = &call->hooks.outcome;
    take_additions(call, &outcome->context);
    take_additions(call, &outcome->reason);
    if (outcome->blocked)
        context_notice(call->runner.use.context, "A PostToolUse hook objects: %s",
                       buffer_text(&outcome->reason));
    call->halted = outcome->halted;
    end(call);
}

static void after_run(void *data)
{
    struct call *call = data;
    intent_release(&call->runner.use.intent);
    if (call->cancelled || call->summary.by_user)
        end(call);
    else
        run_hooks(call, HOOK_POST_TOOL_USE, after_post_hooks);
}

static void run(struct call *call, bool preview, watch_callback *then)
{
    call->runner.use.preview = preview;
    call->runner.use.finished = then;
    tool_runner_start(&call->runner);
}

static void run_declared(void *data);

/* Declares what the tool may change. Returns true if the call has to wait for that. */
static bool declare_intent(struct call *call)
{
    struct tool_use *use = &call->runner.use;
    enum action action = use->tool->action;
    bool is_in_guest = workspace_of(use->context)->is_remote && !use->tool->server &&
                       !tool_request(use).outside_reason;
    /* A sub-agent and a guest work on a copy, and the merge of that records itself. */
    if (is_in_guest || use->reading_sandbox || (use->tool->parallel && action == ACTION_MANAGE))
        return intend_nothing(&use->intent, use->context, run_declared, call);
    if (action == ACTION_EDIT)
        return intend_file(&use->intent, use->context, use->place.path, run_declared, call);
    bool attends_jobs = action == ACTION_MANAGE && background_count_alive(use->context->background);
    return (action == ACTION_RUN || attends_jobs) &&
           intend_project(&use->intent, use->context, run_declared, call);
}

static void run_recorded(struct call *call)
{
    if (!declare_intent(call))
        run(call, false, after_run);
}

static void describe_subject(struct call *call);
static void on_answer(void *data, enum answer answer);

static bool is_settled(void *data)
{
    const struct call *call = data;
    const struct context *context = call->runner.use.context;
    const struct permission_request request = tool_request(&call->runner.use);
    AUTO(decision) decision = {0};
    permissions_decide(&context->config->settings, context->host, &request, &decision);
    return call->decision.routine && decision.verdict == VERDICT_ALLOW;
}

static void ask(void *data)
{
    struct call *call = data;
    if (call->cancelled)
        call->summary.diff = NULL;
    if (refuse_if_cancelled(call))
        return;
    const struct context *context = call->runner.use.context;
    struct strings *rules = &call->decision.rules;
    /* The user may have changed the sandbox while a checkpoint was taken. */
    describe_subject(call);
    replace_text(&call->offered_rules, rules->count ? strings_join(rules, ", ") : NULL);
    replace_text(&call->title, call_title(&call->runner.use));
    call->summary.title = call->title;
    call->summary.rule = call->offered_rules;
    call->summary.rules = rules->count ? rules : NULL;
    /* A review has settings of its own, which end with it. */
    call->summary.offers_confined = call->decision.offers_confined &&
                                    context->role != ROLE_REVIEW &&
                                    !permissions_obstacle_to_confined(context->sandbox);
    call->question = (struct question){context,    &call->summary, call->decision.reason, on_answer,
                                       is_settled, .data = call,   .rules = rules};
    question_ask(&call->question);
}

/* What the user changes while the question waits is no part of the turn. */
static void put_question(struct call *call)
{
    if (!intend_nothing(&call->runner.use.intent, call->runner.use.context, ask, call))
        ask(call);
}

static void after_preview(void *data)
{
    struct call *call = data;
    struct tool_use *use = &call->runner.use;
    if (refuse_if_cancelled(call))
        return;
    /* Why an edit fails says something of the file, which the model may not be allowed to know. */
    if (use->result.failed && call->decision.routine && use->place.zone != ZONE_OUTSIDE) {
        end(call);
        return;
    }
    call->summary.diff =
        use->result.failed ? use->result.text.data : buffer_text(&use->result.diff);
    put_question(call);
}

static void refuse_unasked(struct call *call)
{
    const struct decision *decision = &call->decision;
    const struct tool_use *use = &call->runner.use;
    const struct place *place = &use->place;
    bool by_sandbox =
        !decision->routine &&
        (place->zone == ZONE_OUTSIDE || place->zone == ZONE_PROTECTED || place->danger) &&
        !place->is_obeyed && sandbox_policy(use->context->sandbox)->mode != SANDBOX_OFF;
    AUTO(buffer) remedy = {0};
    if (decision->offers_confined && use->tool->action == ACTION_RUN)
        buffer_add_text(&remedy, "pass --mode confined or --mode auto, or ");
    else if (decision->routine)
        buffer_format(&remedy, "pass --mode %s, or ",
                      use->tool->action == ACTION_EDIT ? "acceptEdits" : "auto");
    if (by_sandbox)
        buffer_add_text(&remedy, "pass --sandbox off --mode auto, or ");
    AUTO_FREE char *rules = strings_join(&decision->rules, " and ");
    if (*rules)
        buffer_format(&remedy, "add the allow rule%s %s", decision->rules.count > 1 ? "s" : "",
                      rules);
    else
        buffer_add_text(&remedy, "answer in dgc on a terminal");
    refuse(call, "Denied: %s, and there is nobody to ask. To allow it, %s.", decision->reason,
           remedy.data);
}

static void obey_decision(struct call *call)
{
    const struct tool_use *use = &call->runner.use;
    if (call->decision.verdict == VERDICT_ALLOW)
        run_recorded(call);
    else if (call->decision.verdict == VERDICT_DENY)
        refuse(call, "Denied: %s.", call->decision.reason);
    else if (use->is_from_skill)
        refuse(call, "Denied: %s, and a skill's command never asks.%s", call->decision.reason,
               call->decision.routine ? " List it in allowed-tools, or add an allow rule." : "");
    else if (!use->context->can_ask)
        refuse_unasked(call);
    else if (use->tool->action == ACTION_EDIT)
        run(call, true, after_preview);
    else
        put_question(call);
}

/* Says in a few words what confines a command. The caller frees the result. */
static char *describe_confinement(const struct sandbox *sandbox)
{
    const struct policy *policy = sandbox_policy(sandbox);
    if (policy->mode == SANDBOX_OFF)
        return xstrdup("NOT SANDBOXED");
    if (sandbox_health(sandbox) == SANDBOX_UNAVAILABLE)
        return xstrdup("sandbox unavailable");
    if (traits_of(policy).is_advisory)
        return xformat("%s: not a security boundary", traits_of(policy).backend);
    if (policy->mode == SANDBOX_READ_ONLY)
        return xformat("sandboxed, read-only%s", policy->network ? ", network on" : "");
    if (policy->network)
        return xstrdup("sandboxed, network on");
    return xstrdup(policy->network_allow.count ? "sandboxed, listed hosts" : "sandboxed");
}

static void describe_subject(struct call *call)
{
    const struct tool_use *use = &call->runner.use;
    const char *first = use->tool->parameters[0].name;
    if (use->tool->server) {
        replace_text(&call->shown_arguments, json_dumps(use->arguments, 0));
        call->summary.subject = call->shown_arguments ? call->shown_arguments : "";
        call->summary.where = use->tool->server->confined ? "sandboxed" : "NOT SANDBOXED";
        return;
    }
    const char *subject = json_get_text(use->arguments, first);
    if (use->place.path && text_equal(first, "path"))
        subject = tool_shown_path(use, use->place.path);
    if (use->tool->describe) {
        replace_text(&call->shown_arguments, use->tool->describe(use));
        subject = call->shown_arguments;
    }
    call->summary.subject = subject && !use->tool->shows_argument ? subject : "";
    if (use->tool->action == ACTION_RUN || use->tool->runs_commands)
        replace_text(&call->confinement, describe_confinement(tool_sandbox(use)));
    call->summary.where = call->confinement;
    if (tool_request(use).outside_reason)
        call->summary.where = "OUTSIDE THE SANDBOX";
}

static void apply_objection(struct call *call)
{
    const struct tool_use *use = &call->runner.use;
    const struct permission_request request = tool_request(use);
    if (!request.command || request.outside_reason || call->decision.verdict == VERDICT_DENY)
        return;
    AUTO_FREE char *reason = NULL;
    enum objection objection = command_judge(use->context, call->summary.subject, &reason);
    if (objection == OBJECTION_NONE)
        return;
    decision_release(&call->decision);
    call->decision.verdict = objection == OBJECTION_ASK ? VERDICT_ASK : VERDICT_DENY;
    const char *remedy =
        call->summary.by_user
            ? ". To allow a place outside the project: /sandbox allow write PATH"
            : ". If it must, call bash again with outside_reason, and the user is asked";
    call->decision.reason = xformat("the %s (not a security boundary) finds that %s%s",
                                    traits_of(sandbox_policy(use->context->sandbox)).backend,
                                    reason, objection == OBJECTION_ASK ? "" : remedy);
}

static bool assess_edit(struct tool_use *use, struct error *error)
{
    const struct plan *plan = sandbox_plan(use->context->sandbox, error);
    AUTO(obeyed_files) obeyed = {0};
    if (!plan)
        return false;
    obeyed_files_search(&obeyed, plan);
    danger_assess(&use->place, plan, &obeyed);
    return true;
}

/* Checks the arguments, resolves the path and decides. */
static bool examine(struct call *call, struct error *error)
{
    struct tool_use *use = &call->runner.use;
    const struct config *config = use->context->config;
    struct workspace *workspace = workspace_of(use->context);
    place_release(&use->place);
    decision_release(&call->decision);
    const char *refusal = use->tool->refusal ? use->tool->refusal(use->context) : NULL;
    bool valid = refusal ? error_set(error, "%s", refusal)
                         : tool_check_arguments(use->tool, use->arguments, error);
    const char *path = json_get_text(use->arguments, "path");
    bool has_place = use->tool->action == ACTION_READ || use->tool->action == ACTION_EDIT;
    if (valid && has_place && path && strlen(path) > MAX_PATH)
        valid = error_set(error, "the path is over the limit of 4,096 bytes");
    if (valid && has_place)
        valid = workspace->resolve(workspace, path ? path : ".", &use->place, error);
    if (valid && use->tool->action == ACTION_EDIT)
        valid = assess_edit(use, error);
    if (valid)
        reading_examine(use);
    describe_subject(call);
    const struct permission_request request = tool_request(use);
    if (valid) {
        permissions_decide(&config->settings, use->context->host, &request, &call->decision);
        apply_objection(call);
    }
    return valid;
}

/* The user may have taken minutes, in which the file or the sandbox changed. */
static void run_approved(struct call *call)
{
    struct tool_use *use = &call->runner.use;
    AUTO_FREE char *approved_path = xstrdup(use->place.path);
    AUTO_FREE char *approved_danger = xstrdup(use->place.danger);
    AUTO(error) error = {0};
    if (!text_is_empty(use->result.basis))
        use->approved_basis = take_text(&use->result.basis);
    if (!examine(call, &error))
        refuse(call, "Error: %s", error.message);
    else if (!text_equal(approved_path, use->place.path) || (use->place.danger && !approved_danger))
        refuse(call, "Error: the path changed while the user was being asked.");
    else if (call->decision.verdict == VERDICT_DENY)
        obey_decision(call);
    else
        run_recorded(call);
}

static void on_answer(void *data, enum answer answer)
{
    struct call *call = data;
    const struct context *context = call->runner.use.context;
    call->summary.diff = NULL;
    for (size_t i = 0; answer == ANSWER_ALWAYS && i < call->decision.rules.count; i++)
        context_allow_always(context, call->decision.rules.items[i]);
    if (answer == ANSWER_CONFINED && call->summary.offers_confined)
        context_confine(context);
    call->was_approved = answer != ANSWER_DENY;
    if (answer == ANSWER_DENY)
        refuse(call, "Denied by the user.");
    else if (call->summary.by_user)
        run(call, false, after_run);
    else
        run_approved(call);
}

static void apply_hook_decision(struct decision *decision, const struct hook_outcome *outcome)
{
    if (outcome->asks && decision->verdict != VERDICT_DENY) {
        decision_release(decision);
        decision->verdict = VERDICT_ASK;
        decision->reason = xformat("a hook asks: %s", outcome->reason.length ? outcome->reason.data
                                                                             : "it gave no reason");
    } else if (outcome->allows && decision->routine) {
        decision->verdict = VERDICT_ALLOW;
    }
}

/* A checkpoint takes time, in which the user can change the mode or the sandbox that allowed a
 * command. */
static void run_declared(void *data)
{
    struct call *call = data;
    AUTO(error) error = {0};
    if (refuse_if_cancelled(call))
        return;
    if (call->runner.use.tool->action != ACTION_RUN || call->summary.by_user ||
        call->decision.verdict != VERDICT_ALLOW || call->hooks.outcome.asks) {
        run(call, false, after_run);
        return;
    }
    if (!examine(call, &error)) {
        refuse(call, "Error: %s", error.message);
        return;
    }
    apply_hook_decision(&call->decision, &call->hooks.outcome);
    if (call->decision.verdict == VERDICT_ALLOW)
        run(call, false, after_run);
    else
        obey_decision(call);
}

static void after_pre_hooks(void *data)
{
    struct call *call = data;
    struct tool_use *use = &call->runner.use;
    const struct hook_outcome *outcome = &call->hooks.outcome;
    AUTO(error) error = {0};
    if (refuse_if_cancelled(call))
        return;
    call->halted = outcome->halted;
    if (outcome->blocked) {
        refuse(call, "Blocked by a PreToolUse hook: %s", buffer_text(&outcome->reason));
        return;
    }
    take_additions(call, &outcome->context);
    json_object_update(use->arguments, outcome->arguments);
    /* Hooks take time, and can change the arguments and the files. */
    if (call->hooks.count && !examine(call, &error)) {
        refuse(call, "Error: after the hooks ran, %s", error.message);
        return;
    }
    if (outcome->arguments)
        context_notice(use->context, "A hook changed the call, which is now: %s",
                       call->summary.subject);
    apply_hook_decision(&call->decision, outcome);
    obey_decision(call);
}

/* The model is told that a tool is denied rather than unknown, where a rule says so. */
static void refuse_unknown(struct call *call)
{
    const struct config *config = call->runner.use.context->config;
    const struct permission_request request = {.tool = call->name, .action = ACTION_MANAGE};
    permissions_decide(&config->settings, call->runner.use.context->host, &request,
                       &call->decision);
    if (call->decision.verdict == VERDICT_DENY)
        refuse(call, "Denied: %s.", call->decision.reason);
    else
        refuse(call, "Error: there is no tool called \"%s\".", call->name);
}

static void begin(struct call *call, const struct context *context, const char *name,
                  watch_callback *done, void *data)
{
    call_release(call);
    *call = (struct call){.done = done, .data = data, .name = xstrdup(name)};
    call->summary = (struct call_summary){context->label, .tool = call->name, .subject = ""};
    call->runner.use = (struct tool_use){.context = context,
                                         .tool = toolbox_find(context, name),
                                         .data = call,
                                         .summary = &call->summary};
}

/* `error` says why the call has no arguments, if it has none. */
static void judge(struct call *call, struct error *error)
{
    const struct tool_use *use = &call->runner.use;
    AUTO(error) change = {0};
    if (config_withdraw_grants(use->context->config, &change))
        context_notice(use->context, "The project's allow rules and mode no longer apply: %s.",
                       change.message);
    bool valid = use->tool && use->arguments && examine(call, error);
    emit(call, EVENT_CALL_START, NULL);
    if (!use->tool)
        refuse_unknown(call);
    else if (!valid)
        refuse(call, "Error: %s", error->message);
    else if (call->decision.verdict == VERDICT_DENY)
        obey_decision(call);
    else
        run_hooks(call, HOOK_PRE_TOOL_USE, after_pre_hooks);
}

void call_start(struct call *call, const struct context *context,
                const struct reply_call *requested, watch_callback *done, void *data)
{
    struct tool_use *use = &call->runner.use;
    AUTO(error) error = {0};
    begin(call, context, requested->name, done, data);
    call->id = xstrdup(requested->id);
    use->arguments = reply_call_arguments(requested, &error);
    judge(call, &error);
}

void call_start_for_skill(struct call *call, const struct context *context, const char *script,
                          watch_callback *done, void *data)
{
    AUTO(error) error = {0};
    begin(call, context, BASH_TOOL, done, data);
    call->id = xstrdup("skill");
    call->runner.use.is_from_skill = true;
    call->runner.use.arguments = json_pack("{so}", "command", json_text(script));
    judge(call, &error);
}

void call_start_for_user(struct call *call, const struct context *context, const char *script,
                         watch_callback *done, void *data)
{
    begin(call, context, BASH_TOOL, done, data);
    call->summary.by_user = true;
    /* The string is unchecked, since a file name in what the user typed need not be UTF-8. */
    call->runner.use.arguments = json_pack("{so}", "command", json_string_nocheck(script));
    describe_subject(call);
    apply_objection(call);
    emit(call, EVENT_CALL_START, NULL);
    obey_decision(call);
}

void call_cancel(struct call *call)
{
    call->cancelled = true;
    hook_batch_cancel(&call->hooks);
    tool_runner_cancel(&call->runner);
    if (question_withdraw(&call->question)) {
        call->summary.diff = NULL;
        refuse_if_cancelled(call);
    }
}

void call_release(struct call *call)
{
    question_withdraw(&call->question);
    tool_runner_release(&call->runner);
    hook_batch_release(&call->hooks);
    decision_release(&call->decision);
    buffer_release(&call->additions);
    watch_stop(&call->ending);
    free_pointer(&call->id);
    free_pointer(&call->shown_arguments);
    free_pointer(&call->confinement);
    free_pointer(&call->offered_rules);
    free_pointer(&call->title);
    free_pointer(&call->name);
}
