/* Replies on Anthropic's Messages and OpenAI's Responses, for the scripted server of model.h. */
#ifndef TESTS_SUPPORT_WIRES_H
#define TESTS_SUPPORT_WIRES_H

#include "tests/support/model.h"

enum scripted_wire {
    MESSAGES,
    RESPONSES,
};

enum ending {
    ENDS_WHOLE,
    ENDS_OVERLOADED,
    ENDS_CUT_OFF,
    ENDS_AT_LIMIT,
    /* Only Messages has this. */
    ENDS_PAUSED,
};

/* Writes the user's config for that wire, with these further members. */
void wire_configure(enum scripted_wire wire, const char *members);
/*
 * Queues one reply: the thought "hm, é", sealed as "seal-N" for reply number N, then `text` and a
 * call of bash, each unless it is NULL. It counts 100 prompt tokens, 60 of them cached, and 20
 * more.
 */
void wire_replies(enum scripted_wire wire, const char *text, const char *command,
                  enum ending ending);

#endif
