/* Tells by a file's change time, which no command can set, whether and when it has changed. */
#ifndef BASE_STAMP_H
#define BASE_STAMP_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>
#include <time.h>

#include "base/buffer.h"

/* A zeroed stamp matches no file. */
struct stamp {
    ino_t inode;
    int64_t changed_ns;
};

/* A time in which commands ran, by CLOCK_REALTIME. Its end is zero while they still do. */
struct period {
    struct timespec start;
    struct timespec end;
};

/*
 * Returns true if the file is sure to be as it was at the last call, and stamps it anew. `now` is a
 * time before `status` was read.
 */
bool stamp_renew(struct stamp *stamp, const struct stat *status, struct timespec now);
/* Returns true if the file's last change may have come at `time` or later. */
bool stamp_is_since(const struct stat *status, struct timespec time);
/* Returns true if it is sure to have come later. */
bool stamp_is_after(const struct stat *status, struct timespec time);
bool stamp_is_within(const struct stat *status, const struct period *period);
/* Adds a line that differs after any change, but one of the same size within the same tick. */
void stamp_describe(struct buffer *out, const struct stat *status);

#endif
