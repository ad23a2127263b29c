#include "agent/merge/offer.h"

#include "agent/checkpoints/recorder.h"

enum {
    MAX_ATTEMPTS = 4
};

static void keep(struct offer *offer, const char *why)
{
    replace_text(&offer->refusal, xstrdup(why));
    offer->done(offer->data, OFFER_KEPT);
}

/* This runs in the worker, whose settings are a copy, so the change of the mode goes no further. */
static const struct context *working_context(const struct offer *offer)
{
    if (offer->by_user)
        offer->context->config->settings.mode = MODE_AUTO;
    return offer->context;
}

static json_t *apply(void *data, struct error *error)
{
    const struct offer *offer = data;
    return integration_apply(working_context(offer), offer->worktree, NULL, error);
}

static void after_apply(void *data, json_t *applied, const char *failure)
{
    struct offer *offer = data;
    if (json_is_true(applied))
        recorder_note_merge(offer->context);
    if (failure)
        keep(offer, failure);
    else if (json_is_true(applied))
        offer->done(offer->data, OFFER_APPLIED);
    else if (offer->attempts < MAX_ATTEMPTS)
        offer_start(offer);
    else
        keep(offer, "the same files keep changing in the project");
}

static void on_answer(void *data, enum answer answer)
{
    struct offer *offer = data;
    if (answer == ANSWER_ALWAYS && offer->asking.rule)
        context_allow_always(offer->context, offer->asking.rule);
    if (answer == ANSWER_CONFINED && offer->asking.offers_confined)
        context_confine(offer->context);
    if (answer == ANSWER_DENY)
        keep(offer, "the user denied it");
    else
        worker_start(&offer->worker, offer->context->loop, apply, after_apply, offer);
}

static void ask(struct offer *offer, const struct proposal *proposal)
{
    if (!offer->context->can_ask) {
        AUTO_FREE char *why = xformat("%s, and there is nobody to ask%s", proposal->reason,
                                      proposal->rule ? " (--mode acceptEdits allows it)" : "");
        keep(offer, why);
        return;
    }
    offer->asking = (struct call_summary){offer->label, "merge", offer->subject,
                                          .diff = proposal->diff, .rule = proposal->rule};
    offer->asking.title = "Apply these changes to the project?";
    offer->asking.offers_confined = proposal->offers_confined;
    offer->question = (struct question){offer->context, &offer->asking, proposal->reason, on_answer,
                                        .data = offer};
    question_ask(&offer->question);
}

static void after_proposal(void *data, json_t *json, const char *failure)
{
    struct offer *offer = data;
    json_release(&offer->proposal);
    offer->proposal = json_incref(json);
    const struct proposal proposal = proposal_read(json);
    if (failure)
        keep(offer, failure);
    else if (proposal.kind == PROPOSAL_EMPTY)
        offer->done(offer->data, OFFER_EMPTY);
    else if (offer->refusal)
        offer->done(offer->data, OFFER_KEPT);
    else if (proposal.kind == PROPOSAL_ASK)
        ask(offer, &proposal);
    else if (proposal.kind == PROPOSAL_ALLOWED)
        on_answer(offer, ANSWER_ONCE);
    else
        keep(offer, proposal.reason);
}

static json_t *propose(void *data, struct error *error)
{
    const struct offer *offer = data;
    return integration_propose(working_context(offer), offer->worktree, false, error);
}

void offer_start(struct offer *offer)
{
    offer->attempts++;
    worker_start(&offer->worker, offer->context->loop, propose, after_proposal, offer);
}

void offer_refuse(struct offer *offer, const char *why)
{
    if (!offer->refusal)
        offer->refusal = xstrdup(why);
    if (question_withdraw(&offer->question))
        offer->done(offer->data, OFFER_KEPT);
}

void offer_release(struct offer *offer)
{
    question_withdraw(&offer->question);
    worker_release(&offer->worker);
    json_release(&offer->proposal);
    free_pointer(&offer->refusal);
}
