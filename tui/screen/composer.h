/* The input with all that helps to fill it: the menu, completion, history and its search. */
#ifndef TUI_SCREEN_COMPOSER_H
#define TUI_SCREEN_COMPOSER_H

#include "tui/editing/completion.h"
#include "tui/editing/history.h"
#include "tui/screen/input.h"

/* The owner sets the first three members, which are borrowed. */
struct composer {
    const struct shell *shell;
    struct input *input;
    struct history *history;

    struct completion menu;
    size_t selected;
    /* The user has moved the selection, so Enter accepts it. */
    bool selecting;

    /* How far back in the history the shown entry is. The draft is 0. */
    size_t recalled;
    char *draft;
    bool searching;
    bool search_failed;
    struct buffer query;
};

/* Returns the text to submit, which the caller frees, or NULL if there is none yet. */
char *composer_press(struct composer *composer, const struct press *press);
/* Returns whether the user is moving through the menu. */
bool composer_is_choosing(const struct composer *composer);
/* Closes the menu or the search. Returns false when neither is open. */
bool composer_dismiss(struct composer *composer);
/* Empties the input, keeping its text in this launch's history. */
void composer_clear(struct composer *composer);
/* Adds at most `height` rows. */
void composer_render(const struct composer *composer, int width, int height, struct frame *frame);
void composer_release(struct composer *composer);

#endif
