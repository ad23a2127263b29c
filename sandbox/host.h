/* The facts of this launch that a plan starts from. */
#ifndef SANDBOX_HOST_H
#define SANDBOX_HOST_H

#include <sys/types.h>

#include "base/error.h"
#include "base/strings.h"

/* Owns everything. Paths are real unless they say otherwise. */
struct host {
    uid_t user;
    /* As HOME gives it, which may lead through links. */
    char *home_as_given;
    char *home;
    /* dgc's own directory, usually ~/.dgc. It need not exist. */
    char *state_as_given;
    char *state;
    char *directory;
    char *project;
    /* What a child process may see: dgc's environment without the model's keys. */
    struct strings environment;
    /* The names that were taken out of it. */
    struct strings secret_names;
    /* Directories outside the project that dgc itself shows to commands, read-only. */
    struct strings shared_paths;
    /* For a sub-agent: whose project its worktree was made from, which stays hidden. Borrowed. */
    const struct host *parent;
    /* For dgc's own git: the one directory that it may write in. NULL otherwise. */
    char *scratch;
    /* The terminal that was made for commands on the host, if one was. */
    char *terminal;
};

/* `copy` starts zeroed. */
void host_copy(struct host *copy, const struct host *host);
/* This project's own directory below `base`. The caller frees it. */
char *host_project_directory(const struct host *host, const char *base);
/* The same below the directory `kind` of dgc's state. */
char *host_project_state(const struct host *host, const char *kind);
/* TMPDIR, or else /tmp. Borrowed. */
const char *host_temporary_directory(const struct host *host);
/* Keeps the variable from every child process. */
void host_withhold(struct host *host, const char *name);
/* The same for every variable that holds `secret`, whatever its name. */
void host_withhold_value(struct host *host, const char *secret);
void host_release(struct host *host);

#endif
