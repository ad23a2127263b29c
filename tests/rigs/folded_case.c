/* Makes `lstat` ignore the case of an absolute path, as on the usual volume of macOS. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

/* Respells the name that follows `slash` in `path`, if its directory has it in any case. */
static void respell(const char *path, char *slash)
{
    size_t length = strcspn(slash + 1, "/");
    char *parent = strndup(path, (size_t)(slash + 1 - path));
    DIR *directory = opendir(parent);
    free(parent);
    if (!directory)
        return;
    for (const struct dirent *entry = readdir(directory); entry; entry = readdir(directory)) {
        if (strlen(entry->d_name) == length && strncasecmp(entry->d_name, slash + 1, length) == 0)
            memmove(slash + 1, entry->d_name, length);
    }
    closedir(directory);
}

int lstat(const char *file, struct stat *buf)
{
    int result = fstatat(AT_FDCWD, file, buf, AT_SYMLINK_NOFOLLOW);
    if (result == 0 || errno != ENOENT)
        return result;
    char *path = strdup(file);
    for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
        respell(path, slash);
    result = fstatat(AT_FDCWD, path, buf, AT_SYMLINK_NOFOLLOW);
    free(path);
    return result;
}
