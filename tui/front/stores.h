/* What dgc has stored, by project. Each store is one opaque folder, named by a project's hash. */
#ifndef TUI_FRONT_STORES_H
#define TUI_FRONT_STORES_H

#include "sandbox/project_record.h"

struct stored_project {
    char *hash;
    /* Its path is NULL where nothing that dgc has stored gives it. */
    struct project_place place;
    /* The path of each store, and beside it its kind: the folder's name in dgc's state. */
    struct strings paths;
    struct strings kinds;
};

struct stores {
    /* They are in the order of their paths, with the unknown ones last. */
    struct stored_project *projects;
    size_t count;
    /* The paths of what belongs to no one project. */
    struct strings shared;
    /* The paths of what a removal is at work on, or has left. */
    struct strings remains;
    /* Why each folder that could not be listed is left out. */
    struct strings problems;
};

/* Fills in the zeroed `stores`. It changes nothing, and passes over any file that is damaged. */
void stores_find(struct stores *stores, const struct host *host);
void stores_release(struct stores *stores);

#endif
