/* Lines and Ctrl-C from a command's terminal, which msb will not read itself. */
#ifndef SANDBOX_MICROVM_KEYBOARD_H
#define SANDBOX_MICROVM_KEYBOARD_H

#include "base/signals.h"
#include "sandbox/protocol.h"

/* Must not move once it is open. Zeroed, it is closed. */
struct keyboard {
    struct loop *loop;
    struct signals signals;
    struct reader lines;
    struct writer writer;
    int pipe;
};

/*
 * Takes the terminal among the standard descriptors, if there is one. Returns the command's input,
 * which the caller closes; or -1. `interrupted` hears of the signals that are typed.
 */
int keyboard_open(struct keyboard *keyboard, struct loop *loop, enum terminal_use use,
                  signal_callback *interrupted, void *data, struct error *error);
void keyboard_release(struct keyboard *keyboard);

#endif
