#include "sandbox/git/tips.h"

#include <fcntl.h>
#include <string.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/os.h"
#include "base/path.h"
#include "base/table.h"
#include "base/tree_size.h"
#include "sandbox/git/layout.h"
#include "sandbox/git/names.h"

enum {
    MAX_DEPTH = 16,
    MAX_FILES = 20000,
    MAX_TIPS = 20000,
    MAX_FILE_SIZE = 32 << 20,
};

struct reading {
    struct timespec time;
    size_t files;
    struct strings *tips;
    struct table seen;
};

/* A ref's line starts with one name, and a reflog's with two. */
static void add_names(struct reading *reading, const char *line)
{
    for (size_t length = git_name_length(line); length; length = git_name_length(line)) {
        AUTO_FREE char *name = xstrndup(line, length);
        if (reading->seen.count < MAX_TIPS && table_add_once(&reading->seen, name))
            strings_push(reading->tips, take_text(&name));
        line += length + (line[length] == ' ');
    }
}

/* The time is taken from the open file after the read, so it holds for what was read. */
static void read_file(struct reading *reading, int directory, const char *name)
{
    AUTO_CLOSE int fd = openat(directory, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    AUTO(buffer) text = {0};
    AUTO(strings) lines = {0};
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0 || status.st_size > MAX_FILE_SIZE)
        return;
    size_t size = (size_t)status.st_size;
    if (!fd_read_all(fd, buffer_reserve(&text, size), size) || fstat(fd, &status) != 0 ||
        time_compare(os_changed(&status), reading->time) >= 0)
        return;
    buffer_resize(&text, size);
    strings_split(&lines, buffer_text(&text), "\n");
    for (size_t i = 0; i < lines.count; i++)
        add_names(reading, lines.items[i]);
}

static void read_entry(struct reading *reading, int directory, const char *name, int depth)
{
    struct stat status;
    if (++reading->files > MAX_FILES || fstatat(directory, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return;
    if (S_ISREG(status.st_mode))
        read_file(reading, directory, name);
    if (!S_ISDIR(status.st_mode) || depth == MAX_DEPTH)
        return;
    AUTO_CLOSE int inner = directory_open_below(directory, name);
    AUTO(strings) names = {0};
    directory_list(inner, ".", &names);
    for (size_t i = 0; i < names.count; i++)
        read_entry(reading, inner, names.items[i], depth + 1);
}

static void read_path(struct reading *reading, const char *git_dir, const char *name)
{
    AUTO_CLOSE int top = directory_open_real(git_dir);
    AUTO_CLOSE int parent = top < 0 ? -1 : directory_open_parent(top, name);
    if (parent >= 0)
        read_entry(reading, parent, path_name(name), 0);
}

void git_tips_read(const char *git_dir, struct timespec time, struct strings *tips)
{
    AUTO_FREE char *pointer = git_read_path(git_dir, "commondir");
    AUTO_FREE char *shared = pointer ? route_real_path(pointer) : NULL;
    const char *common_dir = shared ? shared : git_dir;
    struct reading reading = {time, .tips = tips};
    read_path(&reading, git_dir, "HEAD");
    read_path(&reading, common_dir, "refs");
    read_path(&reading, common_dir, "packed-refs");
    read_path(&reading, git_dir, "FETCH_HEAD");
    read_path(&reading, common_dir, "logs/refs/stash");
    read_path(&reading, git_dir, "logs/HEAD");
    table_release(&reading.seen);
}
