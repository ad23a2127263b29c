/* The functions of os.h that tell of changes to files. Here none is told, so callers look again. */
#include "base/os.h"

#include <errno.h>

int os_changes_open(void)
{
    errno = ENOSYS;
    return -1;
}

int os_changes_add(int changes, const char *path, unsigned kinds)
{
    (void)changes;
    (void)path;
    (void)kinds;
    errno = ENOSYS;
    return -1;
}

void os_changes_remove(int changes, int watch)
{
    (void)changes;
    (void)watch;
}

void os_changes_read(int changes, os_change_callback *callback, void *data)
{
    (void)changes;
    callback(data, -1, OS_ATTRIBUTES, NULL);
}

size_t os_changes_limit(void)
{
    return 0;
}

enum os_reports os_changes_reported(const char *path)
{
    (void)path;
    return OS_REPORTS_NOTHING;
}

int os_mount_changes_open(void)
{
    errno = ENOSYS;
    return -1;
}

bool os_folds_case(const char *directory)
{
    (void)directory;
    return true;
}

bool os_may_have_writer(int fd, const char *path)
{
    (void)fd;
    (void)path;
    return true;
}

char *os_path_of(int directory)
{
    (void)directory;
    return NULL;
}
