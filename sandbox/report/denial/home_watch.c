#include "sandbox/report/denial/home_watch.h"

#include <fcntl.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/os.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/boundary/tool_store.h"

enum {
    MAX_PATHS = 500
};

/* Tools write in these places by themselves, and nobody expects the files to last. */
static const char *const caches[] = {
    ".cache",  ".npm",     ".cargo",        ".rustup",         ".m2",
    ".gradle", "go",       ".config/go",    ".local/state",    "Library",
    ".gnupg",  ".lesshst", ".bash_history", ".python_history", ".wget-hsts",
    NULL};

static int64_t time_of(const char *path, mode_t *mode)
{
    struct stat status = {0};
    file_status(AT_FDCWD, path, &status);
    *mode = status.st_mode;
    return (int64_t)((uint64_t)os_changed(&status).tv_sec * 1000000000U +
                     (uint64_t)os_changed(&status).tv_nsec);
}

static void record(struct home_watch *watch, const char *path)
{
    mode_t mode = 0;
    AUTO(strings) names = {0};
    const char *in_home = path_below(path, watch->home);
    if (watch->paths.count == MAX_PATHS || text_in(in_home, caches) ||
        tool_store_will_keep(watch->home, in_home))
        return;
    watch->times = array_grow(watch->times, watch->paths.count, sizeof(*watch->times));
    watch->times[watch->paths.count] = time_of(path, &mode);
    strings_add(&watch->paths, path);
    if (S_ISDIR(mode))
        directory_list(AT_FDCWD, path, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *child = path_join(path, names.items[i]);
        record(watch, child);
    }
}

void home_watch_release(struct home_watch *watch)
{
    free_pointer(&watch->home);
    free_pointer(&watch->times);
    strings_release(&watch->paths);
    read_set_release(&watch->reads);
}

void home_watch_start(struct home_watch *watch, const char *home)
{
    home_watch_release(watch);
    watch->home = xstrdup(home);
    if (!watch->has_told)
        record(watch, home);
}

static bool is_unchanged(const struct home_watch *watch, const char *path, int64_t time)
{
    for (size_t i = 0; i < watch->paths.count; i++) {
        if (text_equal(watch->paths.items[i], path))
            return watch->times[i] == time;
    }
    return false;
}

static bool has_changed(struct home_watch *watch)
{
    mode_t mode = 0;
    size_t same = 0;
    if (!watcher_begin(watch->watcher, &watch->reads))
        return false;
    while (same < watch->paths.count &&
           time_of(watch->paths.items[same], &mode) == watch->times[same])
        same++;
    watcher_end(watch->watcher);
    return same < watch->paths.count;
}

char *home_watch_check(struct home_watch *watch)
{
    mode_t mode = 0;
    if (watch->has_told || !has_changed(watch))
        return NULL;
    read_set_release(&watch->reads);
    AUTO(home_watch) before = *watch;
    *watch = (struct home_watch){.watcher = before.watcher};
    home_watch_start(watch, before.home);
    for (size_t i = 0; i < watch->paths.count; i++) {
        const char *path = watch->paths.items[i];
        if (!is_unchanged(&before, path, time_of(path, &mode)) && !S_ISDIR(mode)) {
            watch->has_told = true;
            return xstrdup(path_below(path, watch->home));
        }
    }
    return NULL;
}
