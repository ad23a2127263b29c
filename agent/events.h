/* All that the agent tells a view. Text is borrowed for the call, and is not safe for a
 * terminal. */
#ifndef AGENT_EVENTS_H
#define AGENT_EVENTS_H

#include <stdbool.h>
#include <stddef.h>

#include "base/strings.h"

enum event_kind {
    /* What came before belongs to another conversation. */
    EVENT_RESET,
    /* The text is what the user asked. */
    EVENT_PROMPT,
    /* The text is a piece of the model's answer, or of its reasoning. */
    EVENT_TEXT,
    EVENT_REASONING,
    /* The model finished one message. If it `failed`, that is dropped and asked for again. */
    EVENT_MESSAGE_END,
    EVENT_CALL_START,
    /* The text is a piece of a command's output, in any bytes. */
    EVENT_CALL_OUTPUT,
    /* The text is one line about what a sub-agent is doing. Several calls may be under way. */
    EVENT_CALL_PROGRESS,
    /* The text says in a few words how it ended, or why it failed. */
    EVENT_CALL_END,
    /* The text says why the agent asks. The turn waits for `agent_answer`. */
    EVENT_QUESTION,
    /* The question was answered or withdrawn. Only then does another come. */
    EVENT_QUESTION_END,
    EVENT_NOTICE,
    /* The agent is idle again. The text says why, if it failed. */
    EVENT_DONE,
};

/* What a view shows of a tool call. Its address is the same in all events of one call. */
struct call_summary {
    /* The task that the call belongs to, or NULL. */
    const char *task;
    const char *tool;
    /* The command, path or pattern. */
    const char *subject;
    /* What confines a command, in words. It is NULL for a call that runs nothing. */
    const char *where;
    /* The unified hunks of an edit, once they are known, or NULL. */
    const char *diff;
    /* The rule that answering "always" would save, or NULL when that is not offered. */
    const char *rule;
    /* The subject lists hosts, which can also be allowed for the launch or for the project. */
    bool is_about_hosts;
    /* The subject is a grant, and nothing runs upon the answer. */
    bool is_grant;
    /* The user typed the command after `!`. */
    bool by_user;
    /* The call comes from a saved conversation. */
    bool replayed;
    /* The allow rules that `rule` lists, where the user may edit them, or NULL. */
    const struct strings *rules;
    /* The question may be answered with ANSWER_CONFINED. */
    bool offers_confined;
};

struct event {
    enum event_kind kind;
    const char *text;
    size_t length;
    /* This is set in the events of a call, and in a question. */
    const struct call_summary *call;
    bool failed;
};

/* A listener must not call into the agent until it has returned to the loop. */
typedef void event_listener(void *data, const struct event *event);

enum answer {
    ANSWER_DENY,
    ANSWER_ONCE,
    /* Only a question about hosts offers this one. */
    ANSWER_LAUNCH,
    ANSWER_ALWAYS,
    /* This allows the call, and changes to confined mode for the launch. */
    ANSWER_CONFINED,
};

#endif
