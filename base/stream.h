/* Moving bytes through a descriptor on the event loop, never blocking it. */
#ifndef BASE_STREAM_H
#define BASE_STREAM_H

#include "base/buffer.h"
#include "base/loop.h"

/* `bytes` is borrowed. A length of 0 is the end, after which the callback may free the reader. */
typedef void reader_callback(void *data, const char *bytes, size_t length);

/* A zeroed reader is closed. */
struct reader {
    struct watch watch;
    reader_callback *callback;
    void *data;
};

/* Takes ownership of `fd`, and closes it at the end of its input. */
void reader_open(struct reader *reader, struct loop *loop, int fd, reader_callback *callback,
                 void *data);
/* Delivers what has arrived so far, without waiting for a writer that is still there. */
void reader_catch_up(struct reader *reader);
/* Moves an open reader, and gives it another callback. */
void reader_move(struct reader *to, struct reader *from, reader_callback *callback, void *data);
/* Stops delivering, but lets the loop drain whoever still writes. */
void reader_abandon(struct reader *reader);
void reader_release(struct reader *reader);

/* A zeroed writer has nothing to send. */
struct writer {
    struct watch watch;
    struct buffer pending;
    size_t sent;
    /* If set, this is called from the loop once the bytes that had to wait are gone. */
    watch_callback *drained;
    void *data;
};

/* Writes to the borrowed, non-blocking `fd`. It queues what must wait, and drops it on an error. */
void writer_send(struct writer *writer, struct loop *loop, int fd, const void *bytes,
                 size_t length);
bool writer_is_idle(const struct writer *writer);
void writer_release(struct writer *writer);

#endif
