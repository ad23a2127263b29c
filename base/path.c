#include "base/path.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"

char *path_join(const char *directory, const char *name)
{
    if (!*name || !*directory)
        return xstrdup(*name ? name : directory);
    /* This avoids printf, which would take much of the time of a walk through a large tree. */
    size_t length = strlen(directory) - text_ends_with(directory, "/");
    char *path = xrealloc(NULL, length + strlen(name) + 2, 1);
    stpcpy(path, directory);
    path[length] = '/';
    stpcpy(path + length + 1, name);
    return path;
}

char *path_expand(const char *path, const char *base, const char *home)
{
    if (home && path[0] == '~' && (path[1] == '/' || !path[1]))
        return path_join(home, path + 1 + strspn(path + 1, "/"));
    return path[0] == '/' ? xstrdup(path) : path_join(base, path);
}

char *path_tidy(const char *path)
{
    AUTO_FREE char *names = xstrdup(path);
    char *tidy = xcalloc(strlen(path) + 2, 1);
    char *end = tidy;
    for (char *name = NULL, *rest = names; (name = strsep(&rest, "/"));) {
        bool goes_up = text_equal(name, "..");
        if (*name && !goes_up && !text_equal(name, "."))
            end = stpcpy(stpcpy(end, "/"), name);
        while (goes_up && end > tidy && *--end != '/')
            continue;
    }
    stpcpy(end, end == tidy ? "/" : "");
    return tidy;
}

char *path_parent(const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return xstrdup("");
    return xstrndup(path, slash == path ? 1 : (size_t)(slash - path));
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_below(const char *path, const char *directory)
{
    const char *rest = text_after(path, directory);
    if (!rest || !*rest || text_equal(directory, "/"))
        return rest;
    return *rest == '/' ? rest + 1 : NULL;
}

bool path_within(const char *path, const char *directory)
{
    return path_below(path, directory) != NULL;
}

bool path_is_plain(const char *path)
{
    AUTO_FREE char *framed = xformat("/%s/", path);
    return !strstr(framed, "//") && !strstr(framed, "/./") && !strstr(framed, "/../");
}
