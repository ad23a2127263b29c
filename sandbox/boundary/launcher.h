/*
 * The process that a backend starts, such as bubblewrap or a driver, from its start through the
 * supervisor's hello to its end. Only `launcher_wait` blocks.
 */
#ifndef SANDBOX_BOUNDARY_LAUNCHER_H
#define SANDBOX_BOUNDARY_LAUNCHER_H

#include "base/stream.h"
#include "sandbox/backends/backend.h"

enum launcher_event {
    /* The supervisor is ready, and `inside` is set. */
    LAUNCHER_HELLO,
    /* The text is a driver's progress, for the user. */
    LAUNCHER_NOTICE,
    /* The text says why the supervisor can no longer be relied on. */
    LAUNCHER_FAULT,
    /* Every process is gone, and the text is what they printed. */
    LAUNCHER_ENDED,
};

/* The owner sets the first four members, and the descriptors to -1. */
struct launcher {
    struct loop *loop;
    const struct backend *backend;
    /* It is called from the loop, and may stop or start the launcher. `text` is borrowed. */
    void (*heard)(void *data, enum launcher_event event, const char *text);
    void *data;

    pid_t pid;
    int control;
    int log_fd;
    struct inside inside;
    /* What a driver said of itself, or NULL. */
    char *details;
    struct watch answer;
    struct watch timer;
    struct reader log_reader;
    struct buffer log;
};

/* Fills in the supervisor and the descriptors of `launch`, and opens the backend with it. */
bool launcher_start(struct launcher *launcher, struct launch launch, struct error *error);
/* Asks a running launcher to end, and later kills it. LAUNCHER_ENDED follows from the loop. */
void launcher_stop(struct launcher *launcher);
/* Blocks until a stopped launcher has reported LAUNCHER_ENDED. */
void launcher_wait(struct launcher *launcher);

#endif
