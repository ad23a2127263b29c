/* What a question offers beside yes and no, in the same words on the screen and in line mode. */
#ifndef TUI_OFFERS_H
#define TUI_OFFERS_H

#include "agent/events.h"

#define CONFINED_OFFER "Confined mode runs this, and later edits and sandboxed commands, unasked."

/* Returns what must be said before the question, because no sandbox will hold the call, or NULL.
 * The result is borrowed from `call`. */
const char *offers_warning(const struct call_summary *call);
/* Returns a sentence on what "always" saves, or NULL if that is not offered. The caller frees it.
 */
char *offers_describe_always(const struct call_summary *call);
/* Returns true when each of the `rules`, which may be NULL, has a pattern that can be edited. */
bool offers_are_editable(const struct strings *rules);
/* These two return the pattern of a rule, and a title for editing it. The caller frees them. */
char *offers_pattern(const struct strings *rules, size_t index);
char *offers_title(const struct strings *rules, size_t index);
/* Adds to `edited` the rule at `index` with another pattern. A blank pattern drops the rule. */
void offers_add_edited(struct strings *edited, const struct strings *rules, size_t index,
                       const char *pattern);

#endif
