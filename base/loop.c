#include "base/loop.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"

struct loop {
    struct watch *first;
};

int64_t clock_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void fd_set_nonblocking(int fd)
{
    fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_NONBLOCK);
}

bool watch_is_active(const struct watch *watch)
{
    return watch->loop != NULL;
}

void watch_stop(struct watch *watch)
{
    if (!watch->loop)
        return;
    struct watch **link = &watch->loop->first;
    while (*link != watch)
        link = &(*link)->next;
    *link = watch->next;
    *watch = (struct watch){0};
}

static void start(struct watch *watch, struct watch settings)
{
    watch_stop(watch);
    *watch = settings;
    struct watch **link = &watch->loop->first;
    while (*link)
        link = &(*link)->next;
    *link = watch;
}

void watch_readable(struct watch *watch, struct loop *loop, int fd, watch_callback *callback,
                    void *data)
{
    start(watch,
          (struct watch){loop, .fd = fd, .events = POLLIN, .callback = callback, .data = data});
}

void watch_writable(struct watch *watch, struct loop *loop, int fd, watch_callback *callback,
                    void *data)
{
    start(watch,
          (struct watch){loop, .fd = fd, .events = POLLOUT, .callback = callback, .data = data});
}

void watch_timer(struct watch *watch, struct loop *loop, int64_t delay_ms, watch_callback *callback,
                 void *data)
{
    int64_t deadline = clock_ms() + delay_ms;
    start(watch, (struct watch){loop, .fd = -1, .deadline_ms = deadline, .callback = callback,
                                .data = data});
}

static int poll_timeout(const struct loop *loop)
{
    int64_t now = clock_ms();
    int64_t nearest = -1;
    for (const struct watch *watch = loop->first; watch; watch = watch->next) {
        int64_t left = watch->deadline_ms > now ? watch->deadline_ms - now : 0;
        if (!watch->events && (nearest < 0 || left < nearest))
            nearest = left;
    }
    return nearest > INT_MAX ? INT_MAX : (int)nearest;
}

static void mark_ready(struct loop *loop)
{
    AUTO_FREE struct pollfd *fds = NULL;
    size_t count = 0;
    for (const struct watch *watch = loop->first; watch; watch = watch->next) {
        fds = array_grow(fds, count, sizeof(*fds));
        fds[count++] = (struct pollfd){.fd = watch->fd, .events = watch->events};
    }
    if (poll(fds, (nfds_t)count, poll_timeout(loop)) < 0)
        return;
    int64_t now = clock_ms();
    size_t index = 0;
    for (struct watch *watch = loop->first; watch && index < count; watch = watch->next, index++)
        watch->ready = watch->events ? fds[index].revents != 0 : watch->deadline_ms <= now;
}

void loop_step(struct loop *loop)
{
    mark_ready(loop);
    struct watch *watch = loop->first;
    while (watch) {
        if (!watch->ready) {
            watch = watch->next;
            continue;
        }
        struct watch fired = *watch;
        watch->ready = false;
        if (!watch->events)
            watch_stop(watch);
        fired.callback(fired.data);
        /* The search starts over, since the callback may have changed the list. */
        watch = loop->first;
    }
}

static void do_nothing(void *data)
{
    (void)data;
}

void loop_step_within(struct loop *loop, int64_t limit_ms)
{
    struct watch timer = {0};
    watch_timer(&timer, loop, limit_ms, do_nothing, NULL);
    loop_step(loop);
    watch_stop(&timer);
}

static void end_discarding(struct watch *watch)
{
    close(watch->fd);
    watch_stop(watch);
    free(watch);
}

static void discard_some(void *data)
{
    struct watch *watch = data;
    AUTO_FREE char *bytes = xrealloc(NULL, 64 * KIB, 1);
    ssize_t got = read(watch->fd, bytes, 64 * KIB);
    if (got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR))
        end_discarding(watch);
}

void loop_discard(struct loop *loop, int fd)
{
    struct watch *watch = xcalloc(1, sizeof(*watch));
    watch_readable(watch, loop, fd, discard_some, watch);
}

struct loop *loop_new(void)
{
    return xcalloc(1, sizeof(struct loop));
}

void loop_free(struct loop *loop)
{
    for (struct watch *watch = loop ? loop->first : NULL, *next = NULL; watch; watch = next) {
        next = watch->next;
        if (watch->callback == discard_some)
            end_discarding(watch);
        else
            watch_stop(watch);
    }
    free(loop);
}
