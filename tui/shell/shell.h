/* What the views of a session share: the agent, its settings, and the meaning of a typed line. */
#ifndef TUI_SHELL_SHELL_H
#define TUI_SHELL_SHELL_H

#include "agent/agent.h"
#include "base/signals.h"

struct view {
    event_listener *event;
    /* The answer to a slash command, in whole lines that are not yet safe for a terminal. */
    void (*say)(void *data, const char *text, bool failed);
    /* Optional: Ctrl-C while the agent is idle, a new size, Ctrl-Z. */
    signal_callback *signal;
    bool can_ask;
    void *data;
};

/* Zeroed but for `config`, it is closed. */
struct shell {
    struct config *config;
    struct view view;
    struct loop *loop;
    struct agent *agent;
    struct signals signals;
    bool exiting;
    /* The signal that made it exit, or 0. */
    int ending_signal;
};

bool shell_open(struct shell *shell, const struct view *view, struct error *error);
/* Starts what the line asks for. A slash command is done on return; the rest keep the agent busy.
 */
void shell_submit(struct shell *shell, const char *line);
/* Passes what the config has to say on to the view. */
void shell_show_notices(const struct shell *shell);
/* Tries the sandbox, and appends its state in one line or in full. */
void shell_write_status(const struct shell *shell, bool in_full, struct buffer *out);
/* Ends every job. The view may get last notices. */
void shell_close(struct shell *shell);

#endif
