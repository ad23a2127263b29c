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

/* Has the context's sandbox ask through `questions`, which must not move. Borrows `context`. */
void host_questions_init(struct host_questions *questions, const struct context *context);
/* Withdraws the question, and refuses the connections that waited. */
void host_questions_close(struct host_questions *questions);

#endif
