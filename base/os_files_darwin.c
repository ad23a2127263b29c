/* The part of base/os.h that puts one file in the place of another, for macOS. */
#include <copyfile.h>
#include <errno.h>
#include <stdio.h>

#include "base/os.h"

static bool rename_with(int directory, const char *from, const char *to, unsigned flags)
{
    if (renameatx_np(directory, from, directory, to, flags) == 0)
        return true;
    if (errno == ENOTSUP)
        errno = ENOSYS;
    return false;
}

bool os_exchange(int directory, const char *one, const char *other)
{
    return rename_with(directory, one, other, RENAME_SWAP);
}

bool os_rename_to_new(int directory, const char *from, const char *to)
{
    return rename_with(directory, from, to, RENAME_EXCL);
}

bool os_is_opaque(int directory)
{
    (void)directory;
    return false;
}

bool os_copy_attributes(int from, int to)
{
    return fcopyfile(from, to, NULL, COPYFILE_XATTR | COPYFILE_ACL) == 0 || errno == ENOTSUP;
}
