/* `dgc run`: one confined command, with no model. */
#ifndef TUI_FRONT_RUN_H
#define TUI_FRONT_RUN_H

#include "sandbox/sandbox.h"
#include "tui/arguments.h"

enum {
    /* Not an exit status: the backend needs a `courier`. Nothing has run. */
    RUN_NEEDS_COURIER = -1
};

/* Everything is borrowed. */
struct run_place {
    struct loop *loop;
    struct config *config;
    struct sandbox *sandbox;
    /* Set when a signal has come. */
    const bool *abandoned;
};

/* Takes the project to a guest that has only a copy, runs the command by `work`, and brings the
 * changes back. */
typedef bool run_courier(const struct run_place *place, watch_callback *work, void *data,
                         struct error *error);

/* Returns the exit status. `courier` may be NULL. */
int run_main(const struct arguments *arguments, run_courier *courier);

#endif
