/* The facts of this launch that a plan starts from, and is checked against. */
#ifndef SANDBOX_HOST_H
#define SANDBOX_HOST_H

#include <sys/types.h>
#include <time.h>

#include "base/error.h"
#include "base/strings.h"

/* A host owns everything but `parent`. Its paths are real, except those "as given". */
struct host {
    uid_t user;
    char *home_as_given;
    char *home;
    /* dgc's own directory, usually ~/.dgc, which need not exist. */
    char *state_as_given;
    char *state;
    char *directory;
    char *project;
    /* The directories above the project that commands could write. A command may have made the
     * project's marker, so any of them may be the real project. After them come the former
     * projects between the working directory and this one, whose marker it may have removed. */
    struct strings enclosing;
    /* The directory outside the project that held its repository when dgc started, or NULL. */
    char *repository;
    /* A linked worktree's own entry there, or NULL; and whether `.git` is the user's link to it. */
    char *worktree_entry;
    bool links_to_repository;
    /* What a child process may see, which is dgc's environment without the model's keys. */
    struct strings environment;
    /* The names that were taken out of it, and the keys themselves. */
    struct strings secret_names;
    struct strings secret_values;
    /* Directories outside the project that dgc itself shows to commands, read-only. */
    struct strings shared_paths;
    /* For a sub-agent, the host whose project its worktree was made from, and which stays hidden.
     */
    const struct host *parent;
    /* For dgc's own git, the one directory that it may write in. NULL otherwise. */
    char *scratch;
    /* The terminal that was made for commands on the host, if one was. */
    char *terminal;
    /* When dgc started, by CLOCK_REALTIME, and its static way to a confined git, or NULL. */
    struct timespec started;
    const struct git_runner *git;
};

/* `copy` starts zeroed. */
void host_copy(struct host *copy, const struct host *host);
/* These two return this project's own directory below `base`, or below the directory `kind` of
 * dgc's state. The caller frees it. */
char *host_project_directory(const struct host *host, const char *base);
char *host_project_state(const struct host *host, const char *kind);
/* Returns TMPDIR, or else /tmp, borrowed. */
const char *host_temporary_directory(const struct host *host);
/* Returns the directory that holds each launch's private files, which the caller frees. The `spare`
 * one is for a user whose home is missing or read-only. */
char *host_storage_place(const struct host *host, bool spare);

/* `entry` is NAME=value. */
bool host_variable_holds_key(const struct host *host, const char *entry);
/* These two keep from every child process one variable, or each that holds the key `secret`. */
void host_withhold(struct host *host, const char *name);
void host_withhold_value(struct host *host, const char *secret);
void host_release(struct host *host);

#endif
