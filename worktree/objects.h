/*
 * Contents by hash, compressed in one SQLite file. A crash or a full disk leaves that as it was at
 * the last commit. The loose git objects of an earlier dgc are read too, until a sweep moves them.
 */
#ifndef WORKTREE_OBJECTS_H
#define WORKTREE_OBJECTS_H

#include "base/table.h"
#include "worktree/compression.h"
#include "worktree/manifest.h"
#include "worktree/version.h"

/* The owner keeps other processes out while this is in use. Everything opens at first need. */
struct objects {
    /* The owner sets this borrowed path of the loose objects. With ".db", it names the file. */
    const char *directory;

    struct sqlite3 *database;
    struct sqlite3_stmt *insert;
    struct sqlite3_stmt *select;
    struct git_odb *loose;
    struct compression compression;
    /* A write has failed, and has taken with it all since the last commit. */
    bool lost_writes;
};

/* Stores the bytes for the next commit, and returns their hash or NULL. The caller frees it. */
char *objects_put(struct objects *objects, const struct buffer *bytes, struct error *error);
/* These two are its halves. libgit2 must have been started, and the caller frees the hash. */
char *objects_hash(const struct buffer *bytes);
bool objects_put_hashed(struct objects *objects, const char *hash, const struct buffer *bytes,
                        struct error *error);
/* Makes all that was put since the last call durable, or none of it. */
bool objects_commit(struct objects *objects, struct error *error);
/* Reads the entry's content into the zeroed `version`, which stays so for a NULL entry. */
bool objects_get(struct objects *objects, const struct entry *entry, struct version *version,
                 struct error *error);
/* Removes every object whose hash is not in the set `needed`, and gives back its space. */
void objects_sweep(struct objects *objects, const struct table *needed);
/* Drops what was not committed. */
void objects_release(struct objects *objects);

#endif
