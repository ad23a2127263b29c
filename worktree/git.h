/*
 * Runs git. Every call blocks, so it belongs in a worker. While the sandbox is on, git is confined,
 * has no network, and can write to only one directory. Hooks and fsmonitor are off.
 */
#ifndef WORKTREE_GIT_H
#define WORKTREE_GIT_H

#include "base/buffer.h"
#include "sandbox/git/runner.h"
#include "sandbox/sandbox.h"

#define GIT_ARGS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* An open one must not move in memory. A zeroed one is closed, and is safe to release. */
struct git {
    struct host host;
    struct loop *loop;
    struct sandbox *sandbox;
    struct strings variables;
    /* The path of git, or NULL and the reason. */
    char *program;
    struct error refusal;
};

/* Copies from `host` and `policy`. `scratch` is the real path that git may write in, or NULL. */
void git_open(struct git *git, const struct host *host, const struct policy *policy,
              const char *scratch);
/* Appends what git prints to `output`, which may be NULL. Fails with what git said. */
bool git_run(struct git *git, const char *directory, const char *const *arguments,
             struct buffer *output, struct error *error);
bool git_run_with_input(struct git *git, const char *directory, const char *const *arguments,
                        const struct buffer *input, struct error *error);
bool git_pipe(struct git *git, const char *directory, const char *const *arguments,
              const struct buffer *input, struct buffer *output, struct error *error);
/* Adds the items that git prints, each of which ends with a NUL. */
bool git_list(struct git *git, const char *directory, const char *const *arguments,
              struct strings *items, struct error *error);
/* Sets a variable for each later call, or unsets it if `value` is NULL. */
void git_set_variable(struct git *git, const char *name, const char *value);
/* Returns what git printed, trimmed, or NULL on failure. The caller frees it. */
char *git_ask(struct git *git, const char *directory, const char *const *arguments,
              struct error *error);
void git_release(struct git *git);

/* A program that runs commands gives this to its host. */
extern const struct git_runner confined_git;

/* Unsets the variables that would send git to another repository, as when a git hook starts dgc. */
void git_forget_repository(struct strings *environment);

#endif
