/* Joins the user's terminal to a private one, so that a command never holds the real one. */
#ifndef TUI_FRONT_RELAY_H
#define TUI_FRONT_RELAY_H

#include <termios.h>

#include "base/stream.h"

/* A zeroed relay is closed, and every call on it does nothing. */
struct relay {
    struct loop *loop;
    int master;
    /* These two are the user's terminal, among the standard descriptors. */
    int keyboard;
    int screen;
    struct termios saved;
    /* The user's terminal is raw, and its keys go to the command. */
    bool raw;
    struct watch output;
    struct watch keys;
    struct writer typed;
};

/* True when a standard descriptor is a terminal. */
bool relay_is_needed(void);
/* Takes `master`, and gives the borrowed `slave` the user's modes and size. */
void relay_open(struct relay *relay, struct loop *loop, int master, int slave);
bool relay_is_open(const struct relay *relay);
bool relay_is_in_foreground(const struct relay *relay);
/* This is false in a pipeline, where the keys may be a pager's until the command itself asks for
 * them. */
bool relay_wants_keys_at_once(const struct relay *relay);

/* Makes the user's terminal raw, and passes its keys on. Returns false when dgc is in the
 * background. */
bool relay_take_keys(struct relay *relay);
/* Shows what is waiting, and restores the terminal. Returns true if the relay had the keys. */
bool relay_release_keys(struct relay *relay);
void relay_copy_size(const struct relay *relay);
void relay_release(struct relay *relay);

#endif
