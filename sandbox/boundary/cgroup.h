/* One control group for one controller. It lies below dgc's own, so dgc's limits bind it too. */
#ifndef SANDBOX_BOUNDARY_CGROUP_H
#define SANDBOX_BOUNDARY_CGROUP_H

#include <stdint.h>

#include "base/error.h"

/* A zeroed struct stands for no group, and is safe to release. */
struct cgroup {
    char *path;
    /*
     * The group's directory, locked while in use, so that a later launch can tell what a crash
     * left.
     */
    int lock;
    /* True under cgroup v2, where one group has all the controllers. */
    bool is_unified;
};

/*
 * Under cgroup v2, a group with processes in it cannot share out its controllers. So if dgc is
 * alone in a group that it may write, it moves one level down. Otherwise this does nothing.
 */
void cgroup_make_room(void);

/* Makes a group for `controller`, and removes the groups that crashed launches left beside it. */
bool cgroup_make(struct cgroup *cgroup, const char *controller, struct error *error);
bool cgroup_has(const struct cgroup *cgroup, const char *file);
bool cgroup_set(const struct cgroup *cgroup, const char *file, uint64_t value, struct error *error);
/* Returns the number after `name` in a file of counters, or 0 if there is none. */
uint64_t cgroup_count(const struct cgroup *cgroup, const char *file, const char *name);
/*
 * Opens cgroup.procs, to which a process writes "0" to join. The caller closes it. A failure
 * returns -1 and sets errno.
 */
int cgroup_open_procs(const struct cgroup *cgroup);
/* Removes the group. Its processes must have been ended. */
void cgroup_release(struct cgroup *cgroup);

#endif
