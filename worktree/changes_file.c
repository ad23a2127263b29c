/* Changes in a file, which is written and read without holding large content in memory. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "worktree/changes.h"

/* A saved file has this line, then for each change "PATH\0" and twice "MODE LENGTH\0BYTES". */
#define HEADER "dgc-changes 1\n"

struct output {
    int fd;
    const char *file;
    /* Small items are gathered here, so that each does not take a write of its own. */
    struct buffer pending;
};

static void output_release(struct output *output)
{
    fd_close(&output->fd);
    buffer_release(&output->pending);
}

static bool flush(struct output *output, struct error *error)
{
    if (!fd_write_all(output->fd, output->pending.data, output->pending.length))
        return error_system(error, "cannot write %s", output->file);
    buffer_resize(&output->pending, 0);
    return true;
}

static bool write_version(struct output *output, const struct version *version, const char *path,
                          struct error *error)
{
    buffer_format(&output->pending, "%o %zu", (unsigned)version->mode, version_length(version));
    buffer_add_char(&output->pending, '\0');
    if (output->pending.length + version_length(version) > EXTENT_PART || version->large)
        return flush(output, error) && (version_copy_to(version, output->fd, path, error) ||
                                        error_wrap(error, "in %s", output->file));
    buffer_add(&output->pending, buffer_text(&version->bytes), version->bytes.length);
    return true;
}

static bool write_changes(struct output *output, const struct changes *changes, struct error *error)
{
    buffer_add_text(&output->pending, HEADER);
    for (size_t i = 0; i < changes->count; i++) {
        const struct change *change = &changes->items[i];
        buffer_add_with_nul(&output->pending, change->path);
        if (!write_version(output, &change->before, change->path, error) ||
            !write_version(output, &change->after, change->path, error))
            return false;
    }
    return flush(output, error);
}

bool changes_save(const struct changes *changes, const char *file, struct error *error)
{
    /* The name is fixed, so that the next save replaces what a crash has left. */
    AUTO_FREE char *temporary = xformat("%s.tmp", file);
    unlink(temporary);
    AUTO(output) output = {.fd = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600),
                           .file = file};
    if (output.fd < 0)
        return error_system(error, "cannot write %s", file);
    if (write_changes(&output, changes, error) &&
        ((fsync(output.fd) == 0 && renameat(AT_FDCWD, temporary, AT_FDCWD, file) == 0) ||
         error_system(error, "cannot write %s", file)))
        return true;
    unlink(temporary);
    return false;
}

struct input {
    FILE *stream;
    struct stat status;
};

/* Returns the text up to and with `end`, which the caller frees, or NULL if there is no `end`. */
static char *read_field(const struct input *input, char end)
{
    AUTO_FREE char *field = NULL;
    size_t capacity = 0;
    ssize_t length = getdelim(&field, &capacity, end, input->stream);
    return length > 0 && field[length - 1] == end ? take_text(&field) : NULL;
}

/* If the file is damaged, this fails and leaves errno as it was. */
static bool read_version(const struct input *input, struct version *version)
{
    AUTO_FREE char *numbers = read_field(input, '\0');
    char *end = NULL;
    if (!numbers)
        return false;
    version->mode = (mode_t)strtoul(numbers, &end, 8);
    size_t length = strtoul(end, &end, 10);
    off_t start = ftello(input->stream);
    if (*end || start > input->status.st_size || length > (size_t)(input->status.st_size - start))
        return false;
    if (length > MAX_HELD) {
        version->large = extent_open(fileno(input->stream), &input->status, start, length);
        return version->large && fseeko(input->stream, (off_t)length, SEEK_CUR) == 0;
    }
    size_t got = fread(buffer_reserve(&version->bytes, length), 1, length, input->stream);
    buffer_resize(&version->bytes, got);
    return got == length;
}

static bool read_changes(const struct input *input, struct changes *changes, const char *file,
                         struct error *error)
{
    AUTO_FREE char *header = read_field(input, '\n');
    if (!text_equal(header, HEADER))
        return error_set(error, "%s is in a format that this dgc does not know. Upgrade dgc", file);
    while (ftello(input->stream) < input->status.st_size) {
        AUTO(version) before = {0};
        AUTO(version) after = {0};
        errno = 0;
        AUTO_FREE char *path = read_field(input, '\0');
        if (!path || !read_version(input, &before) || !read_version(input, &after))
            return errno ? error_system(error, "cannot read %s", file)
                         : error_set(error, "%s is damaged", file);
        if (!changes_add(changes, path, &before, &after, error))
            return false;
    }
    return true;
}

bool changes_load(struct changes *changes, const char *file, struct error *error)
{
    struct input input = {.stream = fopen(file, "re")};
    if (!input.stream)
        return error_system(error, "cannot read %s", file);
    bool read = fstat(fileno(input.stream), &input.status) == 0
                    ? read_changes(&input, changes, file, error)
                    : error_system(error, "cannot read %s", file);
    fclose(input.stream);
    return read;
}
