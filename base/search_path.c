#include "base/search_path.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "base/route.h"

bool search_path_trusts(const char *path, const struct writable_places *writable)
{
    AUTO(route) route = {0};
    if (*path != '/' || !route_find(&route, path, NULL))
        return false;
    for (size_t i = 0; writable->roots && i < writable->roots->count; i++) {
        if (route_touches(&route, writable->roots->items[i]))
            return false;
    }
    return !writable->covers || !writable->covers(writable->data, path);
}

static void list_trusted(const char *list, const struct writable_places *writable,
                         struct strings *directories)
{
    strings_split(directories, list ? list : "", ":");
    for (size_t i = directories->count; i-- > 0;) {
        if (!search_path_trusts(directories->items[i], writable))
            strings_remove(directories, i);
    }
}

char *search_path_filter(const char *list, const struct writable_places *writable)
{
    AUTO(strings) directories = {0};
    list_trusted(list, writable, &directories);
    return strings_join(&directories, ":");
}

char *search_path_find(const char *list, const char *name, const struct writable_places *writable)
{
    AUTO(strings) directories = {0};
    list_trusted(list, writable, &directories);
    for (size_t i = 0; i < directories.count; i++) {
        AUTO_FREE char *program = path_join(directories.items[i], name);
        struct stat status;
        /* The program is checked too, since it may be a link into a writable place. */
        if (stat(program, &status) == 0 && S_ISREG(status.st_mode) && access(program, X_OK) == 0 &&
            search_path_trusts(program, writable))
            return take_text(&program);
    }
    return NULL;
}
