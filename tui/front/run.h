/* `dgc run`: one confined command, with no model. */
#ifndef TUI_FRONT_RUN_H
#define TUI_FRONT_RUN_H

#include "sandbox/sandbox.h"
#include "tui/arguments.h"

enum {
    /* This is no exit status: the workspace is remote, no `run_wrapper` was given, and nothing
     * ran. */
    RUN_NEEDS_WRAPPER = -1
};

/* What a `run_wrapper` works with. Everything is borrowed. */
struct run_context {
    struct loop *loop;
    struct config *config;
    struct sandbox *sandbox;
    /* Becomes true when a signal has come, and when the command has ended. */
    const bool *finished;
};

/* Sends the project to a remote workspace, calls `run_command`, and merges the changes back. That
 * needs libgit2 and libcurl, so only dgc-shell has such a function. */
typedef bool run_wrapper(const struct run_context *run, watch_callback *run_command, void *data,
                         struct error *error);

/* Returns the exit status, or RUN_NEEDS_WRAPPER. `wrapper` may be NULL. */
int run_main(const struct arguments *arguments, run_wrapper *wrapper);

#endif
