#include "base/stream.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/file.h"

/* Returns how much was delivered. */
static size_t read_once(struct reader *reader)
{
    AUTO_FREE char *bytes = xrealloc(NULL, 64 * KIB, 1);
    ssize_t got = read(reader->watch.fd, bytes, 64 * KIB);
    if (got < 0 && (errno == EAGAIN || errno == EINTR))
        return 0;
    size_t length = got > 0 ? (size_t)got : 0;
    if (!length)
        reader_release(reader);
    reader->callback(reader->data, bytes, length);
    return length;
}

static void on_readable(void *data)
{
    read_once(data);
}

void reader_open(struct reader *reader, struct loop *loop, int fd, reader_callback *callback,
                 void *data)
{
    fd_set_nonblocking(fd);
    reader->callback = callback;
    reader->data = data;
    watch_readable(&reader->watch, loop, fd, on_readable, reader);
}

void reader_catch_up(struct reader *reader)
{
    int waiting = 0;
    if (!watch_is_active(&reader->watch) || ioctl(reader->watch.fd, FIONREAD, &waiting) != 0)
        return;
    for (size_t done = 0; done < (size_t)waiting;) {
        size_t length = read_once(reader);
        if (!length)
            return;
        done += length;
    }
}

void reader_move(struct reader *to, struct reader *from, reader_callback *callback, void *data)
{
    if (watch_is_active(&from->watch))
        reader_open(to, from->watch.loop, from->watch.fd, callback, data);
    watch_stop(&from->watch);
}

void reader_abandon(struct reader *reader)
{
    if (watch_is_active(&reader->watch))
        loop_discard(reader->watch.loop, reader->watch.fd);
    watch_stop(&reader->watch);
}

void reader_release(struct reader *reader)
{
    if (watch_is_active(&reader->watch))
        close(reader->watch.fd);
    watch_stop(&reader->watch);
}

/* Returns true when nothing is left to send. */
static bool send_pending(struct writer *writer, int fd)
{
    while (writer->sent < writer->pending.length) {
        ssize_t written =
            write(fd, writer->pending.data + writer->sent, writer->pending.length - writer->sent);
        if (written >= 0)
            writer->sent += (size_t)written;
        else if (errno == EAGAIN)
            return false;
        else if (errno != EINTR)
            break;
    }
    writer_release(writer);
    return true;
}

static void on_writable(void *data)
{
    struct writer *writer = data;
    if (send_pending(writer, writer->watch.fd) && writer->drained)
        writer->drained(writer->data);
}

void writer_send(struct writer *writer, struct loop *loop, int fd, const void *bytes, size_t length)
{
    buffer_add(&writer->pending, bytes, length);
    if (writer_is_idle(writer) && !send_pending(writer, fd))
        watch_writable(&writer->watch, loop, fd, on_writable, writer);
}

bool writer_is_idle(const struct writer *writer)
{
    return !watch_is_active(&writer->watch);
}

void writer_release(struct writer *writer)
{
    watch_stop(&writer->watch);
    buffer_release(&writer->pending);
    writer->sent = 0;
}
