/* The objects that a repository's refs and reflogs name. */
#ifndef SANDBOX_GIT_TIPS_H
#define SANDBOX_GIT_TIPS_H

#include <time.h>

#include "base/strings.h"

/*
 * Adds each name once, HEAD's and the branches' first. It passes over every file that has changed
 * at `time` or since, as a command could have written that. Refs in a reftable are not read.
 */
void git_tips_read(const char *git_dir, struct timespec time, struct strings *tips);

#endif
