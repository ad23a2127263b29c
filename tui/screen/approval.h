/* The question whether a call may run, with all of its command or diff. */
#ifndef TUI_SCREEN_APPROVAL_H
#define TUI_SCREEN_APPROVAL_H

#include "agent/events.h"
#include "base/strings.h"
#include "tui/screen/picker.h"
#include "tui/screen/rule_editor.h"

#define NOT_ARMED_HINT SGR_DIM "Keys go to your draft until you pause."

/* A zeroed approval is closed. It owns its text. */
struct approval {
    bool open;
    /* Until the dialog is armed, keys go to the draft, since they were meant for that. */
    bool armed;
    /* If this has a question, it stands in for all that follows. */
    struct picker picker;
    bool is_about_hosts;
    /* `where` is a warning, because no sandbox holds the call. */
    bool is_unconfined;
    /* The last key, if Enter must follow it, or NULL. That is "a", since a rule lasts, and "y"
     * or "c" while rows are unseen. The text is static. */
    const char *confirming;
    /* The task that asks, or NULL for the main agent. */
    char *task;
    char *title;
    char *subject;
    char *where;
    char *diff;
    char *reason;
    /* What "always" saves, as a sentence, or NULL when that is not offered. */
    char *always;
    bool offers_confined;
    /* The rules that the user may edit before they are saved, and whether that has happened. */
    struct strings rules;
    struct rule_editor editor;
    bool is_edited;
    /* The user is typing why the answer is no. The text outlasts an Esc. */
    bool is_explaining;
    struct form explanation;

    /* The body, laid out for `width`. */
    struct strings rows;
    int width;
    size_t first;
    size_t page;
    /* Which rows have been on the screen, and how many have not. */
    bool *seen;
    size_t unseen;
};

void approval_open(struct approval *approval, const struct event *question);
/* True while all keys, Esc too, belong to a line of the question: a rule or a reason. */
bool approval_is_typing(const struct approval *approval);
/* True when the key scrolled the body. */
bool approval_scroll(struct approval *approval, const struct press *press);
/* True when the key is an answer. It may also set `confirming`, or begin some typing. */
bool approval_answer(struct approval *approval, const struct press *press, enum answer *answer);
/* Adds at most `height` rows. */
void approval_render(struct approval *approval, int width, int height, struct frame *frame);
void approval_release(struct approval *approval);

#endif
