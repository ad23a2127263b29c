/* A worker whose answer is JSON, or an error. */
#ifndef BASE_ERRAND_H
#define BASE_ERRAND_H

#include "base/json.h"
#include "base/worker.h"

/* Runs in the child, as a `worker_task` does. NULL on failure. */
typedef json_t *errand_work(void *data, struct error *error);
/* Both are borrowed, and one of them is NULL. May free the errand, or start it again. */
typedef void errand_done(void *data, json_t *result, const char *failure);

/* Zeroed, it is idle. */
struct errand {
    struct worker worker;
    errand_work *work;
    errand_done *done;
    void *data;
    struct error refusal;
    struct watch refusing;
};

/* `done` always follows from the loop. */
void errand_start(struct errand *errand, struct loop *loop, errand_work *work, errand_done *done,
                  void *data);
/* Hastens the end. */
void errand_stop(const struct errand *errand);
/* Ends the child without calling `done`. */
void errand_release(struct errand *errand);

#endif
