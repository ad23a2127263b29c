/* Where a path really leads, and each symbolic link on the way. */
#ifndef BASE_ROUTE_H
#define BASE_ROUTE_H

#include <sys/types.h>

#include "base/error.h"
#include "base/strings.h"

struct route {
    /* This path has no links. From the first missing name on, it is as it was written. */
    char *real;
    /* The st_mode of `real`, or 0 when that does not exist. */
    mode_t mode;
    /* The real path of each link that was followed, and beside it that link's text. */
    struct strings links;
    struct strings targets;
};

/* Returns the place on this machine that holds `path`. The caller frees the result. */
typedef char *route_view(const void *data, const char *path);

/* Resolves the absolute `path`. A missing file is no failure, but being unable to tell is. */
bool route_find(struct route *route, const char *path, struct error *error);
bool route_find_in_view(struct route *route, const char *path, route_view *view, const void *data,
                        struct error *error);
/* Returns whether the route's end, or any link on it, lies within `directory`. */
bool route_touches(const struct route *route, const char *directory);
void route_release(struct route *route);

/* Returns where the absolute `path` leads, or it tidied if that is unknown. The caller frees it. */
char *route_locate(const char *path);
/* Returns the real path of something that exists, else NULL. The caller frees it. */
char *route_real_path(const char *path);

#endif
