#include "agent/tools/grant_offer.h"

#include <stdlib.h>

#include "agent/context/question.h"
#include "sandbox/remedy.h"

struct grant_offer {
    struct tool_use *use;
    struct grant grant;
    /* The command that gives the grant, and why it is offered. */
    char *rule;
    char *reason;
    struct call_summary summary;
    struct question question;
};

static void on_answer(void *data, enum answer answer)
{
    const struct grant_offer *offer = data;
    const struct grant_form *form = grant_form(offer->grant.kind);
    struct tool_use *use = offer->use;
    const struct context *context = use->context;
    if (answer == ANSWER_DENY) {
        buffer_format(&use->result.text, "\n[The user did not allow %s: %s. Do without it.]",
                      form->title, offer->grant.subject);
    } else {
        context_grant(context, form->key, form->list ? offer->grant.subject : NULL, offer->rule,
                      answer == ANSWER_ALWAYS);
        sandbox_set_policy(context->sandbox, &context->config->settings.policy);
        buffer_format(&use->result.text,
                      "\n[The user has now allowed %s: %s. Try again what failed.]", form->title,
                      offer->grant.subject);
        if (use->summary->by_user)
            context_notice(context, "Granted. Run the command again.");
    }
    use->finished(use->data);
}

bool grant_offer_start(struct tool_use *use)
{
    const struct context *context = use->context;
    struct grant grant = {0};
    if (!context->can_ask || context->role != ROLE_MAIN || use->reading_sandbox ||
        tool_request(use).outside_reason || !sandbox_take_offer(context->sandbox, &grant))
        return false;
    const struct grant_form *form = grant_form(grant.kind);
    const char *command = remedy_command(form->key);
    struct grant_offer *offer = xcalloc(1, sizeof(*offer));
    *offer = (struct grant_offer){
        use, grant,
        .rule = form->list ? xformat("%s %s", command, grant.subject) : xstrdup(command),
        .reason = xformat(
            "the command says that it needs this. For this launch, yes lets every command %s",
            form->effect)};
    offer->summary = (struct call_summary){NULL,
                                           form->title,
                                           grant.subject,
                                           .rule = offer->rule,
                                           .is_grant = true,
                                           .title = form->question};
    offer->question =
        (struct question){context, &offer->summary, offer->reason, on_answer, .data = offer};
    use->state = offer;
    intend_nothing(&use->intent, context, NULL, NULL);
    question_ask(&offer->question);
    return true;
}

void grant_offer_cancel(void *state)
{
    struct grant_offer *offer = state;
    struct tool_use *use = offer->use;
    if (question_withdraw(&offer->question))
        watch_timer(&use->timer, use->context->loop, 0, use->finished, use->data);
}

void grant_offer_release(void *state)
{
    struct grant_offer *offer = state;
    question_withdraw(&offer->question);
    grant_release(&offer->grant);
    free(offer->rule);
    free(offer->reason);
    free(offer);
}
