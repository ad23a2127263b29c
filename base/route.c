#include "base/route.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/os.h"
#include "base/path.h"
#include "base/text.h"

enum {
    MAX_LINKS = 40
};

/* Removes the first name from `*rest` and returns it, or NULL at the end. */
static char *next_name(char **rest)
{
    const char *start = *rest + strspn(*rest, "/");
    size_t length = strcspn(start, "/");
    char *name = length ? xstrndup(start, length) : NULL;
    replace_text(rest, xstrdup(start + length));
    return name;
}

static bool follow_link(struct route *route, const char *link, const char *stored, char **rest)
{
    if (route->links.count == MAX_LINKS) {
        errno = ELOOP;
        return false;
    }
    char *target = file_link_target(AT_FDCWD, stored);
    if (!target)
        return false;
    strings_add(&route->links, link);
    strings_push(&route->targets, target);
    replace_text(rest, xformat("%s/%s", target, *rest));
    if (target[0] == '/')
        replace_text(&route->real, xstrdup("/"));
    return true;
}

static bool enter(struct route *route, const char *name, char **rest, route_view *view,
                  const void *data)
{
    AUTO_FREE char *next = NULL;
    if (text_equal(name, ".."))
        next = path_parent(route->real);
    else
        next = path_join(route->real, text_equal(name, ".") ? "" : name);
    AUTO_FREE char *stored = view ? view(data, next) : xstrdup(next);
    struct stat status = {0};
    file_note_read(AT_FDCWD, stored, READ_ENTRY);
    if (lstat(stored, &status) != 0 && !file_is_missing(errno))
        return false;
    if (S_ISLNK(status.st_mode))
        return follow_link(route, next, stored, rest);
    route->mode = status.st_mode;
    replace_text(&route->real, take_text(&next));
    return true;
}

bool route_find_in_view(struct route *route, const char *path, route_view *view, const void *data,
                        struct error *error)
{
    AUTO_FREE char *rest = xstrdup(path);
    route_release(route);
    route->real = xstrdup("/");
    route->mode = S_IFDIR;
    for (;;) {
        AUTO_FREE char *name = next_name(&rest);
        if (!name)
            return true;
        if (!enter(route, name, &rest, view, data))
            return error_system(error, "cannot examine %s", path);
    }
}

/* This shortcut takes one call for a path without links, of which each survey asks about many. */
static bool find_direct(struct route *route, const char *path)
{
    struct stat status = {0};
    AUTO_CLOSE int fd = os_open_direct(AT_FDCWD, path, 0);
    /* After a name that is missing, `..` may lead back to what exists. */
    if (fd < 0 ? errno != ENOENT || strstr(path, "..") : fstat(fd, &status) != 0)
        return false;
    route_release(route);
    route->real = path_tidy(path);
    route->mode = status.st_mode;
    return true;
}

bool route_find(struct route *route, const char *path, struct error *error)
{
    return (*path == '/' && find_direct(route, path)) ||
           route_find_in_view(route, path, NULL, NULL, error);
}

bool route_touches(const struct route *route, const char *directory)
{
    for (size_t i = 0; i < route->links.count; i++) {
        if (path_within(route->links.items[i], directory))
            return true;
    }
    return path_within(route->real, directory);
}

void route_release(struct route *route)
{
    free_pointer(&route->real);
    strings_release(&route->links);
    strings_release(&route->targets);
}

char *route_locate(const char *path)
{
    AUTO(route) route = {0};
    return route_find(&route, path, NULL) ? take_text(&route.real) : path_tidy(path);
}

char *route_real_path(const char *path)
{
    AUTO(route) route = {0};
    if (*path == '/' && find_direct(&route, path))
        return route.mode ? take_text(&route.real) : NULL;
    file_note_read(AT_FDCWD, path, READ_TARGET);
    return realpath(path, NULL);
}
