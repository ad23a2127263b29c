/* Takes the wrapper's lines out of msb's standard error, and passes the command's own errors on. */
#ifndef SANDBOX_BACKENDS_MICROVM_PROGRESS_H
#define SANDBOX_BACKENDS_MICROVM_PROGRESS_H

#include "base/excerpt.h"
#include "base/loop.h"
#include "sandbox/supervisor/protocol.h"

/*
 * This must not move in memory once it is open. The guest writes what it reads, so none of it is
 * trusted.
 */
struct progress {
    /* The command's pid in the guest, or 0 until it has started. */
    long pid;
    /* What to report of the command's end. Its type is 0 until the guest has told. */
    struct message ending;
    /* What msb or the wrapper said, as far as that can be told from the command's errors. */
    struct excerpt messages;

    struct loop *loop;
    struct watch watch;
    int fd;
    bool merges_errors;
    char *mark;
    struct buffer unread;
    struct buffer unwritten;
};

/* Takes `fd`. With `merges_errors`, the command's own errors go to standard output instead. */
void progress_open(struct progress *progress, struct loop *loop, int fd, const char *job,
                   bool merges_errors);
/* Returns false once msb has closed its end, and everything has been passed on. */
bool progress_continues(const struct progress *progress);
void progress_release(struct progress *progress);

#endif
