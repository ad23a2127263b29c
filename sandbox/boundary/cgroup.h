/* One control group below dgc's own, for one controller. Whatever binds dgc so binds it too. */
#ifndef SANDBOX_BOUNDARY_CGROUP_H
#define SANDBOX_BOUNDARY_CGROUP_H

#include <stdint.h>

#include "base/error.h"

/* Zeroed, it is not made. */
struct cgroup {
    char *path;
    /* Locked while it is in use, which is how a later launch tells what a crash left. */
    int lock;
    /* It is of cgroup v2, where one group has all the controllers. */
    bool is_unified;
};

/*
 * Under cgroup v2, a group with processes in it cannot share out its controllers. So if dgc is
 * alone in a group that it may write, it moves one level down. Otherwise this does nothing.
 */
void cgroup_make_room(void);

/* Also removes what crashed launches left beside it. */
bool cgroup_make(struct cgroup *cgroup, const char *controller, struct error *error);
bool cgroup_has(const struct cgroup *cgroup, const char *file);
bool cgroup_set(const struct cgroup *cgroup, const char *file, uint64_t value, struct error *error);
/* The number after `name` in a file of counters; 0 if there is none. */
uint64_t cgroup_count(const struct cgroup *cgroup, const char *file, const char *name);
/* A process joins by writing "0" to the result, which the caller closes. -1 with errno. */
int cgroup_open_procs(const struct cgroup *cgroup);
/* Removes it. Its processes must have been ended. */
void cgroup_release(struct cgroup *cgroup);

#endif
