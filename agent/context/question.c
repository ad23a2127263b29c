#include "agent/context/question.h"

#include "base/text.h"

enum {
    MAX_QUOTED = 200
};

static void conclude(struct question *question, enum answer answer)
{
    question_withdraw(question);
    question->answered(question->data, answer);
}

static void show_first(void *data)
{
    struct questions *questions = data;
    struct question *question = questions->first;
    if (question->is_settled && question->is_settled(question->data)) {
        conclude(question, ANSWER_ONCE);
        return;
    }
    questions->first_is_shown = true;
    context_emit(question->context,
                 (struct event){EVENT_QUESTION, question->reason, .call = question->call});
}

/* The next question is shown from the loop, so that questions which are withdrawn together never
 * appear. */
static void schedule_next(struct questions *questions, struct loop *loop)
{
    if (questions->first && !questions->first_is_shown)
        watch_timer(&questions->showing, loop, 0, show_first, questions);
    else
        watch_stop(&questions->showing);
}

void question_ask(struct question *question)
{
    struct questions *questions = question->context->questions;
    struct question **link = &questions->first;
    while (*link)
        link = &(*link)->next;
    *link = question;
    question->next = NULL;
    question->open = true;
    schedule_next(questions, question->context->loop);
}

bool question_withdraw(struct question *question)
{
    if (!question->open)
        return false;
    struct questions *questions = question->context->questions;
    bool was_shown = questions->first == question && questions->first_is_shown;
    struct question **link = &questions->first;
    while (*link != question)
        link = &(*link)->next;
    *link = question->next;
    question->open = false;
    if (was_shown) {
        questions->first_is_shown = false;
        context_emit(question->context, (struct event){EVENT_QUESTION_END, .call = question->call});
    }
    schedule_next(questions, question->context->loop);
    return true;
}

void questions_answer(struct questions *questions, enum answer answer)
{
    if (questions->first_is_shown)
        conclude(questions->first, answer);
}

static void keep_reason(const struct question *question, const char *reason)
{
    struct buffer *reasons = question->context->denial_reasons;
    AUTO_FREE char *subject = text_first_line(question->call->subject, MAX_QUOTED);
    AUTO_FREE char *start = text_first_line(reason, MAX_QUOTED);
    buffer_end_line(reasons);
    buffer_format(reasons, "[The user answered no to \"%s\" (%s), and gave this reason]\n%s",
                  question->call->title, subject, reason);
    context_notice(question->context, "Your reason: %s", start);
}

void questions_deny(struct questions *questions, const char *reason)
{
    if (!questions->first_is_shown)
        return;
    AUTO_FREE char *trimmed = text_trimmed(reason);
    if (*trimmed && questions->first->context->denial_reasons)
        keep_reason(questions->first, trimmed);
    conclude(questions->first, ANSWER_DENY);
}

char *questions_take_reasons(const struct context *context)
{
    struct buffer *reasons = context->denial_reasons;
    return reasons && reasons->length ? buffer_take(reasons) : NULL;
}

void questions_answer_with_rules(struct questions *questions, const struct strings *rules)
{
    if (!questions->first_is_shown || !questions->first->rules)
        return;
    strings_release(questions->first->rules);
    strings_extend(questions->first->rules, rules);
    conclude(questions->first, ANSWER_ALWAYS);
}

void questions_pick(struct questions *questions, const struct pick *pick)
{
    struct question *question = questions->first;
    if (!questions->first_is_shown || !question->picked)
        return;
    question_withdraw(question);
    question->picked(question->data, pick);
}

void choice_list_release(struct choice_list *choice)
{
    strings_release(&choice->labels);
    strings_release(&choice->descriptions);
}
