#include "agent/turn/host_questions.h"

#include <stdlib.h>

/* A command must not be able to bury the user in questions. */
enum {
    MAX_OPEN = 8
};

struct host_question {
    struct host_question *next;
    struct host_questions *owner;
    char *place;
    char *rule;
    struct call_summary summary;
    struct question question;
};

static void discard(struct host_question *asked)
{
    struct host_question **link = &asked->owner->first;
    while (*link != asked)
        link = &(*link)->next;
    *link = asked->next;
    question_withdraw(&asked->question);
    free(asked->place);
    free(asked->rule);
    free(asked);
}

static void on_answer(void *data, enum answer answer)
{
    struct host_question *asked = data;
    const struct context *context = asked->owner->context;
    AUTO(error) error = {0};
    if (answer == ANSWER_DENY)
        strings_add(&asked->owner->denied, asked->place);
    if (answer == ANSWER_ALWAYS &&
        config_add_item(context->config, "sandbox_network_allow", asked->place, true, &error))
        context_notice(context, "Saved %s in sandbox_network_allow.", asked->place);
    else if (answer == ANSWER_ALWAYS)
        context_notice(context, "%s is %s", asked->place, error.message);
    sandbox_answer_host(context->sandbox, asked->place, answer != ANSWER_DENY);
    discard(asked);
}

bool host_questions_ask(void *data, const char *place)
{
    struct host_questions *questions = data;
    size_t open = 0;
    for (const struct host_question *other = questions->first; other; other = other->next)
        open++;
    if (!questions->may_ask || !questions->context->can_ask || open == MAX_OPEN ||
        strings_contain(&questions->denied, place))
        return false;
    struct host_question *asked = xcalloc(1, sizeof(*asked));
    *asked = (struct host_question){questions->first, questions, xstrdup(place),
                                    .rule = xformat("%s in sandbox_network_allow", place)};
    questions->first = asked;
    asked->summary = (struct call_summary){questions->context->label, "network", asked->place,
                                           .rule = asked->rule};
    asked->question = (struct question){
        questions->context, &asked->summary,
        "a command wants to reach this host, which is not listed; yes allows it for this launch",
        on_answer, .data = asked};
    question_ask(&asked->question);
    return true;
}

void host_questions_close(struct host_questions *questions)
{
    questions->may_ask = false;
    for (struct host_question *asked = questions->first, *next = NULL; asked; asked = next) {
        next = asked->next;
        discard(asked);
    }
    strings_release(&questions->denied);
    sandbox_answer_host(questions->context->sandbox, NULL, false);
}
