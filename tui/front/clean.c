#include "tui/front/clean.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/os.h"
#include "base/path.h"
#include "base/route.h"
#include "base/text.h"
#include "base/tree_size.h"
#include "config/personal.h"
#include "sandbox/project.h"
#include "tui/front/stores.h"
#include "tui/safe_text.h"

/* A kind that is not here is listed by its folder's name, and is never removed. */
static const struct kind {
    const char *folder;
    const char *label;
    bool is_removable;
} kinds[] = {
    {"set-aside-1", "set-aside list", false},
    {"checkpoints", "checkpoints", true},
    {"cache", "cache", true},
    {"tools-1", "installed tools", true},
    {"remotes-1", "remotes' cache", true},
    {"worktrees", "kept tasks", false},
    {"applying", "merge journal", false},
    {"git", "git's private copies", false},
    {PERSONAL_STORE, "your settings", false},
    {PROJECT_RECORDS, "record", false},
    {"without-repository-1", "no-repository mark", false},
};

struct cleaning {
    bool is_dry;
    bool has_failed;
    uint64_t total;
    uint64_t freed;
};

static struct kind find_kind(const char *folder)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (text_equal(kinds[i].folder, folder))
            return kinds[i];
    }
    return (struct kind){folder, folder, false};
}

/* A path may hold a newline, which must not pass for a line of the list. */
static PRINTF_LIKE(1) void print_line(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = xvformat(format, arguments);
    va_end(arguments);
    AUTO_FREE char *safe = safe_text(text);
    for (const char *at = safe; *at; at++) {
        if (*at == '\n')
            fputs("^J", stdout);
        else
            putchar(*at);
    }
    putchar('\n');
}

static void print_row(const char *label, struct tree_size size, const char *remark)
{
    AUTO_FREE char *amount = size_describe(size.bytes);
    print_line("  %-22s %10s%s%s%s", label, amount, size.is_partial ? " or more" : "",
               remark ? "  " : "", remark ? remark : "");
}

static struct tree_size measure(struct cleaning *cleaning, const char *path)
{
    const struct tree_size size = tree_measure(AT_FDCWD, path, SIZE_MAX);
    cleaning->total += size.bytes;
    return size;
}

/* Locks the folder, if `path` is one, and puts what the caller must close in `*lock`. Returns false
 * when another process holds it. */
static bool claim(const char *path, int *lock)
{
    *lock = directory_lock(AT_FDCWD, path);
    return *lock >= 0 || errno != EWOULDBLOCK;
}

static bool remove_store(const char *path)
{
    if (text_ends_with(path, REMOVAL_SUFFIX))
        return directory_remove_tree(AT_FDCWD, path);
    AUTO_FREE char *aside = xformat("%s" REMOVAL_SUFFIX, path);
    /* A full disk, which is when this is most needed, may have no room for the new name. */
    return directory_remove_tree(AT_FDCWD, rename(path, aside) == 0 ? aside : path);
}

/* Removes the store unless it is in use, and prints its row. Returns whether it is gone. */
static bool reclaim(struct cleaning *cleaning, const char *label, const char *path)
{
    const struct tree_size size = measure(cleaning, path);
    AUTO_CLOSE int lock = -1;
    if (!claim(path, &lock)) {
        print_row(label, size, "in use");
        return false;
    }
    if (!cleaning->is_dry && !remove_store(path)) {
        AUTO_FREE char *cause = xformat("cannot remove %s: %s", path, strerror(errno));
        print_row(label, size, cause);
        cleaning->has_failed = true;
        return false;
    }
    cleaning->freed += size.bytes;
    print_row(label, size, cleaning->is_dry ? "would be removed" : "removed");
    return true;
}

/* Prints the project's heading. Returns true when it is gone, and then holds its `record`. */
static bool is_orphaned(const struct stored_project *project, const char *record, int *lock)
{
    const char *path = project->place.path;
    if (!path) {
        print_line("%s (left alone: its path is unknown)", project->hash);
        return false;
    }
    AUTO(error) reason = {0};
    enum project_presence presence = project_place_look(&project->place, &reason);
    if (presence == PROJECT_GONE && !claim(record, lock)) {
        print_line("%s (gone, but left alone: a dgc still runs there)", path);
        return false;
    }
    if (presence == PROJECT_OUT_OF_REACH)
        print_line("%s (stored as %s; left alone: %s)", path, project->hash, reason.message);
    else
        print_line("%s%s", path, presence == PROJECT_GONE ? " (gone)" : "");
    return presence == PROJECT_GONE;
}

