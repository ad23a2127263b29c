#include "base/watcher.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/os.h"
#include "base/path.h"
#include "base/watch_tree.h"

/* The user's editor needs watches too, and the limit is for all their programs together. */
void watcher_start(struct watcher *watcher)
{
    if (watcher->was_started)
        return;
    watcher->was_started = true;
    watcher->owner = getpid();
    watcher->tree = watch_tree_open(watcher->limit ? watcher->limit : os_changes_limit() / 2);
}

bool watcher_is_on(const struct watcher *watcher)
{
    return watcher && watcher->tree;
}

bool watcher_is_current(struct watcher *watcher, const struct read_set *reads)
{
    if (!watcher_is_on(watcher))
        return false;
    if (watcher->reads)
        return reads->is_current;
    if (watcher->owner != getpid())
        watcher->tree = NULL;
    else if (!watch_tree_update(watcher->tree))
        watcher_release(watcher);
    return watcher->tree && reads->is_current;
}

static void on_read(void *data, int directory, const char *name, unsigned kind)
{
    struct watcher *watcher = data;
    if (!watcher->reads->is_current)
        return;
    AUTO_FREE char *base = *name == '/' || directory == AT_FDCWD ? NULL : os_path_of(directory);
    AUTO_FREE char *joined = base ? path_join(base, name) : NULL;
    const char *path = joined ? joined : name;
    if (*path == '/' && !(kind & READ_UNSTABLE))
        watch_tree_add(watcher->tree, path, kind, watcher->reads);
    else
        read_set_expire(watcher->reads);
}

bool watcher_begin(struct watcher *watcher, struct read_set *reads)
{
    if (watcher_is_current(watcher, reads))
        return false;
    if (!watcher_is_on(watcher))
        return true;
    read_set_renew(reads);
    reads->interrupted = watcher->reads;
    watcher->reads = reads;
    file_observe_reads(on_read, watcher);
    return true;
}

bool watcher_begin_part(struct watcher *watcher, const char *name)
{
    return !watcher_is_on(watcher) || watcher_begin(watcher, read_set_part(watcher->reads, name));
}

void watcher_repeat(struct watcher *watcher)
{
    if (watcher_is_on(watcher))
        read_set_expire(watcher->reads);
}

void watcher_end(struct watcher *watcher)
{
    if (!watcher_is_on(watcher))
        return;
    watcher->reads = watcher->reads->interrupted;
    if (!watcher->reads)
        file_observe_reads(NULL, NULL);
}

void watcher_release(struct watcher *watcher)
{
    if (watcher->tree)
        watch_tree_close(watcher->tree);
    watcher->tree = NULL;
}
