/* The lines that the user types during a turn, from the view's list to the model's answer. */
#ifndef AGENT_TURN_STEERING_H
#define AGENT_TURN_STEERING_H

#include "agent/history/conversation.h"

/* Zeroed, it never has a line. */
struct steering {
    /* The view's list of lines that wait, borrowed, or NULL. */
    struct strings *waiting;
    /* The line that the hooks are judging, or NULL. */
    char *line;
    /* This turn's lines as they were typed, and as they stand in the conversation. */
    struct strings typed;
    struct strings sent;
    /* How many of those the model has replied to. */
    size_t answered;
};

bool steering_waits(const struct steering *steering);
/* Moves the first waiting line to `line`. */
void steering_take(struct steering *steering);
/* Notes that `line` is in the conversation as the message `text`. */
void steering_note_sent(struct steering *steering, const char *text);
/* Returns `prompt` with the lines that a summary would replace. The caller frees the result. */
char *steering_open_prompt(const struct steering *steering, const struct conversation *conversation,
                           const char *prompt);
/* Takes the lines that got no reply out of the conversation, and gives them back to the view. */
void steering_give_back(struct steering *steering, struct conversation *conversation);
/* Forgets the turn's lines, and keeps `waiting`. */
void steering_release(struct steering *steering);

#endif
