/*
 * What dgc remembers of one repository's remotes and submodules. Without it, removing a name and
 * adding it again would change its URL in two harmless steps.
 */
#ifndef SANDBOX_COPIES_REMOTES_H
#define SANDBOX_COPIES_REMOTES_H

#include "base/json.h"
#include "sandbox/host.h"

/* Both tables give the digest of a URL for its key, such as "remote.origin.url". */
struct remotes {
    char *file;
    json_t *record;
    /* These two are borrowed from the record: every name that the host has had, and the remotes
     * that a command added and the user has not accepted. */
    json_t *had;
    json_t *added;
    bool has_changed;
};

bool remotes_load(struct remotes *remotes, const struct host *host, const char *git_dir,
                  struct error *error);
/* Notes the URLs among the `values` of the host's config. */
void remotes_note(struct remotes *remotes, json_t *values);
void remotes_note_added(struct remotes *remotes, const char *key, const char *url);
void remotes_accept(struct remotes *remotes, const char *key);
/* Returns true if `table` has that very URL for the key. */
bool remotes_match(const json_t *table, const char *key, const char *url);
bool remotes_save(struct remotes *remotes, struct error *error);
/* Adds the URL's key of each remote that is in the host's config only by a command's doing. */
bool remotes_list_added(const struct host *host, const char *git_dir, struct strings *keys,
                        struct error *error);
/* Removes the record, for a repository that has been replaced by another. */
void remotes_forget(const struct host *host, const char *git_dir);
void remotes_release(struct remotes *remotes);

#endif
