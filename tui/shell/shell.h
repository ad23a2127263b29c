/* What every view works with: the agent, its settings, the loop and the signals. */
#ifndef TUI_SHELL_SHELL_H
#define TUI_SHELL_SHELL_H

#include "agent/agent.h"
#include "base/signals.h"
#include "base/worker.h"
#include "tui/arguments.h"

struct view {
    event_listener *event;
    /* Shows the answer to a slash command, in whole lines that are not yet safe for a terminal. */
    void (*say)(void *data, const char *text, bool failed);
    /* Shows a diff, which is not yet safe either. */
    void (*show_diff)(void *data, const char *diff);
    /* This is optional. It gets Ctrl-C while the agent is idle, a new size, and Ctrl-Z. */
    signal_callback *signal;
    /* The next three are set where there is somebody to ask. They turn the loop until answered. */
    /* Returns the index of a choice, or -1 when the user cancels. */
    long (*choose)(void *data, const char *title, const struct strings *choices);
    /* The caller frees the answer, which is NULL when the user cancels. */
    char *(*ask)(void *data, const char *title, const char *suggestion, bool secret);
    /* Waits for `done`. Returns false when the user cancels. */
    bool (*await)(void *data, const char *activity, const bool *done);
    void *data;
    /* The view shows a resumed conversation again. */
    bool replays;
    /* The lines about keys for /help, or NULL. */
    const char *keys;
    /* This is optional. It shows an answer as `say` does, but in a pager if it is long. */
    void (*page)(void *data, const char *title, const char *text);
};

/* The owner zeroes it, and sets the first two members, which are borrowed. */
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
    /* What `slash_confirm` last warned of, where there is nobody to ask. The shell owns it. */
    char *last_warning;
    /* The line that began the last turn. The shell owns it. */
    char *last_line;
    /* The signal that made the shell exit, or 0. */
    int ending_signal;
    /* The shell failed over what the options asked for, so the exit status is that of a usage
     * error. */
    bool misused;
};

bool shell_open(struct shell *shell, const struct view *view, struct error *error);
/* Does blocking work for a slash command while the loop turns. Returns a result that the caller
 * owns, or NULL. */
json_t *shell_run_worker(struct shell *shell, const char *label, worker_task *work, void *data,
                         struct error *error);
/* Gives the view a notice, as the agent would. */
void shell_notice(const struct shell *shell, const char *text);
/* Passes what the config has to say on to the view. */
void shell_show_notices(const struct shell *shell);
/* Adds the names of the MCP servers that no sandbox holds. The two lists may be the same. */
void shell_list_unconfined(const struct settings *settings, struct strings *local,
                           struct strings *over_http);
/* Tries the sandbox, and appends its state in one line or in full. */
void shell_write_status(const struct shell *shell, bool in_full, struct buffer *out);
/* Ends every job. The view may get last notices. */
void shell_close(struct shell *shell);

#endif
