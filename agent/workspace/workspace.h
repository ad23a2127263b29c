/* The files that tools and commands work on, wherever they are kept. */
#ifndef AGENT_WORKSPACE_WORKSPACE_H
#define AGENT_WORKSPACE_WORKSPACE_H

#include <sys/types.h>

#include "agent/permissions/place.h"
#include "base/buffer.h"
#include "base/error.h"
#include "base/file_update.h"
#include "base/loop.h"
#include "base/strings.h"

/* One file of a walk, which is valid during the visit. */
struct found_file {
    const char *path;
    /* The path below where the walk began. */
    const char *relative;
    /* Appends the content. Returns false for anything but a regular file within the limit. */
    bool (*read)(const struct found_file *file, size_t limit, struct buffer *out);
    const void *handle;
    /* This is a directory that lies too deep for the walk to enter. */
    bool is_too_deep;
};

/* A visitor returns false to end the walk. */
typedef bool file_visitor(void *data, const struct found_file *file);

/*
 * `resolve` follows links, and permission is decided on what it finds. The others follow none, so
 * a link that a running job puts in the way afterwards is an error. They may block.
 */
struct workspace {
    bool (*resolve)(struct workspace *workspace, const char *path, struct place *place,
                    struct error *error);
    bool (*read)(struct workspace *workspace, const struct place *place, size_t limit,
                 struct buffer *out, struct error *error);
    /* Keeps other dgc processes from editing the file, as `file_update_lock` does. */
    bool (*lock)(struct workspace *workspace, const struct place *place, int *lock,
                 struct error *error);
    /* Makes, replaces or removes the file atomically. It keeps the mode, and makes missing
     * directories. A remote workspace, where nobody else saves files, heeds only `content`. */
    bool (*update)(struct workspace *workspace, const struct place *place,
                   struct file_update *update, struct error *error);
    /* Adds a line for each entry, by name: a directory's ends in a slash, and a link's in an at
     * sign. */
    bool (*list)(struct workspace *workspace, const struct place *place, struct strings *names,
                 struct error *error);
    /* Visits the files in order of name. It leaves out .git, and what is hidden or ignored. */
    bool (*walk)(struct workspace *workspace, const struct place *place, file_visitor *visit,
                 void *data, struct error *error);

    /*
     * `begin` makes the files ready for commands and tools, and `finish` brings what those changed
     * into the project. Each returns false when it has nothing to do. Otherwise `done` follows from
     * the loop. `by_user` says that the user's own command made the changes.
     */
    bool (*begin)(struct workspace *workspace, watch_callback *done, void *data);
    bool (*finish)(struct workspace *workspace, bool by_user, watch_callback *done, void *data);
    /*
     * Makes what `call` changed safe from the loss of a copy, and never asks: what would need a
     * question waits for `finish`. `approved` says that the user has just allowed that call. It
     * returns as `finish` does, and copies `call`. A workspace that is no copy leaves it NULL.
     */
    bool (*save)(struct workspace *workspace, const char *call, bool approved, watch_callback *done,
                 void *data);
    /* Makes one of those three end early, without losing work. `done` still follows. */
    void (*cancel)(struct workspace *workspace);
    /* Keeps as a task the changes that have not reached the project. Call it before the boundary is
     * replaced. It blocks. */
    void (*rescue)(struct workspace *workspace);
    /* Rescues, and then discards the workspace's copy of the project, for a new conversation. */
    void (*reset)(struct workspace *workspace);
    /* Rescues, and then frees the workspace. */
    void (*free)(struct workspace *workspace);

    /* The files are a copy of the project, and each operation on them is a request. */
    bool is_remote;
    /* A static sentence that tells the model which of its changes a sub-agent did not see, or
     * NULL. */
    const char *subagent_caveat;
    /* A few static words on what `begin` or `finish` is doing, for the user. */
    const char *activity;
    /* Why the last `begin`, `save` or `finish` failed, if it did. */
    struct error failure;
    /* The last `finish` kept the changes as a task instead of applying them, which is no
     * `failure`. */
    bool was_kept;
    /* The workspace may hold changes that the project lacks. */
    bool is_dirty;
};

/* True when commands and tools work on a copy of the project under `policy`. */
bool workspace_is_remote(const struct policy *policy);
/* Adds an entry's name in the form that `list` promises. */
void workspace_add_name(struct strings *names, const char *name, mode_t mode);

#endif
