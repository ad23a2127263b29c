/*
 * Where a project's private copies are kept between launches. Each copy has a directory. Commands
 * write in its `live` folder, and cannot reach the records beside that.
 */
#ifndef SANDBOX_COPIES_STORE_H
#define SANDBOX_COPIES_STORE_H

#include "base/buffer.h"
#include "base/watcher.h"
#include "sandbox/plan/plan.h"

enum copy_kind {
    /* The config files of the git directory that is the copy's place. */
    COPY_SETTINGS,
    /* Every file in the folder that is its place. */
    COPY_FOLDER,
    /* The `.git` file that is its place. */
    COPY_POINTER,
};

/* While a store is open, no other dgc changes it. A zeroed one is closed. */
struct store {
    const struct host *host;
    int lock;
};

/* A copy owns its paths, which are real. */
struct copy {
    char *place;
    char *directory;
    char *live;
};

/* One occasion on which both sides of the copies are compared. Everything is borrowed. */
struct sync {
    const struct plan *plan;
    /* The user's settings now. The plan's copy of them lacks later grants for remotes. */
    const struct policy *policy;
    /* Commands have run since the last time, and may have written what is new on the host. */
    bool follows_commands;
    struct strings *notices;
    const struct tracked_folders *tracked;
    /* If this is on, each copy is a part of the work that it has under way. It may be NULL. */
    struct watcher *watcher;
    /* The git directories that were there when no command ran. */
    const struct strings *adopted;
};

/* This ends each notice of a change that has become private. */
#define STAYS_INSIDE "That holds for commands, but not outside the sandbox. /git in dgc shows it."

/* Borrows `host`. It does nothing for a store that is open. */
bool store_open(struct store *store, const struct host *host, struct error *error);
void store_release(struct store *store);
/* Adds the places that have a copy of that kind, sorted. */
void store_list(const struct host *host, enum copy_kind kind, struct strings *places);

/* Fills in the paths, and does not touch the disk. */
void copy_locate(struct copy *copy, const struct host *host, enum copy_kind kind,
                 const char *place);
/* Makes the copy's directories. `*is_new` says whether they were missing. */
bool copy_make(const struct copy *copy, bool *is_new, struct error *error);
/* Takes the copy out of use. It stays on disk until the next one for that place is retired. */
void copy_retire(const struct copy *copy);
/* These two read and replace the record `name`. A missing one is empty. */
bool copy_read(const struct copy *copy, const char *name, struct buffer *content,
               struct error *error);
bool copy_write(const struct copy *copy, const char *name, const struct buffer *content,
                struct error *error);
/* Saves a version of `name` beside the records. Returns its path, which the caller frees, or NULL.
 */
char *copy_save(const struct copy *copy, const char *name, const struct buffer *content,
                struct error *error);
/* Saves the host's `content` of `name` before that is replaced, and adds a note that says where. */
bool copy_save_replaced(const struct copy *copy, const char *name, const struct buffer *content,
                        struct strings *notes, struct error *error);
void copy_release(struct copy *copy);

#endif
