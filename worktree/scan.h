/*
 * Lists a working tree by descriptor, following no link and running no git. It goes into submodules
 * and nested repositories, each under its own ignore rules, and never into a `.git`.
 */
#ifndef WORKTREE_SCAN_H
#define WORKTREE_SCAN_H

#include "sandbox/host.h"
#include "worktree/manifest.h"

/* Everything is borrowed. All but the first two are optional. */
struct scan {
    const struct host *host;
    /* The root must be a real path. */
    const char *root;
    /*
     * What this holds stays in and what it left out stays out, however the ignore rules changed. If
     * it has rules, a new path is left out only if they ignore it too.
     */
    const struct manifest *earlier;
    /* These files are listed even if they are ignored. */
    const struct manifest *wanted;
    /* These paths and patterns, in the form of sandbox_hide, are left out. */
    const struct strings *hidden;
    /* The manifest then gets no rules. */
    bool includes_ignored;
    /* Ignored files that other programs obey are listed, but not those in other ignored folders. */
    bool includes_obeyed;
    /* The manifest also gets its `folders`. */
    bool includes_folders;
    /* A file that is left out keeps its time, which shows whether it was written later. */
    bool dates_left_out;
    /* The scan fails beyond this many entries. 0 is no limit. */
    size_t limit;
};

/* Fills the zeroed `manifest`. A tracked file is listed even if it is ignored. */
bool scan_tree(const struct scan *scan, struct manifest *manifest, struct error *error);
/* Returns whether `hidden`, as configured, covers the project's file at the relative `path`. */
bool scan_is_hidden(const struct host *host, const struct strings *hidden, const char *path);

#endif
