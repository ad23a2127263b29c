#include "agent/tools/commit_offer.h"

#include <stdlib.h>

#include "agent/context/question.h"

#define KEY "sandbox_worktree_commit"

struct commit_offer {
    struct tool_use *use;
    struct call_summary summary;
    struct question question;
};

static void on_answer(void *data, enum answer answer)
{
    struct tool_use *use = data;
    const struct context *context = use->context;
    if (answer != ANSWER_DENY) {
        context_grant(context, KEY, NULL, KEY, answer == ANSWER_ALWAYS);
        sandbox_set_policy(context->sandbox, &context->config->settings.policy);
    }
    buffer_format(&use->result.text, "\n[The user %s]",
                  answer == ANSWER_DENY ? "did not allow commits. Leave committing to them."
                                        : "has now allowed commits. Run again what failed.");
    use->finished(use->data);
}

void commit_offer_start(struct tool_use *use)
{
    static const char reason[] =
        "git wants to write in this project's repository, which lies outside it; yes lets commands "
        "commit and change any branch for this launch, while its config, hooks and other worktrees "
        "stay protected";
    struct commit_offer *offer = xcalloc(1, sizeof(*offer));
    offer->use = use;
    offer->summary = (struct call_summary){NULL, "git commits", use->context->host->repository,
                                           use->summary->where, .rule = KEY};
    offer->question =
        (struct question){use->context, &offer->summary, reason, on_answer, .data = use};
    use->state = offer;
    intend_nothing(&use->intent, use->context, NULL, NULL);
    question_ask(&offer->question);
}

void commit_offer_cancel(void *state)
{
    struct commit_offer *offer = state;
    struct tool_use *use = offer->use;
    if (question_withdraw(&offer->question))
        watch_timer(&use->timer, use->context->loop, 0, use->finished, use->data);
}

void commit_offer_release(void *state)
{
    struct commit_offer *offer = state;
    question_withdraw(&offer->question);
    free(offer);
}
