/*
 * The private copy of a git directory's config files. Beside each, a record holds the host's text
 * as it was last seen, so that each side's changes can be told apart and merged key by key.
 */
#ifndef SANDBOX_COPIES_CONFIG_COPY_H
#define SANDBOX_COPIES_CONFIG_COPY_H

#include "base/json.h"
#include "sandbox/copies/store.h"

/* The folder in a git directory over which the copy is mounted. It is empty on the host. */
#define CONFIG_COPY_FOLDER "dgc"

/* The names of the files, up to a NULL. Each function below takes one, and needs an open store. */
extern const char *const config_copy_names[];

/* Returns the link that is mounted over the host's file. The caller frees it. */
char *config_copy_link(const struct copy *copy, const char *name);
/* Makes the copy and its links if they are missing. */
bool config_copy_make(const struct copy *copy, struct error *error);
/* Takes the host's changes in, and carries the harmless ones of commands out. */
bool config_copy_sync(const struct copy *copy, const char *name, const struct sync *sync,
                      struct error *error);
/* Leaves only `kept` in the host's file, which a command wrote, and makes the rest private. */
bool config_copy_take(const struct copy *copy, const char *name, const struct buffer *kept,
                      struct error *error);

/* Returns the private changes, as values.h has them, or NULL. The caller owns them. */
json_t *config_copy_changes(const struct copy *copy, const char *name, struct error *error);
/* Makes the `changes` on the host. */
bool config_copy_accept(const struct copy *copy, const char *name, json_t *changes,
                        struct strings *notes, struct error *error);
/* Gives the keys of `changes` the host's values again. */
bool config_copy_drop(const struct copy *copy, const char *name, json_t *changes,
                      struct error *error);

#endif
