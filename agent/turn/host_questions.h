/* Asks the user when a command wants a host that is not listed. */
#ifndef AGENT_TURN_HOST_QUESTIONS_H
#define AGENT_TURN_HOST_QUESTIONS_H

#include "agent/context/question.h"

/* The owner sets the first two. */
struct host_questions {
    const struct context *context;
    /* Only while a turn or a command runs, since otherwise the user may be typing or away. */
    bool may_ask;
    struct host_question *first;
    /* Not asked about again until the agent has been idle: programs try several times. */
    struct strings denied;
};

/* For the sandbox's gateway. */
bool host_questions_ask(void *data, const char *place);
/* Withdraws them all, and refuses what waited. */
void host_questions_close(struct host_questions *questions);

#endif
