/*
 * A caller's output, where that is a pipe or a socket. The command writes to a pipe of the outlet's
 * instead, so that a server which it leaves behind cannot keep the caller's reader waiting.
 */
#ifndef TUI_KEEP_OUTLET_H
#define TUI_KEEP_OUTLET_H

#include <stddef.h>

#include "base/loop.h"

/* A zeroed outlet is closed. It closes itself once its writers or its reader have gone. */
struct outlet {
    bool is_open;
    struct loop *loop;
    struct watch watch;
    int source;
    int target;
    /* The bytes that are still to be passed on, which have no limit while the command runs. */
    size_t owed;
    watch_callback *emptied;
    void *data;
};

/* Returns the end for the command, which the caller closes, or -1 if it must have the borrowed `fd`
 * itself. `emptied` is called from the loop when the outlet comes to owe nothing. */
int outlet_open(struct outlet *outlet, struct loop *loop, int fd, watch_callback *emptied,
                void *data);
/* From now on, only what has been written so far is passed on. */
void outlet_cut_off(struct outlet *outlet);
/* Returns whether a process can still write to `source`. */
bool outlet_has_writer(const struct outlet *outlet);
void outlet_release(struct outlet *outlet);

#endif
