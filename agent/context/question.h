/* Questions to the user, put one at a time in the order in which they arose. */
#ifndef AGENT_CONTEXT_QUESTION_H
#define AGENT_CONTEXT_QUESTION_H

#include "agent/context/context.h"

/* The owner sets all but the last two, and keeps what they point to until it is over. */
struct question {
    const struct context *context;
    const struct call_summary *call;
    const char *reason;
    void (*answered)(void *data, enum answer answer);
    /* Optional; true when a rule that was saved while it waited has settled it. */
    bool (*is_settled)(void *data);
    void *data;
    struct question *next;
    bool open;
};

/* Zeroed, there are none. */
struct questions {
    struct question *first;
    bool first_is_shown;
    struct watch showing;
};

void question_ask(struct question *question);
/* No callback follows. False unless it was open. */
bool question_withdraw(struct question *question);
/* Does nothing unless one is shown. */
void questions_answer(struct questions *questions, enum answer answer);

#endif
