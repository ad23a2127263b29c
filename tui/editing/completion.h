/* What Tab offers: slash commands with their arguments, and otherwise file names. */
#ifndef TUI_EDITING_COMPLETION_H
#define TUI_EDITING_COMPLETION_H

#include "base/strings.h"
#include "tui/shell/shell.h"

struct completion {
    /* How many bytes before the cursor each choice replaces. */
    size_t replaced;
    struct strings choices;
    /* Slash commands have a help for each choice, which may be empty. */
    struct strings helps;
    /* The choices come from a search: they hold what was typed somewhere, and need not start with
     * it. */
    bool searched;
};

/* `typed` is the line up to the cursor. `completion` starts zeroed. */
void completion_find(struct completion *completion, const struct shell *shell, const char *typed);
/* True for a slash command and for an attachment, whose choices are shown without Tab. */
bool completion_offers_itself(const char *typed);
/* Returns `choice`, with a space after it unless it is a directory. The caller frees the result. */
char *completion_whole(const char *choice);
/* Returns what all choices start with, and a space after one that is whole. The caller frees the
 * result. */
char *completion_common(const struct completion *completion);
void completion_release(struct completion *completion);

#endif
