#include "agent/turn/service_questions.h"

#include <stdlib.h>

#include "base/text.h"
#include "sandbox/remedy.h"

struct open_service_question {
    struct open_service_question *next;
    struct service_questions *owner;
    unsigned id;
    /* These are copied from the `service_question`. */
    char *act;
    char *subject;
    char *reason;
    char *key;
    char *item;
    /* What "always" saves: the rule, or the command that gives the grant. */
    char *saved;
    struct call_summary summary;
    struct question question;
};

static void discard(struct service_questions *questions, struct open_service_question *asked)
{
    struct open_service_question **link = &questions->first;
    while (*link != asked)
        link = &(*link)->next;
    *link = asked->next;
    question_withdraw(&asked->question);
    free(asked->act);
    free(asked->subject);
    free(asked->reason);
    free(asked->key);
    free(asked->item);
    free(asked->saved);
    free(asked);
}

static void on_answer(void *data, enum answer answer)
{
    struct open_service_question *asked = data;
    const struct context *context = asked->owner->context;
    unsigned id = asked->id;
    if (asked->key && answer == ANSWER_DENY)
        strings_add(&asked->owner->denied, asked->saved);
    else if (asked->key)
        context_grant(context, asked->key, asked->item, asked->saved, answer == ANSWER_ALWAYS);
    else if (asked->saved && answer == ANSWER_ALWAYS)
        context_allow_always(context, asked->saved);
    discard(asked->owner, asked);
    sandbox_answer_service(context->sandbox, id,
                           answer == ANSWER_DENY ? SERVICE_DENIED : SERVICE_ALLOWED);
    if (answer != ANSWER_DENY)
        sandbox_set_policy(context->sandbox, &context->config->settings.policy);
}

/* The caller frees the result, which may be NULL. */
static char *describe_saving(const struct service_question *question)
{
    if (!question->key)
        return xstrdup(question->rule);
    const char *command = remedy_command(question->key);
    return question->item ? xformat("%s %s", command, question->item) : xstrdup(command);
}

static const char *title_for(const char *act)
{
    static const struct {
        const char *act;
        const char *title;
    } titles[] = {
        {"sign", "Sign with your key?"},
        {"git remote", "Let git reach this remote?"},
        {"git push", "Push to this remote?"},
    };
    for (size_t i = 0; i < COUNT_OF(titles); i++) {
        if (text_equal(act, titles[i].act))
            return titles[i].title;
    }
    return "Do this for the command?";
}

static bool ask(void *data, unsigned id, const struct service_question *question)
{
    struct service_questions *questions = data;
    const struct context *context = questions->context;
    AUTO_FREE char *saved = describe_saving(question);
    if (!questions->may_ask || !context->can_ask ||
        (saved && strings_contain(&questions->denied, saved)))
        return false;
    struct open_service_question *asked = xcalloc(1, sizeof(*asked));
    *asked = (struct open_service_question){questions->first,
                                            questions,
                                            id,
                                            xstrdup(question->act),
                                            xstrdup(question->subject),
                                            xstrdup(question->reason),
                                            xstrdup(question->key),
                                            xstrdup(question->item),
                                            .saved = take_text(&saved)};
    questions->first = asked;
    asked->summary = (struct call_summary){NULL, asked->act, asked->subject, .rule = asked->saved};
    asked->summary.title = title_for(asked->act);
    asked->summary.is_grant = asked->key != NULL;
    asked->question =
        (struct question){context, &asked->summary, asked->reason, on_answer, .data = asked};
    question_ask(&asked->question);
    return true;
}

static void withdraw(void *data, unsigned id)
{
    struct service_questions *questions = data;
    struct open_service_question *asked = questions->first;
    while (asked && asked->id != id)
        asked = asked->next;
    if (asked)
        discard(questions, asked);
}

void service_questions_init(struct service_questions *questions, const struct context *context)
{
    *questions = (struct service_questions){.context = context};
    if (context->role == ROLE_MAIN)
        sandbox_offer_services(context->sandbox, (struct service_asker){ask, withdraw, questions});
}

void service_questions_close(struct service_questions *questions)
{
    questions->may_ask = false;
    while (questions->first) {
        sandbox_answer_service(questions->context->sandbox, questions->first->id,
                               SERVICE_NOBODY_TO_ASK);
        discard(questions, questions->first);
    }
    strings_release(&questions->denied);
}
