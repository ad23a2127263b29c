#include "sandbox/boundary/cache_use.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/child.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/file_replace.h"
#include "base/os.h"
#include "base/tree_size.h"
#include "sandbox/boundary/cache_lock.h"
#include "sandbox/boundary/cache_trim.h"
#include "sandbox/planning/kept_cache.h"

/* The first is as old as the last whole trim. The second has its sentences, each ended by a NUL. */
#define STAMP_FILE "cache-trimmed"
#define REPORT_FILE "cache-report"
#define LIMIT ((uint64_t)KEPT_CACHE_LIMIT_GIB << 30)

enum {
    HOUR = 60 * 60,
    DAY = 24 * HOUR,
    /* Measuring so many entries takes less time than starting a process for it. */
    FEW_ENTRIES = 100,
    LOWEST_PRIORITY = 19,
};

static void take_report(const struct host *host, struct strings *notices)
{
    AUTO_FREE char *file = cache_record_file(host, REPORT_FILE);
    AUTO(buffer) report = {0};
    if (file_read(file, MIB, &report, NULL) && unlink(file) == 0)
        strings_split_at_nul(notices, report.data, report.length);
}

void cache_use_begin(struct cache_use *use, const struct host *host, struct strings *notices)
{
    AUTO_FREE char *path = host_project_state(host, KEPT_CACHES);
    if (!kept_cache_is_possible(host, NULL) || !directory_make_private(path, NULL))
        return;
    /* A command can change this one mode, and would otherwise shut every later launch out. */
    if ((file_mode(path) & 0777) != 0700)
        chmod(path, 0700);
    if (use->host)
        return;
    *use = (struct cache_use){host, cache_lock_share(host)};
    take_report(host, notices);
}

static bool trim_is_due(const struct host *host)
{
    AUTO_FREE char *stamp = cache_record_file(host, STAMP_FILE);
    struct stat status;
    time_t now = time(NULL);
    if (file_status(AT_FDCWD, stamp, &status) && os_modified(&status).tv_sec <= now &&
        now - os_modified(&status).tv_sec < HOUR)
        return false;
    AUTO_FREE char *path = host_project_state(host, KEPT_CACHES);
    const struct tree_size size = tree_measure(AT_FDCWD, path, FEW_ENTRIES);
    AUTO_FREE char *store = host_project_state(host, TOOLS_STORE);
    const struct tree_size tools = tree_measure(AT_FDCWD, store, FEW_ENTRIES);
    return size.is_partial || tools.is_partial || size.bytes + tools.bytes > LIMIT;
}

static void trim_and_report(const struct host *host)
{
    AUTO(strings) sentences = {0};
    bool is_whole =
        cache_trim(host, LIMIT, time(NULL) - (time_t)KEPT_CACHE_SAFE_DAYS * DAY, &sentences);
    AUTO(buffer) report = {0};
    for (size_t i = 0; i < sentences.count; i++) {
        buffer_add_text(&report, sentences.items[i]);
        buffer_add_char(&report, '\0');
    }
    AUTO_FREE char *file = cache_record_file(host, REPORT_FILE);
    AUTO_FREE char *stamp = cache_record_file(host, STAMP_FILE);
    if (report.length)
        file_replace_private(file, &report, NULL);
    if (is_whole)
        file_replace_private(stamp, &(struct buffer){0}, NULL);
}

/* The process has none of dgc's descriptors, nor its session or directory, so nothing waits for it.
 */
static void start_trim(const struct host *host)
{
    const int fds[] = {-1, -1, -1};
    pid_t pid = child_fork(fds, COUNT_OF(fds), NULL);
    if (pid > 0)
        child_wait(pid);
    if (pid != 0)
        return;
    setsid();
    if (fork() == 0 && chdir("/") == 0) {
        setpriority(PRIO_PROCESS, 0, LOWEST_PRIORITY);
        trim_and_report(host);
    }
    _exit(0);
}

void cache_use_release(struct cache_use *use)
{
    const struct host *host = use->host;
    if (!host)
        return;
    use->host = NULL;
    AUTO(buffer) visit = {0};
    bool is_last = use->lock >= 0 && cache_lock_enter(use->lock, &visit);
    fd_close(&use->lock);
    if (is_last && trim_is_due(host))
        start_trim(host);
}
