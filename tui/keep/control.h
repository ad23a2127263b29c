/* Stopping a project's keeper, and listing what all keepers hold. */
#ifndef TUI_KEEP_CONTROL_H
#define TUI_KEEP_CONTROL_H

#include "base/buffer.h"
#include "base/json.h"
#include "sandbox/host.h"

/* This is `dgc stop`, and returns its exit status. It reads no settings. */
int keep_stop_main(void);
/* Returns a list with an object for each kept boundary of the user's. The caller owns it. */
json_t *keep_list(const struct host *host);
/* Appends a line for each item of such a list. */
void keep_write_list(const json_t *list, struct buffer *out);

#endif
