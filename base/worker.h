/* Blocking work in a forked child, so that the loop keeps turning and the work can be ended. */
#ifndef BASE_WORKER_H
#define BASE_WORKER_H

#include <sys/types.h>

#include "base/error.h"
#include "base/stream.h"

/* Runs in the child, on a copy of dgc's memory and with none of its descriptors. */
typedef void worker_task(void *data, struct buffer *result);
/* `result` is borrowed, and NULL when the child was stopped or crashed. May free the worker. */
typedef void worker_done(void *data, const struct buffer *result);

/* Zeroed, it is idle. */
struct worker {
    pid_t pid;
    struct reader reader;
    struct buffer result;
    worker_done *done;
    void *data;
};

bool worker_start(struct worker *worker, struct loop *loop, worker_task *task, worker_done *done,
                  void *data, struct error *error);
/* Asks the child to end; `done` follows from the loop. */
void worker_stop(const struct worker *worker);
/* Ends the child without calling `done`. */
void worker_release(struct worker *worker);

#endif
