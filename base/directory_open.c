/* The functions of directory.h that open a directory through no link. */
#include "base/directory.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "base/os.h"
#include "base/path.h"
#include "base/text.h"

static int walk(int root, const char *path, mode_t make_mode)
{
    path += strspn(path, "/");
    if (!*path)
        return os_open_handle(root, ".", O_DIRECTORY);
    const bool is_plain = !strstr(path, "..");
    int direct = is_plain ? os_open_direct(root, path, O_DIRECTORY) : -1;
    if (direct >= 0 || (is_plain && errno == ENOENT && !make_mode))
        return direct;
    AUTO(strings) names = {0};
    strings_split(&names, path, "/");
    AUTO_CLOSE int current = -1;
    for (size_t i = 0; i < names.count; i++) {
        if (text_equal(names.items[i], "..")) {
            errno = EXDEV;
            return -1;
        }
        int parent = i ? current : root;
        int next = os_open_handle(parent, names.items[i], O_DIRECTORY);
        if (next < 0 && errno == ENOENT && make_mode &&
            (mkdirat(parent, names.items[i], make_mode) == 0 || errno == EEXIST))
            next = os_open_handle(parent, names.items[i], O_DIRECTORY);
        fd_close(&current);
        if (next < 0)
            return -1;
        current = next;
    }
    return take_fd(&current);
}

int directory_open_below(int root, const char *path)
{
    return walk(root, path, 0);
}

int directory_open_parent(int root, const char *path)
{
    AUTO_FREE char *parent = path_parent(path);
    return walk(root, parent, 0);
}

int directory_make_below(int root, const char *path, mode_t mode)
{
    return walk(root, path, mode);
}

int directory_open_real(const char *path)
{
    bool is_plain = *path == '/' && !strstr(path, "..");
    int direct = is_plain ? os_open_direct(AT_FDCWD, path, O_DIRECTORY) : -1;
    AUTO_CLOSE int root = direct < 0 ? os_open_handle(AT_FDCWD, "/", O_DIRECTORY) : -1;
    return root < 0 ? direct : walk(root, path, 0);
}
