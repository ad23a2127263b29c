/* Notices that a keeper had no caller for when it ended, in a file beside its socket. */
#ifndef TUI_KEEP_UNHEARD_H
#define TUI_KEEP_UNHEARD_H

#include "base/strings.h"

/* Adds the `notices`, if there are any, to those that are stored. */
void unheard_save(const char *socket, const struct strings *notices);
/* Moves the stored ones to `notices`. */
void unheard_take(const char *socket, struct strings *notices);

#endif