static void clean_project(struct cleaning *cleaning, const struct stored_project *project,
                          const char *state)
{
    AUTO_FREE char *record = xformat("%s/" PROJECT_RECORDS "/%s", state, project->hash);
    AUTO_CLOSE int lock = -1;
    bool is_gone = is_orphaned(project, record, &lock);
    bool keeps_something = !is_gone;
    for (size_t i = 0; i < project->paths.count; i++) {
        const char *path = project->paths.items[i];
        const struct kind kind = find_kind(project->kinds.items[i]);
        if (text_equal(path, record))
            continue;
        bool is_due = is_gone && kind.is_removable;
        if (!is_due)
            print_row(kind.label, measure(cleaning, path), is_gone ? "kept" : NULL);
        if (!is_due || !reclaim(cleaning, kind.label, path))
            keeps_something = true;
    }
    if (!strings_contain(&project->paths, record))
        return;
    /* The record names the other stores, so it goes last. */
    const char *label = find_kind(PROJECT_RECORDS).label;
    fd_close(&lock);
    if (keeps_something)
        print_row(label, measure(cleaning, record), is_gone ? "kept" : NULL);
    else
        reclaim(cleaning, label, record);
}

/* An earlier removal's remains go first, since they stand where a store is moved to. */
static void clean_remains(struct cleaning *cleaning, const struct strings *remains)
{
    if (remains->count)
        print_line("Unfinished removals");
    for (size_t i = 0; i < remains->count; i++) {
        AUTO_FREE char *folder = path_parent(remains->items[i]);
        const struct kind kind = find_kind(path_name(folder));
        if (kind.is_removable || text_equal(kind.folder, PROJECT_RECORDS))
            reclaim(cleaning, kind.label, remains->items[i]);
        else
            print_row(kind.label, measure(cleaning, remains->items[i]), "kept");
    }
}

static void list_shared(struct cleaning *cleaning, const struct strings *shared, const char *state)
{
    if (shared->count)
        print_line("Of no one project, in %s", state);
    /* The entries of one folder stand together, and make one row. */
    struct tree_size sum = {0};
    for (size_t i = 0; i < shared->count; i++) {
        const char *below = path_below(shared->items[i], state);
        AUTO_FREE char *name = xstrndup(below, strcspn(below, "/"));
        AUTO_FREE char *folder = path_join(state, name);
        const struct tree_size size = measure(cleaning, shared->items[i]);
        sum.bytes += size.bytes;
        sum.is_partial = sum.is_partial || size.is_partial;
        if (i + 1 < shared->count && path_within(shared->items[i + 1], folder))
            continue;
        print_row(name, sum, NULL);
        sum = (struct tree_size){0};
    }
}

static void print_summary(const struct cleaning *cleaning)
{
    AUTO_FREE char *total = size_describe(cleaning->total);
    AUTO_FREE char *freed = size_describe(cleaning->freed);
    if (!cleaning->freed)
        print_line("Nothing was removed. dgc stores %s.", total);
    else
        print_line("%s %s of %s.", cleaning->is_dry ? "dgc clean would free" : "Freed", freed,
                   total);
}

int clean_main(const struct arguments *arguments)
{
    AUTO(host) host = {0};
    AUTO(error) error = {0};
    /* The working directory may itself be a project that is gone. */
    AUTO_FREE char *directory = route_real_path(".");
    if (!host_discover_home(&host, environ, directory ? directory : "/", &error)) {
        complain("%s", error.message);
        return STATUS_FAILED;
    }
    AUTO(stores) stores = {0};
    stores_find(&stores, &host);
    struct cleaning cleaning = {.is_dry = arguments->dry_run};
    clean_remains(&cleaning, &stores.remains);
    for (size_t i = 0; i < stores.count; i++)
        clean_project(&cleaning, &stores.projects[i], host.state);
    list_shared(&cleaning, &stores.shared, host.state);
    print_summary(&cleaning);
    bool is_printed = fflush(stdout) == 0;
    for (size_t i = 0; i < stores.problems.count; i++)
        complain("%s", stores.problems.items[i]);
    return is_printed && !cleaning.has_failed && !stores.problems.count ? STATUS_DONE
                                                                        : STATUS_FAILED;
}
