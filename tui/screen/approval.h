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
    bool is_grant;
    /* The last key, if Enter must follow it, or NULL. That is "a", since a rule lasts, and "y"
     * or "c" while rows are unseen. The text is static. */
    const char *confirming;
    /* The task that asks, or NULL for the main agent. */
    char *task;
    char *tool;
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
/* True when the key scrolled the body. */
bool approval_scroll(struct approval *approval, const struct press *press);
/* True when the key is an answer. It may also set `confirming`, or open `editor`. */
bool approval_answer(struct approval *approval, const struct press *press, enum answer *answer);
/* Adds at most `height` rows. */
void approval_render(struct approval *approval, int width, int height, struct strings *rows);
void approval_release(struct approval *approval);

#endif
