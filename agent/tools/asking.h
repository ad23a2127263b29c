/* Lets a tool wait for the user to pick from a list. */
#ifndef AGENT_TOOLS_ASKING_H
#define AGENT_TOOLS_ASKING_H

#include "agent/context/question.h"
#include "agent/tool_api/tool.h"

/* This gets a NULL `pick` when the user declines. It asks again, or finishes the use. */
typedef void asking_callback(struct tool_use *use, const struct pick *pick);

/* The `state` of a use that asks. */
struct asking {
    struct tool_use *use;
    asking_callback *then;
    /* How many choices the use has put. */
    size_t count;
    /* The latest choice, and its question's text. */
    struct choice_list choice;
    char *text;
    struct question question;
};

/* Only the main agent asks, and only where somebody can answer. */
bool asking_is_possible(const struct context *context);
/* Takes the lists of `choice`, and copies its question. Its `own_label` is static. */
void asking_start(struct tool_use *use, struct choice_list choice, asking_callback *then);
/* These three are members for the tool. */
bool asking_is_offered(const struct context *context);
void asking_cancel(void *state);
void asking_release(void *state);

#endif
