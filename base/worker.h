/* Blocking work in a forked child, so that the loop keeps turning and the work can be ended. */
#ifndef BASE_WORKER_H
#define BASE_WORKER_H

#include <sys/types.h>

#include "base/error.h"
#include "base/json.h"
#include "base/stream.h"

/* Runs in the child, on a copy of dgc's memory and with none of its descriptors. The worker takes
 * the result, which is NULL on failure. */
typedef json_t *worker_task(void *data, struct error *error);
/* One of `result` and `failure` is NULL; both are borrowed. It may free or restart the worker. */
typedef void worker_done(void *data, json_t *result, const char *failure);

/* A zeroed worker is idle. */
struct worker {
    pid_t pid;
    struct reader reader;
    struct buffer answer;
    worker_done *done;
    void *data;
    /* Why the child could not be started, until the timer has passed that to `done`. */
    struct error start_error;
    struct watch start_error_timer;
};

/* Starts the task. `done` always follows from the loop, also when no child could be started. */
void worker_start(struct worker *worker, struct loop *loop, worker_task *task, worker_done *done,
                  void *data);
/* Sends the child SIGTERM. `done` still follows, with a failure unless the work was complete. */
void worker_stop(const struct worker *worker);
/* Ends the child without calling `done`. */
void worker_release(struct worker *worker);

#endif
