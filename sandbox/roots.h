/*
 * The record of every root that dgc has made writable, in any launch. It lies out of commands'
 * reach. What a command could have written there is never evidence of what the user wants.
 */
#ifndef SANDBOX_ROOTS_H
#define SANDBOX_ROOTS_H

#include <stdint.h>

#include "sandbox/host.h"

/* After this line, the file has "KIND TIME PATH" and a NUL for each root. */
#define ROOTS_HEADER "dgc-roots 1\n"

enum root_kind {
    /* A project or its repository, whose control files commands could not change. */
    ROOT_PROJECT = 'p',
    ROOT_GRANT = 'g',
};

struct root {
    enum root_kind kind;
    /* When it was first made writable, in nanoseconds since 1970. */
    int64_t since;
    char *path;
};

struct roots {
    struct root *items;
    size_t count;
};

/* Returns the record's path, or its `spare` one beside the spare storage. The caller frees it. */
char *roots_file(const struct host *host, bool spare);
/* Adds the roots of both files. A missing file has none, and a damaged one is a failure. */
bool roots_read(struct roots *roots, const struct host *host, struct error *error);
/* Returns the first root that holds the real `path`, borrowed, or NULL. */
const struct root *roots_cover(const struct roots *roots, const char *path);
/* Returns true when `path` is in the root, and it or a directory on the way has changed since. */
bool root_has_changed(const struct root *root, const char *path);
/* Returns true when that holds for any root, so that a command may have put `path` there. */
bool roots_have_changed(const struct roots *roots, const char *path);
void roots_release(struct roots *roots);

#endif
