#include "tui/keep/wire.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/file.h"

/* A call holds a command and an environment, each of which the kernel has passed to a program. */
#define MAX_BODY (64 * MIB)

void wire_end_open(struct wire_end *end, int socket)
{
    *end = (struct wire_end){.is_open = true, .socket = socket, .fds = {-1, -1, -1, -1}};
    fd_set_nonblocking(socket);
}

static void drop_frame(struct wire_end *end)
{
    for (size_t i = 0; i < COUNT_OF(end->fds); i++)
        fd_close(&end->fds[i]);
    strings_release(&end->words);
}

static enum wire_progress progress_after_failure(void)
{
    return errno == EAGAIN || errno == EINTR ? WIRE_INCOMPLETE : WIRE_ENDED;
}

enum wire_progress wire_read(struct wire_end *end)
{
    /* The end of the stream sets no errno. */
    errno = 0;
    if (!end->has_header) {
        drop_frame(end);
        if (!message_receive(end->socket, &end->header, end->fds))
            return progress_after_failure();
        if (end->header.value < 0 || (size_t)end->header.value > MAX_BODY)
            return WIRE_ENDED;
        end->has_header = true;
    }
    while (end->body.length < (size_t)end->header.value) {
        size_t missing = (size_t)end->header.value - end->body.length;
        ssize_t got = read(end->socket, buffer_reserve(&end->body, missing), missing);
        if (got <= 0)
            return got ? progress_after_failure() : WIRE_ENDED;
        buffer_resize(&end->body, end->body.length + (size_t)got);
    }
    strings_split_at_nul(&end->words, buffer_text(&end->body), end->body.length);
    buffer_release(&end->body);
    end->has_header = false;
    return WIRE_FRAME;
}

enum wire_progress wire_await(struct wire_end *end, int limit_ms)
{
    enum wire_progress progress = WIRE_INCOMPLETE;
    while (progress == WIRE_INCOMPLETE &&
           poll(&(struct pollfd){.fd = end->socket, .events = POLLIN}, 1, limit_ms) != 0)
        progress = wire_read(end);
    return progress;
}

static struct message compose(enum keep_frame type, const struct strings *words,
                              struct buffer *body)
{
    for (size_t i = 0; words && i < words->count; i++)
        buffer_add_with_nul(body, words->items[i]);
    return (struct message){(int32_t)type, (int32_t)body->length};
}

bool wire_send(const struct wire_end *end, enum keep_frame type, const struct strings *words,
               const int *fds, size_t fd_count)
{
    AUTO(buffer) body = {0};
    return message_send(end->socket, compose(type, words, &body), fds, fd_count) &&
           fd_write_all(end->socket, body.data, body.length);
}

void wire_post(struct wire_end *end, struct loop *loop, enum keep_frame type,
               const struct strings *words)
{
    AUTO(buffer) body = {0};
    AUTO(buffer) frame = {0};
    const struct message header = compose(type, words, &body);
    buffer_add(&frame, &header, sizeof(header));
    buffer_add(&frame, buffer_text(&body), body.length);
    writer_send(&end->writer, loop, end->socket, frame.data, frame.length);
}

const char *wire_word(const struct wire_end *end, size_t index)
{
    return index < end->words.count ? end->words.items[index] : "";
}

int wire_number(const struct wire_end *end, size_t index)
{
    return (int)strtol(wire_word(end, index), NULL, 10);
}

void wire_end_release(struct wire_end *end)
{
    if (!end->is_open)
        return;
    watch_stop(&end->watch);
    writer_release(&end->writer);
    drop_frame(end);
    buffer_release(&end->body);
    close(end->socket);
    *end = (struct wire_end){0};
}
