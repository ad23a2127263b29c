/* Changes one of the user's JSON files, safely beside other dgc processes. */
#ifndef CONFIG_STORE_H
#define CONFIG_STORE_H

#include "base/strings.h"
#include "config/document.h"

/* Changes `document->root`, or returns false to leave the file as it is. */
typedef bool store_change(struct document *document, const void *data, struct error *error);

/*
 * Reads the file afresh under a lock, applies `change`, and replaces it atomically with mode 0600.
 * A file that does not parse is left alone. One with comments is copied first, with a notice.
 */
bool store_update(const char *directory, const char *name, store_change *change, const void *data,
                  struct strings *notices, struct error *error);

#endif
