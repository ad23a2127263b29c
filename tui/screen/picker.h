/* A numbered list to pick from by arrows or by number, with a last row for the user's own words. */
#ifndef TUI_SCREEN_PICKER_H
#define TUI_SCREEN_PICKER_H

#include "agent/events.h"
#include "tui/screen/form.h"

/* A zeroed picker has no question. It owns everything in it. */
struct picker {
    /* The question and the items are styled. The row for the user's words is the last item. */
    char *question;
    struct strings items;
    size_t label_count;
    bool allows_several;
    bool needs_enter;

    /* The answer, once `state` is FORM_ACCEPTED: a mark for each label, and the user's words. */
    enum form_state state;
    bool *chosen;
    struct form words;

    size_t selected;
    /* The number that the latest keys spell, or 0. */
    size_t number;
    /* The first row in view, the last that can be the first, and how many rows are in view. */
    size_t first;
    size_t last_first;
    size_t page;
    /* The view keeps to the selection, which it has shown if `selection_is_shown`. */
    bool follows;
    bool selection_is_shown;
};

/* Copies from `choice`, whose text need not be safe. */
void picker_open(struct picker *picker, const struct choice_list *choice);
/* Returns true when the key scrolled a list that is too long for its place. */
bool picker_scroll(struct picker *picker, const struct press *press);
void picker_press(struct picker *picker, const struct press *press);
/* Adds at most `height` rows, if that is two or more. The last names the keys, or is the styled
 * `footer` if that is not NULL. */
void picker_render(struct picker *picker, const char *footer, int width, int height,
                   struct frame *frame);
void picker_release(struct picker *picker);

#endif
