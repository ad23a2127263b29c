/* What the user has typed, in this launch and earlier ones. */
#ifndef TUI_EDITING_HISTORY_H
#define TUI_EDITING_HISTORY_H

#include "base/strings.h"

/* The owner sets `directory`, which is borrowed. The file is read at first need. */
struct history {
    const char *directory;
    bool loaded;
    struct strings entries;
};

/* Returns the entries, borrowed, oldest first. */
const struct strings *history_entries(struct history *history);
/* A line that starts with a space is never saved, and nor is a very long one. */
void history_add(struct history *history, const char *text, bool save);
void history_release(struct history *history);

#endif
