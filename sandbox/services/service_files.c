#include "sandbox/services/service_files.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"

void service_files_add(struct service_files *files, const char *name, const char *text)
{
    if (strings_contain(&files->names, name))
        return;
    strings_add(&files->names, name);
    strings_add(&files->texts, text);
}

void service_files_add_program(struct service_files *files, const char *name, const char *service)
{
    AUTO_FREE char *script = xformat("#!" CLIENT_PROGRAM " %s\n", service);
    service_files_add(files, name, script);
}

bool service_files_equal(const struct service_files *left, const struct service_files *right)
{
    return strings_equal(&left->names, &right->names) &&
           strings_equal(&left->texts, &right->texts) &&
           text_equal(buffer_text(&left->git_config), buffer_text(&right->git_config));
}

/* The files end with the launch, so they are not synced as `file_replace_at` would. */
static bool write_file(int directory, const char *name, const char *text, struct error *error)
{
    static const char draft[] = "draft";
    AUTO_CLOSE int fd = openat(directory, draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0700);
    bool is_written = fd >= 0 && fd_write_all(fd, text, strlen(text));
    /* A program cannot be run while it is open for writing. */
    fd_close(&fd);
    return (is_written && renameat(directory, draft, directory, name) == 0) ||
           error_system(error, "cannot write %s", name);
}

bool service_files_write(const struct service_files *files, int directory, struct error *error)
{
    for (size_t i = 0; i < files->names.count; i++) {
        if (!write_file(directory, files->names.items[i], files->texts.items[i], error))
            return false;
    }
    return write_file(directory, CLIENT_GIT_CONFIG, buffer_text(&files->git_config), error);
}

void service_files_release(struct service_files *files)
{
    buffer_release(&files->git_config);
    strings_release(&files->names);
    strings_release(&files->texts);
}
