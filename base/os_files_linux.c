/* The part of base/os.h that puts one file in the place of another, for Linux. */
#include <errno.h>
#include <linux/limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/xattr.h>

#include "base/memory.h"
#include "base/os.h"
#include "base/text.h"

static bool rename_with(int directory, const char *from, const char *to, unsigned flags)
{
    if (renameat2(directory, from, directory, to, flags) == 0)
        return true;
    if (errno == EINVAL)
        errno = ENOSYS;
    return false;
}

bool os_exchange(int directory, const char *one, const char *other)
{
    return rename_with(directory, one, other, RENAME_EXCHANGE);
}

bool os_rename_to_new(int directory, const char *from, const char *to)
{
    return rename_with(directory, from, to, RENAME_NOREPLACE);
}

/* These vouch for the old content, and a write in place would drop or renew them too. */
static bool belongs_to_content(const char *name)
{
    return text_in(
        name, (const char *const[]){"security.capability", "security.ima", "security.evm", NULL});
}

static bool copy_attribute(int from, int to, const char *name)
{
    AUTO_FREE char *value = xcalloc(XATTR_SIZE_MAX, 1);
    ssize_t length = fgetxattr(from, name, value, XATTR_SIZE_MAX);
    if (length < 0)
        return errno == ENODATA;
    /* Where a security module forbids setting its label, it has chosen one itself. */
    return fsetxattr(to, name, value, (size_t)length, 0) == 0 || text_after(name, "security.");
}

bool os_is_opaque(int directory)
{
    char mark = 0;
    return fgetxattr(directory, "user.overlay.opaque", &mark, 1) == 1 && mark == 'y';
}

bool os_copy_attributes(int from, int to)
{
    AUTO_FREE char *list = xcalloc(XATTR_LIST_MAX, 1);
    ssize_t length = flistxattr(from, list, XATTR_LIST_MAX);
    if (length < 0)
        return errno == ENOTSUP;
    /* A new file inherits its directory's default ACL, which the old one may not have. */
    fremovexattr(to, "system.posix_acl_access");
    for (const char *name = list; name < list + length; name += strlen(name) + 1) {
        if (!belongs_to_content(name) && !copy_attribute(from, to, name))
            return false;
    }
    return true;
}
