/* Asks the user when a command wants a host that is not listed. */
#ifndef AGENT_TURN_HOST_QUESTIONS_H
#define AGENT_TURN_HOST_QUESTIONS_H

#include "agent/context/question.h"

/* The owner sets the first two members. */
struct host_questions {
    const struct context *context;
    /* The user is asked only while a turn or a command runs, since otherwise they may be typing or
     * away. */
    bool may_ask;
    struct host_question *first;
    /* These hosts are not asked about again until the agent has been idle, since programs try
     * several times. */
    struct strings denied;
};

/* This is a `sandbox_host_question`, whose `data` is the `host_questions`. */
bool host_questions_ask(void *data, const char *place);
/* Withdraws all the questions, and refuses the connections that waited. */
void host_questions_close(struct host_questions *questions);

#endif
