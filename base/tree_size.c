#include "base/tree_size.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/os.h"
#include "base/table.h"
#include "base/text.h"

enum {
    MAX_DEPTH = 128,
    BLOCK_SIZE = 512,
};

struct walk {
    struct tree_size size;
    size_t entries_left;
    /* The inodes with several names that have been counted. */
    struct table counted;
};

int time_compare(struct timespec left, struct timespec right)
{
    if (left.tv_sec != right.tv_sec)
        return left.tv_sec < right.tv_sec ? -1 : 1;
    return (left.tv_nsec > right.tv_nsec) - (left.tv_nsec < right.tv_nsec);
}

static void count(struct walk *walk, const struct stat *status)
{
    if (time_compare(os_changed(status), walk->size.changed) > 0)
        walk->size.changed = os_changed(status);
    if (S_ISREG(status->st_mode) && status->st_nlink > 1) {
        AUTO_FREE char *inode = xformat("%jx", (uintmax_t)status->st_ino);
        if (!table_add_once(&walk->counted, inode))
            return;
    }
    uint64_t allocated = (uint64_t)status->st_blocks * BLOCK_SIZE;
    uint64_t bytes = allocated > (uint64_t)status->st_size ? allocated : (uint64_t)status->st_size;
    walk->size.bytes += bytes < UINT64_MAX - walk->size.bytes ? bytes : 0;
}

/* The names are not listed first, so that the count of entries bounds the work. */
static void visit(struct walk *walk, int parent, const char *name, int depth)
{
    struct stat status;
    if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0) {
        walk->size.is_partial = walk->size.is_partial || errno != ENOENT;
        return;
    }
    count(walk, &status);
    if (!S_ISDIR(status.st_mode))
        return;
    AUTO_CLOSE int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *stream = fd >= 0 && depth < MAX_DEPTH ? fdopendir(fd) : NULL;
    if (!stream) {
        walk->size.is_partial = true;
        return;
    }
    int directory = take_fd(&fd);
    const struct dirent *entry = NULL;
    while ((entry = readdir(stream)) && walk->entries_left) {
        if (text_equal(entry->d_name, ".") || text_equal(entry->d_name, ".."))
            continue;
        walk->entries_left--;
        visit(walk, directory, entry->d_name, depth + 1);
    }
    walk->size.is_partial = walk->size.is_partial || entry != NULL;
    closedir(stream);
}

struct tree_size tree_measure(int directory, const char *name, size_t max_entries)
{
    struct walk walk = {.entries_left = max_entries};
    visit(&walk, directory, name, 0);
    table_release(&walk.counted);
    return walk.size;
}

char *size_describe(uint64_t bytes)
{
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB"};
    double amount = (double)bytes / 1024;
    size_t unit = 0;
    for (; amount >= 1024 && unit + 1 < COUNT_OF(units); unit++)
        amount /= 1024;
    return xformat("%.*f %s", unit ? 1 : 0, amount, units[unit]);
}
