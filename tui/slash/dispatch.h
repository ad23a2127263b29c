/* Hands what the user asks for, in the options or on a typed line, to a slash command or the
 * agent. */
#ifndef TUI_SLASH_DISPATCH_H
#define TUI_SLASH_DISPATCH_H

#include "tui/shell/shell.h"

/* Shows the notices of the launch, and resumes what the options name. Call it once the view is
 * ready. */
bool dispatch_start(struct shell *shell, struct error *error);
/* Starts what the line asks for. A slash command is done on return; the rest keep the agent
 * busy. */
void dispatch_line(struct shell *shell, const char *line);
/* Sends `text` to the model as it is, whatever it starts with. It needs an idle agent. */
void dispatch_prompt(struct shell *shell, const char *text);
/* Runs /connect if the last turn found no model and none is set. It then returns that turn's line,
 * which the caller frees and puts back in the input. Otherwise it returns NULL. */
char *dispatch_offer_connect(struct shell *shell);

#endif
