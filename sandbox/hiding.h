/*
 * What the entries of sandbox_hide mean. Each names a path. One with `*` or `?` is also a pattern,
 * whatever exists, so that no command can disarm it by making a file of that very name.
 * A pattern spares two kinds of public file, unless it names them or ends in a slash and two stars:
 * templates such as .env.example, and the root certificates that Python's packages bring.
 */
#ifndef SANDBOX_HIDING_H
#define SANDBOX_HIDING_H

#include "base/buffer.h"
#include "sandbox/host.h"

/* Patterns for `glob_match_path`, which start at the project. A zeroed list is empty. */
struct hiding {
    struct strings patterns;
    /* Those of them that spare nothing. */
    struct strings exhaustive;
};

bool hiding_is_pattern(const char *entry);
/* Adds the patterns among `entries`, which may be NULL. A sub-agent has those of its parent. */
void hiding_read(struct hiding *hiding, const struct host *host, const struct strings *entries);
/* Adds to `entries` what hides, in the project, the matches of a `pattern` that was written for
 * `directory`. That is the project, or lies above or below it. */
void hiding_add_pattern(const struct host *host, const char *directory, const char *pattern,
                        struct strings *entries);
/* Returns true when `entry` is a pattern for places outside the project, and could match at, above
 * or below the real path `place`. */
bool hiding_reaches(const struct host *host, const char *entry, const char *place);
/* Returns true when a pattern matches the relative `path` itself. */
bool hiding_matches(const struct hiding *hiding, const char *path);
/* Returns true when one matches it or a folder above it. Nothing in a `.git` matches. */
bool hiding_covers(const struct hiding *hiding, const char *path);
/* Adds lines for git's list of ignored files. They must come first, since some are exceptions. */
void hiding_write_ignores(const struct hiding *hiding, struct buffer *ignores);
void hiding_release(struct hiding *hiding);

#endif
