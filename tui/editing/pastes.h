/* The long pastes of a launch. They are known by their text, so one is still a paste when it comes
 * back from the history, the queue or an editor, and no typed words can pass for one. */
#ifndef TUI_EDITING_PASTES_H
#define TUI_EDITING_PASTES_H

#include "base/strings.h"

/* Zeroed, it holds none. */
struct pastes {
    struct strings texts;
    /* The placeholder of each text. */
    struct strings labels;
};

/* Remembers `text` if it is long. */
void pastes_add(struct pastes *pastes, const char *text);
/* Returns where the first paste in `text` starts, and sets its `index`, or returns NULL. */
const char *pastes_find(const struct pastes *pastes, const char *text, size_t *index);
/* Returns whether `line` starts with a paste, whose first character then makes no command of it. */
bool pastes_start(const struct pastes *pastes, const char *line);
/* Returns `text` with a placeholder for each paste. The caller frees the result. */
char *pastes_fold(const struct pastes *pastes, const char *text);
void pastes_release(struct pastes *pastes);

#endif
