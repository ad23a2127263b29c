/* What a caller says of a program that it wants to start outside the sandbox. */
#ifndef SANDBOX_UNCONFINED_SPEC_H
#define SANDBOX_UNCONFINED_SPEC_H

#include "sandbox/host.h"
#include "sandbox/policy.h"

/* Who chose the program, which decides what it may take from where commands could write. */
enum unconfined_origin {
    /* dgc needs an installed tool, such as git. One in such a place is passed over. */
    UNCONFINED_TOOL,
    /* The user's settings name it. What it loads from there must be unchanged, or approved. */
    UNCONFINED_SETTING,
    /* As a setting, but it is there to work on the project, so the files it is given are data. */
    UNCONFINED_HOOK,
    /* The user has just read and approved the line, and so the paths that are written in it. */
    UNCONFINED_APPROVED,
};

/* Everything is borrowed for the call. */
struct unconfined_spec {
    const struct host *host;
    /* The user's policy, whose writable places may not be on record yet. */
    const struct policy *policy;
    enum unconfined_origin origin;
    char *const *argv;
    /* Where it will start. NULL stands for the host's directory. */
    const char *directory;
    /* Entries of NAME=value that are meant for it, and are set on top of the host's, or NULL. */
    const struct strings *variables;
    /* The project's settings name it, and the user trusts their directory as it is now. */
    bool trusts_project_settings;
};

#endif
