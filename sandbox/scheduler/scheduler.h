/* Opens and closes boundaries as the policy requires, and starts each job in the right one. */
#ifndef SANDBOX_SCHEDULER_SCHEDULER_H
#define SANDBOX_SCHEDULER_SCHEDULER_H

#include "sandbox/boundary/cache_use.h"
#include "sandbox/boundary/channel.h"
#include "sandbox/boundary/storage.h"
#include "sandbox/network/gateway.h"
#include "sandbox/report/denial/home_watch.h"
#include "sandbox/services/services.h"

struct scheduler {
    struct loop *loop;
    const struct host *host;
    struct policy policy;
    sandbox_notice *notice;
    void *data;
    char *conversation;

    /* The lock on the project's record, which keeps `dgc clean` away from its stores, or -1. */
    int record;
    struct storage storage[LANE_COUNT];
    struct cache_use cache;
    struct boundary *boundaries;
    struct channel *channels;
    unsigned last_id;
    /* The user asked for the next job before any boundary was surveyed. */
    bool expects_job;
    struct watch settling;
    /* Why the last boundary did not open. */
    struct error failure;
    /* File tools need a plan even when no boundary is open. This one is built once it has a host.
     */
    struct plan plan;
    struct strings warnings_given;
    /* It is lent to every plan. */
    struct watcher watcher;
    struct gateway gateway;
    struct services services;
    struct home_watch home_watch;
};

/* Borrows `loop` and `host`, and copies `policy`. The scheduler must not move afterwards. */
void scheduler_init(struct scheduler *scheduler, struct loop *loop, const struct host *host,
                    const struct policy *policy, sandbox_notice *notice, void *data);
/* Blocks until every process is gone. */
/* Does the work of `sandbox_end_jobs`. */
void scheduler_end_jobs(struct scheduler *scheduler, const char *reason);
void scheduler_release(struct scheduler *scheduler);
/* Blocks only until the jobs that have more rights than `policy` are gone. */
void scheduler_set_policy(struct scheduler *scheduler, const struct policy *policy);

/* These two do the work of `sandbox_plan` and `sandbox_judge`. */
const struct plan *scheduler_plan(struct scheduler *scheduler, struct error *error);
enum objection scheduler_judge(struct scheduler *scheduler, const char *directory,
                               char *const *argv, char **reason);

/* Both return, borrowed, the boundary in which the lane's next job would run. The first gives NULL
 * if there is none, and the second then opens one. */
struct boundary *scheduler_find_boundary(const struct scheduler *scheduler, enum lane lane);
struct boundary *scheduler_get_boundary(struct scheduler *scheduler, enum lane lane);
/* Returns the new job's channel, which the scheduler owns. */
struct channel *scheduler_spawn(struct scheduler *scheduler, const struct job_spec *spec);

#endif
