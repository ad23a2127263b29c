/* Asks the user when a command wants hosts that are not listed: in one question for all that wait.
 */
#ifndef AGENT_TURN_HOST_QUESTIONS_H
#define AGENT_TURN_HOST_QUESTIONS_H

#include "agent/context/question.h"

struct host_questions {
    const struct context *context;
    /* The owner sets this while a turn or a command runs. Otherwise the user may be typing. */
    bool may_ask;
    /* Each HOST:PORT that waits for an answer, and those of them that the question names. */
    struct strings waiting;
    struct strings asked;
    /* These hosts are not asked about again until the agent has been idle, since programs try
     * several times. */
    struct strings denied;
    struct watch gathering;
    char *subject;
    struct call_summary summary;
    struct question question;
};

/* A question about the places that one call of web_fetch wants. A yes is for that call alone. */
struct fetch_question {
    /* The owner sets these three. */
    struct host_questions *questions;
    void (*answered)(void *data, bool allowed);
    void *data;
    struct strings places;
    char *subject;
    char *reason;
    struct call_summary summary;
    struct question question;
};

/* Copies `places` and `reason`. Returns false when nobody can be asked, or the user has said no. */
bool fetch_question_ask(struct fetch_question *question, const struct strings *places,
                        const char *reason);
/* Withdraws the question, and no callback follows. */
void fetch_question_release(struct fetch_question *question);

/* Has the context's sandbox ask through `questions`, which must not move. Borrows `context`. */
void host_questions_init(struct host_questions *questions, const struct context *context);
/* Withdraws the question, and refuses the connections that waited. */
void host_questions_close(struct host_questions *questions);

#endif
