/* All that the agent tells a view. Text is borrowed for the call, and is not safe for a terminal.
 */
#ifndef AGENT_EVENTS_H
#define AGENT_EVENTS_H

#include <stdbool.h>
#include <stddef.h>

enum event_kind {
    /* What came before belongs to another conversation. */
    EVENT_RESET,
    /* What the user asked. */
    EVENT_PROMPT,
    /* A piece of the model's answer, or of its reasoning. */
    EVENT_TEXT,
    EVENT_REASONING,
    /* The model finished one message. If it `failed`, that is dropped and asked for again. */
    EVENT_MESSAGE_END,
    EVENT_CALL_START,
    /* A piece of a command's output, in any bytes. */
    EVENT_CALL_OUTPUT,
    /* One line about what a sub-agent is doing. Several calls may be under way. */
    EVENT_CALL_PROGRESS,
    /* The text says in a few words how it ended, or why it failed. */
    EVENT_CALL_END,
    /* The text says why it asks. The turn waits for `agent_answer`. */
    EVENT_QUESTION,
    /* It was answered or withdrawn. Only then does another come. */
    EVENT_QUESTION_END,
    EVENT_NOTICE,
    /* The agent is idle again. The text says why, if it failed. */
    EVENT_DONE,
};

/* Its address is the same in all events of one call. */
struct call_summary {
    /* The task that it belongs to, or NULL. */
    const char *task;
    const char *tool;
    /* The command, path or pattern. */
    const char *subject;
    /* For a command: the sandbox's mode in words. Else NULL. */
    const char *where;
    /* For an edit: unified hunks, once they are known. Else NULL. */
    const char *diff;
    /* In a question: the rule that "always" would save, or NULL when that is not offered. */
    const char *rule;
    /* Typed by the user after `!`. */
    bool by_user;
    /* From a saved conversation. */
    bool replayed;
};

struct event {
    enum event_kind kind;
    const char *text;
    size_t length;
    /* For the events of a call, and for a question. */
    const struct call_summary *call;
    bool failed;
};

/* It must not call into the agent; it can do so once it has returned to the loop. */
typedef void event_listener(void *data, const struct event *event);

enum answer {
    ANSWER_DENY,
    ANSWER_ONCE,
    ANSWER_ALWAYS,
};

#endif
