/* What the rest of dgc may know of a policy's backend, so that it need not know which that is. */
#ifndef SANDBOX_TRAITS_H
#define SANDBOX_TRAITS_H

#include "sandbox/host.h"
#include "sandbox/policy.h"

enum terminal_source {
    /* The boundary has its own /dev, so `sandbox_open_terminal` makes one. */
    TERMINALS_INSIDE,
    /* The caller makes one on the host, and names it in `struct host` before the boundary opens. */
    TERMINALS_ON_HOST,
    /* Commands get only pipes. */
    TERMINALS_UNAVAILABLE,
};

/* What git can do in the project's repository while the sandbox is on. */
enum commits {
    COMMITS_WORK,
    /* They work in a linked worktree, where the other worktrees are read-only. */
    COMMITS_IN_WORKTREE,
    /* They work in a linked worktree, but nothing that makes a file at the repository's top. */
    COMMITS_IN_PART,
    /* The repository is read-only until sandbox_worktree_commit is set. */
    COMMITS_NEED_GRANT,
    COMMITS_IMPOSSIBLE,
};

/* The text is static, or borrowed from the policy. With the sandbox off, only `backend` is set. */
struct traits {
    /* The name of the backend that the policy asks for. */
    const char *backend;
    /* False when this build has no such backend. */
    bool exists;
    /* It only judges a command by its words, so it is no security boundary: reads and the network
     * are open. */
    bool is_advisory;
    /* Only a cluster can close its network, and dgc cannot see whether that is done. */
    bool network_is_unverified;
    /* Commands work on a copy of the project, which the caller must fill and bring back. */
    bool has_own_files;
    /* Commands have a home of their own on this machine, which ends with the launch. */
    bool has_private_home;
    /* A connection to a host that is not listed can wait for the user's answer. */
    bool asks_about_hosts;
    /* dgc can fetch, push and sign for its commands. */
    bool serves_git;
    /* The backend takes sandbox_localhost. */
    bool can_open_localhost;
    /* Commands get a private copy of git's config and hooks, where other backends refuse them. */
    bool copies_controls;
    /* Where commands find the project; NULL when that is where the host has it. */
    const char *guest_project;
    /* What the model must know to work under it. */
    const char *advice;
    enum terminal_source terminals;
    /* It has its own setting for the seconds that a command gets unless its caller names others.
     * Then 0 is no limit, in the setting and from the caller. */
    bool has_timeout;
    double timeout;
};

/* Finds out once what the policy's backend can do on this machine, and records it in the policy. */
void traits_settle(struct policy *policy, const struct host *host);
struct traits traits_of(const struct policy *policy);
enum commits traits_commits(const struct policy *policy, const struct host *host);
/* Returns static sentences on what git can and cannot do, or NULL for COMMITS_WORK. */
const char *traits_describe_commits(enum commits commits);
/* Returns true when the policy's backend enforces sandbox_hide in every mode. */
bool traits_can_hide(const struct policy *policy);
/* Returns true when what commands put in ~/.cache outlasts the launch. */
bool traits_keep_cache(const struct policy *policy, const struct host *host);
/* Adds a sentence for each thing that holds under the policy, and for each that does not. */
void traits_describe(const struct policy *policy, const struct host *host,
                     struct strings *guarantees, struct strings *limits);

#endif
