/* Questions to the user, put one at a time in the order in which they arose. */
#ifndef AGENT_CONTEXT_QUESTION_H
#define AGENT_CONTEXT_QUESTION_H

#include "agent/context/context.h"

/* The owner sets all but the last two members, and keeps what they point to until the question is
 * answered or withdrawn. */
struct question {
    const struct context *context;
    const struct call_summary *call;
    const char *reason;
    void (*answered)(void *data, enum answer answer);
    /* This is optional. It returns true when a rule that was saved during the wait has settled the
     * question. */
    bool (*is_settled)(void *data);
    void *data;
    /* This is optional. It is the list that `call` shows as `rules`, which an edit replaces. */
    struct strings *rules;
    /* A question whose call has a `choice` needs this. It is `answered` only if it is declined. */
    void (*picked)(void *data, const struct pick *pick);
    struct question *next;
    bool open;
};

/* The queue of open questions. A zeroed one is empty. */
struct questions {
    struct question *first;
    bool first_is_shown;
    struct watch showing;
};

void question_ask(struct question *question);
/* Takes the question out of the queue, and no callback follows. Returns false unless it was
 * open. */
bool question_withdraw(struct question *question);
/* Answers the question that is shown, if there is one. */
void questions_answer(struct questions *questions, enum answer answer);
/* Denies it, and keeps a copy of the user's `reason` for the model of the agent that asked. A blank
 * reason is none. */
void questions_deny(struct questions *questions, const char *reason);
/* Returns the reasons that this agent's model has yet to hear, or NULL. The caller frees them, and
 * passes them on: with the next result of a call, or else ahead of the next request. */
char *questions_take_reasons(const struct context *context);
/* Answers "always", with a copy of `rules` in the place of those that were offered. */
void questions_answer_with_rules(struct questions *questions, const struct strings *rules);
/* Answers the question that is shown, if that is a choice. */
void questions_pick(struct questions *questions, const struct pick *pick);

void choice_list_release(struct choice_list *choice);

#endif
