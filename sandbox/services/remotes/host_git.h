/*
 * The user's git, run for one remote in a bare repository of dgc's own. No command can write there,
 * and it takes nothing from the project's repository but the settings for connecting.
 */
#ifndef SANDBOX_SERVICES_REMOTES_HOST_GIT_H
#define SANDBOX_SERVICES_REMOTES_HOST_GIT_H

#include "sandbox/services/host_program.h"
#include "sandbox/services/remotes/remote_access.h"

/* What that repository calls the remote. */
#define HOST_GIT_REMOTE "dgc"
/* Its copies of the remote's refs lie apart, so that git never takes one for a replacement, or for
 * the object that it is named like. */
#define HOST_GIT_NAMESPACE "remote"
#define HOST_GIT_REFS "refs/namespaces/" HOST_GIT_NAMESPACE "/"

#define GIT_ARGUMENTS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A zeroed one is closed. It borrows `access`, and owns the rest. */
struct host_git {
    const struct remote_access *access;
    /* The repository lasts between launches. The scratch directory in it is for this call alone. */
    char *repository;
    char *scratch;
    int scratch_lock;
    bool uses_sha256;
    /* These two apply to each git that is started from now on. */
    struct strings variables;
    int answer_limit_ms;
    size_t setting_count;
};

bool host_git_open(struct host_git *git, const struct remote_access *access, struct error *error);
/* Adds a setting, which outranks the user's. */
void host_git_set(struct host_git *git, const char *key, const char *value);
/* These do as the functions of host_program.h, for `git ARGUMENTS`. */
bool host_git_start(const struct host_git *git, struct host_program *program,
                    const char *const *arguments, struct error *error);
bool host_git_run(const struct host_git *git, struct host_program *program,
                  const char *const *arguments, struct error *error);
/* Brings the copy of the remote's history up to date, `with_head` also where its HEAD points. */
bool host_git_update(const struct host_git *git, bool with_head, struct error *error);
void host_git_release(struct host_git *git);

#endif
