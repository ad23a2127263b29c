#include "worktree/room.h"

#include <sys/statvfs.h>
#include <unistd.h>

#include "base/file.h"
#include "base/file_replace.h"
#include "base/path.h"

#define RESERVE (256 * KIB)
#define SCARCE ((int64_t)RESERVE)
#define PLENTY (4 * (int64_t)MIB)

int64_t room_left(const char *directory)
{
    struct statvfs disk;
    if (statvfs(directory, &disk) != 0 || !disk.f_blocks)
        return INT64_MAX;
    return (int64_t)(geteuid() == 0 ? disk.f_bfree : disk.f_bavail) * (int64_t)disk.f_frsize;
}

void room_tend_reserve(const char *directory)
{
    AUTO_FREE char *file = path_join(directory, "reserve");
    AUTO(buffer) filling = {0};
    int64_t left = room_left(directory);
    if (left < SCARCE)
        unlink(file);
    if (left < PLENTY || file_mode(file))
        return;
    while (filling.length < RESERVE)
        buffer_add_text(&filling, "dgc frees this file when the disk is full.\n");
    file_replace_private(file, &filling, NULL);
}
