/* The other names of a file, so that a hard link is no way round a rule on a path. */
#ifndef AGENT_PERMISSIONS_HARD_LINKS_H
#define AGENT_PERMISSIONS_HARD_LINKS_H

#include "config/settings.h"
#include "sandbox/host.h"

/* The files that have several names. They are searched for once, when one is first asked about. */
struct hard_links {
    struct hard_link *items;
    size_t count;
    bool is_filled;
};

/*
 * Adds the other names of the real `path`, as far as they lie in the project or in a directory that
 * a restriction names. It adds none while `settings` restrict no path.
 */
void hard_links_find(struct hard_links *links, const struct settings *settings,
                     const struct host *host, const char *path, struct strings *names);
/* Adds the other names that the real `path` has in the project, whatever the settings restrict. */
void hard_links_in_project(const struct host *host, const char *path, struct strings *names);
void hard_links_release(struct hard_links *links);

#endif
