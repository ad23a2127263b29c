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
    /* The text is a whole plan that the model hands over, in Markdown. */
    EVENT_PLAN,
    /* The text says why the agent asks. The turn waits for `agent_answer`, or for `agent_pick` if
     * the call has a `choice`. */
    EVENT_QUESTION,
    /* The question was answered or withdrawn. Only then does another come. */
    EVENT_QUESTION_END,
    EVENT_NOTICE,
    /* The agent is idle again. The text says why, if it failed. */
    EVENT_DONE,
    /* The lines of the last turn that changed files are known. It may come at any time after. */
    EVENT_LINES_COUNTED,
};

/* A question that is answered by picking from a list. It owns its two lists, and borrows the rest.
 */
struct choice_list {
    const char *question;
    struct strings labels;
    /* There is one for each label, which may be empty. */
    struct strings descriptions;
    /* The index of the label that is selected at first. */
    size_t suggested;
    bool allows_several;
    /* The label of a last row, for words of the user's own, or NULL if there is none. */
    const char *own_label;
    /* A pick loosens permissions, so one stray key must not make it. */
    bool needs_enter;
};

/* The answer to a choice, with at least one label or some words. Everything is borrowed. */
struct pick {
    /* There is one for each label. */
    const bool *chosen;
    /* What the user typed, which may be empty. */
    const char *words;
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
    /* Those hosts are wanted by web_fetch, and not by a command. */
    bool is_for_fetch;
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
    /* What the call's question offers in place of yes and no, or NULL. */
    const struct choice_list *choice;
    /* The plan that the call has shown, or NULL. */
    const char *plan;
    /* What the call's question asks, such as "Edit app.py?". Only a choice has none. */
    const char *title;
};

/* What a turn changed in the project, with its commands. */
struct turn_changes {
    size_t files;
    /* These are the folders that /diff shows in place of files. */
    size_t folders;
    /* Both are 0 until the lines are counted. */
    size_t added;
    size_t removed;
    /* Something that changed, or may have, is not recorded. */
    bool is_partial;
    bool checkpoints_were_off;
};

struct event {
    enum event_kind kind;
    const char *text;
    size_t length;
    /* This is set in the events of a call, and in a question. */
    const struct call_summary *call;
    bool failed;
    /* This is set in EVENT_LINES_COUNTED, and in the EVENT_DONE of a turn. */
    const struct turn_changes *changes;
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
