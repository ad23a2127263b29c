#include "sandbox/set_aside.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/random.h"
#include "base/sha256.h"
#include "base/stamp.h"
#include "base/text.h"

/* The number is the version of the format. Each entry is "DIGEST PATH" and a NUL. */
#define RECORDS "set-aside-1"

enum {
    MAX_DEPTH = 16,
    MAX_STAMPS_SIZE = 1 << 20,
};

static void add_stamps(const char *path, int depth, struct buffer *stamps)
{
    struct stat status;
    AUTO(strings) names = {0};
    if (stamps->length > MAX_STAMPS_SIZE || lstat(path, &status) != 0)
        return;
    stamp_describe(stamps, &status);
    if (S_ISDIR(status.st_mode) && depth < MAX_DEPTH)
        directory_list(AT_FDCWD, path, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *inner = path_join(path, names.items[i]);
        add_stamps(inner, depth + 1, stamps);
    }
}

/* Returns the entry for the file or folder as it is now. The caller frees it. */
static char *describe(const char *aside)
{
    AUTO(buffer) stamps = {0};
    add_stamps(aside, 0, &stamps);
    AUTO_FREE char *digest = sha256_hex(buffer_text(&stamps), stamps.length);
    return xformat("%s %s", digest, aside);
}

/* Safety lies in the move, which therefore stands even if it cannot be recorded. */
static void record(const struct host *host, const char *aside)
{
    AUTO_FREE char *file = host_project_state(host, RECORDS);
    AUTO_FREE char *directory = path_parent(file);
    AUTO_FREE char *entry = describe(aside);
    AUTO_CLOSE int fd = directory_make_private(directory, NULL)
                            ? open(file, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600)
                            : -1;
    if (fd >= 0)
        fd_write_all(fd, entry, strlen(entry) + 1);
}

char *set_aside_move(const struct host *host, int directory, const char *path)
{
    AUTO_FREE char *suffix = random_hex(4);
    AUTO_FREE char *aside = xformat("%s" SET_ASIDE_MARK "%s", path, suffix);
    if (renameat(directory, path_name(path), directory, path_name(aside)) != 0)
        return NULL;
    record(host, aside);
    return xstrdup(path_name(aside));
}

void set_aside_find(struct set_aside *found, const struct host *host)
{
    AUTO_FREE char *file = host_project_state(host, RECORDS);
    AUTO(buffer) content = {0};
    AUTO(strings) entries = {0};
    file_read(file, 64 * MIB, &content, NULL);
    strings_split_at_nul(&entries, buffer_text(&content), content.length);
    for (size_t i = 0; i < entries.count; i++) {
        const char *path = strchr(entries.items[i], '/');
        if (!path || !strstr(path_name(path), SET_ASIDE_MARK) || !file_mode(path))
            continue;
        AUTO_FREE char *now = describe(path);
        strings_add(&found->paths, path);
        if (!text_equal(now, entries.items[i]))
            strings_add(&found->changed, path);
    }
}

/* The mark and its suffix have one dot, which is their first character. */
char *set_aside_origin(const char *aside)
{
    return xstrndup(aside, (size_t)(strrchr(aside, '.') - aside));
}

bool set_aside_restore(const char *aside, struct error *error)
{
    AUTO_FREE char *parent = path_parent(aside);
    AUTO_FREE char *origin = set_aside_origin(aside);
    AUTO_FREE char *suffix = random_hex(4);
    AUTO_FREE char *replaced = xformat("%s.replaced-%s", path_name(origin), suffix);
    AUTO_CLOSE int directory = directory_open_real(parent);
    return (directory >= 0 &&
            (renameat(directory, path_name(origin), directory, replaced) == 0 || errno == ENOENT) &&
            renameat(directory, path_name(aside), directory, path_name(origin)) == 0) ||
           error_system(error, "cannot put back %s", origin);
}

void set_aside_release(struct set_aside *found)
{
    strings_release(&found->paths);
    strings_release(&found->changed);
}
