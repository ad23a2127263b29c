/* Asks the user before dgc acts for a command with their credentials, and makes the grants. */
#ifndef AGENT_TURN_SERVICE_QUESTIONS_H
#define AGENT_TURN_SERVICE_QUESTIONS_H

#include "agent/context/question.h"

struct service_questions {
    const struct context *context;
    /* The owner sets this while a turn or a command runs. Otherwise the user may be typing. */
    bool may_ask;
    struct open_service_question *first;
    /* The grants that were refused are not offered again until the agent has been idle. */
    struct strings denied;
};

/* Offers the services to the commands of the main agent, and to no other's. Borrows `context`. */
void service_questions_init(struct service_questions *questions, const struct context *context);
/* Withdraws all the questions, and refuses the calls that waited. */
void service_questions_close(struct service_questions *questions);

#endif
