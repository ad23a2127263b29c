#include "sandbox/backends/microvm/progress.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "sandbox/backends/microvm/pump.h"
#include "sandbox/backends/microvm/scripts.h"

enum {
    MAX_LINE = 64
};

static void take_line(struct progress *progress, const char *line)
{
    const char *pid = text_after(line, "started ");
    const char *status = text_after(line, "exited ");
    if (pid && !progress->pid)
        progress->pid = strtol(pid, NULL, 10);
    else if (status && progress->pid)
        progress->ending =
            (struct message){REPORT_EXITED, (int32_t)(strtol(status, NULL, 10) & 255)};
    else if (text_equal(line, "directory"))
        progress->ending = (struct message){REPORT_BAD_DIRECTORY, ENOENT};
    else if (text_equal(line, "missing"))
        progress->ending = (struct message){REPORT_CANNOT_EXECUTE, ENOENT};
    else if (text_equal(line, "denied"))
        progress->ending = (struct message){REPORT_CANNOT_EXECUTE, EACCES};
}

static void take_plain(struct progress *progress, const char *bytes, size_t length)
{
    if (progress->pid && !progress->merges_errors)
        buffer_add(&progress->unwritten, bytes, length);
    else
        excerpt_add(&progress->messages, bytes, length);
}

/* Returns how many bytes it consumed, or 0 if it needs more to tell what they are. */
static size_t take_some(struct progress *progress, const char *bytes, size_t length)
{
    size_t mark_length = strlen(progress->mark);
    bool is_marked =
        memcmp(bytes, progress->mark, length < mark_length ? length : mark_length) == 0;
    const char *end = is_marked ? memchr(bytes, '\n', length) : NULL;
    if (end) {
        AUTO_FREE char *line = xstrndup(bytes + mark_length, (size_t)(end - bytes) - mark_length);
        take_line(progress, line);
        return (size_t)(end - bytes) + 1;
    }
    if (is_marked && length < MAX_LINE && progress->fd >= 0)
        return 0;
    const char *next = memchr(bytes + 1, SCRIPTS_MARK, length - 1);
    size_t plain = next ? (size_t)(next - bytes) : length;
    take_plain(progress, bytes, plain);
    return plain;
}

static void watch_next(struct progress *progress);

static void on_readable(void *data)
{
    struct progress *progress = data;
    struct buffer *unread = &progress->unread;
    ssize_t got = read(progress->fd, buffer_reserve(unread, 64 * KIB), 64 * KIB);
    if (got > 0)
        buffer_resize(unread, unread->length + (size_t)got);
    else if (got == 0 || errno != EINTR)
        fd_close(&progress->fd);
    size_t done = 0;
    for (size_t taken = 1; taken && done < unread->length; done += taken)
        taken = take_some(progress, unread->data + done, unread->length - done);
    buffer_drop_front(unread, done);
    watch_next(progress);
}

static void on_writable(void *data)
{
    struct progress *progress = data;
    if (!pump_write_some(STDERR_FILENO, &progress->unwritten))
        buffer_release(&progress->unwritten);
    watch_next(progress);
}

static void watch_next(struct progress *progress)
{
    if (progress->unwritten.length)
        watch_writable(&progress->watch, progress->loop, STDERR_FILENO, on_writable, progress);
    else if (progress->fd >= 0)
        watch_readable(&progress->watch, progress->loop, progress->fd, on_readable, progress);
    else
        watch_stop(&progress->watch);
}

void progress_open(struct progress *progress, struct loop *loop, int fd, const char *job,
                   bool merges_errors)
{
    *progress = (struct progress){.messages.limit = 2 * KIB,
                                  .loop = loop,
                                  .fd = fd,
                                  .merges_errors = merges_errors,
                                  .mark = xformat("%c%s ", SCRIPTS_MARK, job)};
    watch_next(progress);
}

bool progress_continues(const struct progress *progress)
{
    return watch_is_active(&progress->watch);
}

void progress_release(struct progress *progress)
{
    if (progress->loop)
        fd_close(&progress->fd);
    watch_stop(&progress->watch);
    excerpt_release(&progress->messages);
    buffer_release(&progress->unread);
    buffer_release(&progress->unwritten);
    free_pointer(&progress->mark);
}
