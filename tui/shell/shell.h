/* What the views of a session share: the agent, its settings, and the meaning of a typed line. */
#ifndef TUI_SHELL_SHELL_H
#define TUI_SHELL_SHELL_H

#include "agent/agent.h"
#include "base/signals.h"
#include "base/worker.h"
#include "tui/arguments.h"

struct view {
    event_listener *event;
    /* The answer to a slash command, in whole lines that are not yet safe for a terminal. */
    void (*say)(void *data, const char *text, bool failed);
    /* The same for a diff. */
    void (*show_diff)(void *data, const char *diff);
    /* Optional: Ctrl-C while the agent is idle, a new size, Ctrl-Z. */
    signal_callback *signal;
    /* The next three are set where there is somebody to ask. They turn the loop until answered. */
    /* Gives an index, or -1 when the user cancels. */
    long (*choose)(void *data, const char *title, const struct strings *choices);
    /* The caller frees the answer, which is NULL when the user cancels. */
    char *(*ask)(void *data, const char *title, const char *suggestion, bool secret);
    /* Waits for `done`. False when the user cancels. */
    bool (*await)(void *data, const char *activity, const bool *done);
    void *data;
    /* It shows a resumed conversation again. */
    bool replays;
    /* Lines for /help, or NULL. */
    const char *keys;
};

/* Zeroed but for the first two, which are borrowed, it is closed. */
struct shell {
    const struct arguments *arguments;
    struct config *config;
    struct view view;
    struct loop *loop;
    struct agent *agent;
    struct signals signals;
    /* The user's editor has the terminal, and Ctrl-C is meant for that. */
    bool editor_has_terminal;
    bool exiting;
    /* The signal that made it exit, or 0. */
    int ending_signal;
    /* It failed over what the options asked for. */
    bool misused;
};

bool shell_open(struct shell *shell, const struct view *view, struct error *error);
/* Does blocking work for a slash command while the loop turns. The caller owns the result; or NULL.
 */
json_t *shell_run_worker(struct shell *shell, const char *label, worker_task *work, void *data,
                         struct error *error);
/* Gives the view a notice, as the agent would. */
void shell_notice(const struct shell *shell, const char *text);
/* Passes what the config has to say on to the view. */
void shell_show_notices(const struct shell *shell);
/* Tries the sandbox, and appends its state in one line or in full. */
void shell_write_status(const struct shell *shell, bool in_full, struct buffer *out);
/* Ends every job. The view may get last notices. */
void shell_close(struct shell *shell);

#endif
