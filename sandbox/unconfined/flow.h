/* How the commands of a shell text hang together, which the lexer's list of them leaves out. */
#ifndef SANDBOX_UNCONFINED_FLOW_H
#define SANDBOX_UNCONFINED_FLOW_H

#include "base/buffer.h"
#include "base/shell_lexer.h"
#include "base/strings.h"

/* The owner sets the first two members, which are borrowed. */
struct flow {
    const char *text;
    const struct shell_line *line;
    /* Where the present command starts in the text, and where the next one may. */
    size_t offset;
    size_t searched;
    /* The text from which its input comes: its pipeline so far, and what it is redirected from. */
    struct buffer input;
};

/*
 * Moves on to `command`, whose expanded words are given. Returns false if it runs nothing, as a
 * test, a pattern of a `case` or the head of a loop. A loop and `read` set their variables.
 */
bool flow_advance(struct flow *flow, const struct shell_command *command,
                  const struct strings *words, struct strings *environment);
/* Call this after each command, for the next one in its pipeline. */
void flow_pass_on(struct flow *flow, const struct strings *words);
void flow_release(struct flow *flow);

#endif
