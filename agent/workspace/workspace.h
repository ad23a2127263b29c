/* The files that tools work on, wherever they are kept. */
#ifndef AGENT_WORKSPACE_WORKSPACE_H
#define AGENT_WORKSPACE_WORKSPACE_H

#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/strings.h"

enum zone {
    ZONE_PROJECT,
    /* The sandbox's own temporary directories. */
    ZONE_PRIVATE,
    /* In the project, and able to make git or dgc run code; or in sandbox_protect. */
    ZONE_PROTECTED,
    ZONE_OUTSIDE,
    /* In sandbox_hide. */
    ZONE_HIDDEN,
    /* For a sub-agent: in subagent_link_paths, and anywhere else outside its worktree. */
    ZONE_SHARED,
    ZONE_FENCED,
};

/* A resolved path. Owns its text. */
struct place {
    /* Absolute, but with its links as they were named. */
    char *named;
    /* Where it really leads. */
    char *path;
    /* The workspace's own name for it. */
    char *stored;
    enum zone zone;
    bool exists;
    bool is_directory;
    /* The gate would deny a command that wrote it. */
    bool is_behind_gate;
};

void place_release(struct place *place);

/* One file of a walk; valid during the visit. */
struct found_file {
    const char *path;
    /* Below where the walk began. */
    const char *relative;
    /* Appends the content. False for anything but a regular file within the limit. */
    bool (*read)(const struct found_file *file, size_t limit, struct buffer *out);
    const void *handle;
    /* It is a directory, below which the walk does not go. */
    bool is_too_deep;
};

/* False ends the walk. */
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
    /* Atomic; keeps the mode, and makes missing directories. */
    bool (*write)(struct workspace *workspace, const struct place *place,
                  const struct buffer *content, struct error *error);
    /* A regular file. */
    bool (*remove)(struct workspace *workspace, const struct place *place, struct error *error);
    /* Adds a line for each entry, by name: a directory's ends in a slash, and a link's in an at
     * sign. */
    bool (*list)(struct workspace *workspace, const struct place *place, struct strings *names,
                 struct error *error);
    /* In order of name. Leaves out .git, and what is hidden or ignored. */
    bool (*walk)(struct workspace *workspace, const struct place *place, file_visitor *visit,
                 void *data, struct error *error);
    /* The zone of each absolute path in the project itself, whatever a link there names. */
    bool (*classify)(struct workspace *workspace, const struct strings *paths, enum zone *zones,
                     struct error *error);
    void (*free)(struct workspace *workspace);
};

struct context;
struct sandbox;
struct host;

/* This machine's files, as the sandbox's plan sees them. Borrows both. */
struct workspace *local_workspace_new(const struct host *host, struct sandbox *sandbox);
/* The files in the agent's pod. Borrows the context. */
struct workspace *pod_workspace_new(const struct context *context);
/* For `list`. */
void workspace_add_name(struct strings *names, const char *name, mode_t mode);

#endif
