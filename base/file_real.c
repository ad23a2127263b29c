#include "base/file_real.h"

#include <fcntl.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"

bool file_read_real(const char *path, size_t limit, struct buffer *out, struct error *error)
{
    AUTO_FREE char *parent = path_parent(path);
    AUTO_CLOSE int directory = directory_open_real(parent);
    if (directory < 0)
        return error_system(error, "cannot read %s", path);
    return file_read_at(directory, path_name(path), limit, out, error);
}

bool file_create_real(const char *path, mode_t mode, const struct buffer *content,
                      struct error *error)
{
    AUTO_FREE char *parent = path_parent(path);
    AUTO_CLOSE int root = directory_open_real("/");
    AUTO_CLOSE int directory = directory_make_below(root, parent, 0700);
    AUTO_CLOSE int fd = directory < 0 ? -1
                                      : openat(directory, path_name(path),
                                               O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    return (fd >= 0 && fd_write_all(fd, content->data, content->length)) ||
           error_system(error, "cannot write %s", path);
}

bool file_create_lines(const char *directory, const char *name, mode_t mode, const char *text,
                       struct error *error)
{
    AUTO_FREE char *path = path_join(directory, name);
    AUTO(buffer) content = {0};
    buffer_add_text(&content, text);
    buffer_end_line(&content);
    return file_create_real(path, mode, &content, error);
}
