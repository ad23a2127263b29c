#include "agent/tools/asking.h"

#include <stdlib.h>

bool asking_is_offered(const struct context *context)
{
    return context->role == ROLE_MAIN;
}

bool asking_is_possible(const struct context *context)
{
    return context->can_ask && asking_is_offered(context);
}

static void on_picked(void *data, const struct pick *pick)
{
    const struct asking *asking = data;
    asking->then(asking->use, pick);
}

static void on_declined(void *data, enum answer answer)
{
    (void)answer;
    on_picked(data, NULL);
}

void asking_start(struct tool_use *use, struct choice_list choice, asking_callback *then)
{
    if (!use->state)
        use->state = xcalloc(1, sizeof(struct asking));
    struct asking *asking = use->state;
    asking->use = use;
    asking->then = then;
    asking->count++;
    choice_list_release(&asking->choice);
    replace_text(&asking->text, xstrdup(choice.question));
    asking->choice = choice;
    asking->choice.question = asking->text;
    use->summary->choice = &asking->choice;
    asking->question = (struct question){use->context, use->summary,   asking->text,
                                         on_declined,  .data = asking, .picked = on_picked};
    /* What the user changes while the question waits is no part of the turn. */
    intend_nothing(&use->intent, use->context, NULL, NULL);
    question_ask(&asking->question);
}

void asking_cancel(void *state)
{
    struct asking *asking = state;
    struct tool_use *use = asking->use;
    if (!question_withdraw(&asking->question))
        return;
    buffer_add_text(&use->result.text, "Interrupted by the user, who did not answer.");
    replace_text(&use->result.summary, xstrdup("interrupted"));
    use->result.failed = true;
    watch_timer(&use->timer, use->context->loop, 0, use->finished, use->data);
}

void asking_release(void *state)
{
    struct asking *asking = state;
    question_withdraw(&asking->question);
    choice_list_release(&asking->choice);
    free(asking->text);
    free(asking);
}
