/* Lets the user edit, one after another, the patterns of the rules that "always" would save. */
#ifndef TUI_SCREEN_RULE_EDITOR_H
#define TUI_SCREEN_RULE_EDITOR_H

#include "base/strings.h"
#include "tui/screen/form.h"

/* A zeroed editor is closed. It owns all but `rules`. */
struct rule_editor {
    /* The rules as they were offered, or NULL while the editor is closed. */
    struct strings *rules;
    size_t index;
    struct strings edited;
    char *title;
    struct form form;
};

/* Borrows `rules`, which must be editable (tui/offers.h). */
void rule_editor_open(struct rule_editor *editor, struct strings *rules);
/* Returns true once the last pattern is accepted. The editor has then replaced `rules` and closed.
 * Cancelling closes it too, and leaves them as they were. */
bool rule_editor_press(struct rule_editor *editor, const struct press *press);
void rule_editor_release(struct rule_editor *editor);

#endif
