/*
 * dgc's record of a project: where it is, and whether a dgc runs in it. The stores are named by a
 * hash, so without this nothing could tell a deleted project from one whose disk is not mounted.
 */
#ifndef SANDBOX_PROJECT_RECORD_H
#define SANDBOX_PROJECT_RECORD_H

#include <stdint.h>

#include "sandbox/host.h"

/* The store with one folder for each project. Every dgc that runs in the project shares its lock.
 */
#define PROJECT_RECORDS "projects-1"
/* A store gets this after its name while it is removed, so that no half of one is ever used. */
#define REMOVAL_SUFFIX ".removing"

struct project_place {
    char *path;
    /* False when only the path is known, from elsewhere than a record. */
    bool is_recorded;
    uintmax_t file_system;
    uintmax_t parent_inode;
};

enum project_presence {
    PROJECT_PRESENT,
    PROJECT_GONE,
    /* It cannot be seen, but it may well exist. */
    PROJECT_OUT_OF_REACH,
};

/* Brings the record up to date. Returns its lock, which the caller closes, or -1 where dgc's state
 * cannot be written. */
int project_record_hold(const struct host *host);
/* Fills in the zeroed `place` from one project's `folder`. Returns false if that has no record. */
bool project_record_read(struct project_place *place, const char *folder);
/* With PROJECT_OUT_OF_REACH, `reason` says why. */
enum project_presence project_place_look(const struct project_place *place, struct error *reason);
void project_place_release(struct project_place *place);

#endif
