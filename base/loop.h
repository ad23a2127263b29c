/* The event loop. A callback may start, stop and free any watch, its own included. */
#ifndef BASE_LOOP_H
#define BASE_LOOP_H

#include <stdbool.h>
#include <stdint.h>

struct loop;
typedef void watch_callback(void *data);

/*
 * A watch is embedded in its owner, which must stop it before moving or freeing it. A zeroed watch
 * is stopped.
 */
struct watch {
    struct loop *loop;
    struct watch *next;
    int fd;
    short events;
    int64_t deadline_ms;
    bool ready;
    watch_callback *callback;
    void *data;
};

struct loop *loop_new(void);
void loop_free(struct loop *loop);
/* Waits until something is ready, and runs the callbacks of all that is. */
void loop_step(struct loop *loop);
/* Steps as `loop_step` does, but waits `limit_ms` at most. */
void loop_step_within(struct loop *loop, int64_t limit_ms);
/* Takes `fd`, and reads and drops what arrives until its end, so that no writer blocks. */
void loop_discard(struct loop *loop, int fd);

/* These borrow `fd`, and replace what the watch waited for before. */
void watch_readable(struct watch *watch, struct loop *loop, int fd, watch_callback *callback,
                    void *data);
void watch_writable(struct watch *watch, struct loop *loop, int fd, watch_callback *callback,
                    void *data);
/* Calls back once, after the delay. With no delay, that is in the next step. */
void watch_timer(struct watch *watch, struct loop *loop, int64_t delay_ms, watch_callback *callback,
                 void *data);
void watch_stop(struct watch *watch);
bool watch_is_active(const struct watch *watch);

/* Returns milliseconds on a clock that never goes back. */
int64_t clock_ms(void);
void fd_set_nonblocking(int fd);

#endif
