#include "sandbox/plan/stores.h"

#include <fcntl.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/route.h"
#include "sandbox/plan/sensitive.h"

/* People link a store, or single keys in it, to a folder of dotfiles. Adds the real paths. */
static void list_places(const struct host *host, const struct credential_store *store,
                        struct strings *places)
{
    AUTO_FREE char *named = path_join(host->home, store->path);
    AUTO_FREE char *real = route_real_path(named);
    AUTO(strings) names = {0};
    if (!real || S_ISCHR(file_mode(real)))
        return;
    strings_add(places, real);
    directory_list(AT_FDCWD, real, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *entry = path_join(real, names.items[i]);
        AUTO_FREE char *target = S_ISLNK(file_mode(entry)) ? route_real_path(entry) : NULL;
        if (target && !S_ISCHR(file_mode(target)))
            strings_add(places, target);
    }
}

static const char *find_content(const struct host *host, const char *path, bool also_above)
{
    AUTO_FREE char *real = route_locate(path);
    for (const struct credential_store *store = credential_stores; store->path; store++) {
        AUTO(strings) places = {0};
        list_places(host, store, &places);
        for (size_t i = 0; i < places.count; i++) {
            /* A plan covers the store itself, which comes first, inside a wider grant. It does not
             * cover what the store links to. */
            bool above_counts = also_above || i > 0;
            if (path_within(real, places.items[i]) ||
                (above_counts && path_within(places.items[i], real)))
                return store->content;
        }
    }
    return NULL;
}

const char *stores_content_at(const struct host *host, const char *path)
{
    return find_content(host, path, false);
}

bool stores_are_near(const struct host *host, const char *path)
{
    return find_content(host, path, true) != NULL;
}
