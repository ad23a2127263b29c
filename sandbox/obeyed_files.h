/* Finds the obeyed files that exist in a project, and where each really is. */
#ifndef SANDBOX_OBEYED_FILES_H
#define SANDBOX_OBEYED_FILES_H

#include <sys/stat.h>

#include "sandbox/plan/plan.h"

struct obeyed_file {
    /* The path by which a program finds the file, relative to the project. */
    char *path;
    struct route route;
    /* The status of `route.real`, which is zeroed if a link leads nowhere. */
    struct stat status;
    /* It is a folder whose entries are all in the list too. */
    bool is_listed;
};

struct obeyed_files {
    struct obeyed_file *items;
    size_t count;
};

/*
 * Adds the obeyed `path`, which is relative to the project, and for a folder what it holds, the
 * shallowest first and up to a limit. It follows links, but lists only what commands can write.
 */
void obeyed_files_add(struct obeyed_files *files, const struct plan *plan, const char *path);
/* Adds the obeyed files of the project's folders, the shallowest first and up to a limit. */
void obeyed_files_search(struct obeyed_files *files, const struct plan *plan);
void obeyed_files_release(struct obeyed_files *files);

#endif
