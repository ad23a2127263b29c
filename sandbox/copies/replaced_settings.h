/*
 * What the project's .dgc/ held before a command's checkout changed it. By an old commit a command
 * could otherwise regain a trust that the user has left behind, or remove a restriction that no
 * launch has seen yet. The next launch settles both.
 */
#ifndef SANDBOX_COPIES_REPLACED_SETTINGS_H
#define SANDBOX_COPIES_REPLACED_SETTINGS_H

#include "base/json.h"
#include "sandbox/copies/store.h"

/* A zeroed one has nothing. One that found a record keeps the store open. */
struct replaced_settings {
    struct store store;
    /* Each has the config.json and permissions.json of a state that the user left. */
    struct strings folders;
    /* The project's folder is no longer as the user last left it. */
    bool differ;
};

/* Returns whether the real `folder` holds the project's settings. */
bool replaced_settings_concern(const struct host *host, const char *folder);
/* Call this with an open store, before the folder goes from one listing of folder.h to the other.
 */
bool replaced_settings_note(const struct host *host, json_t *before, json_t *after,
                            struct error *error);

bool replaced_settings_find(struct replaced_settings *replaced, const struct host *host,
                            struct error *error);
void replaced_settings_forget(const struct host *host);
void replaced_settings_release(struct replaced_settings *replaced);

#endif
