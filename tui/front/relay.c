#include "tui/front/relay.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/file.h"

#define CHUNK (16 * KIB)

/* These reads take more than a terminal holds, so that catching up ends although a writer goes
 * on. */
enum {
    MAX_CATCH_UP_READS = 256
};

static int first_terminal(int first, int second, int third)
{
    if (isatty(first))
        return first;
    return isatty(second) ? second : third;
}

bool relay_is_needed(void)
{
    return isatty(first_terminal(STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO));
}

bool relay_is_open(const struct relay *relay)
{
    return relay->loop != NULL;
}

static bool show_some(struct relay *relay)
{
    AUTO_FREE char *bytes = xrealloc(NULL, CHUNK, 1);
    ssize_t got = read(relay->master, bytes, CHUNK);
    if (got > 0)
        fd_write_all(relay->screen, bytes, (size_t)got);
    else if (got == 0 || (errno != EAGAIN && errno != EINTR))
        watch_stop(&relay->output);
    return got > 0;
}

static void on_output(void *data)
{
    show_some(data);
}

static void on_keys(void *data);

static void listen_for_keys(void *data)
{
    struct relay *relay = data;
    if (relay->raw)
        watch_readable(&relay->keys, relay->loop, relay->keyboard, on_keys, relay);
}

static void on_keys(void *data)
{
    struct relay *relay = data;
    AUTO_FREE char *bytes = xrealloc(NULL, CHUNK, 1);
    ssize_t got = read(relay->keyboard, bytes, CHUNK);
    if (got > 0)
        writer_send(&relay->typed, relay->loop, relay->master, bytes, (size_t)got);
    bool ended = got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR);
    /* A long paste waits in the user's terminal until the command has read what came before. */
    if (ended || !writer_is_idle(&relay->typed))
        watch_stop(&relay->keys);
}

void relay_copy_size(const struct relay *relay)
{
    struct winsize size;
    if (relay_is_open(relay) && ioctl(relay->screen, TIOCGWINSZ, &size) == 0)
        ioctl(relay->master, TIOCSWINSZ, &size);
}

void relay_open(struct relay *relay, struct loop *loop, int master, int slave)
{
    *relay = (struct relay){
        .loop = loop,
        .master = master,
        .keyboard = first_terminal(STDIN_FILENO, STDERR_FILENO, STDOUT_FILENO),
        .screen = first_terminal(STDOUT_FILENO, STDERR_FILENO, STDIN_FILENO),
        .typed = {.drained = listen_for_keys, .data = relay},
    };
    if (tcgetattr(relay->keyboard, &relay->saved) == 0)
        tcsetattr(slave, TCSANOW, &relay->saved);
    relay_copy_size(relay);
    fd_set_nonblocking(master);
    watch_readable(&relay->output, loop, master, on_output, relay);
}

bool relay_is_in_foreground(const struct relay *relay)
{
    /* A terminal that is not the controlling one has no job control to respect. */
    pid_t group = relay_is_open(relay) ? tcgetpgrp(relay->keyboard) : 0;
    return group < 0 || group == getpgrp();
}

bool relay_wants_keys_at_once(const struct relay *relay)
{
    return relay_is_open(relay) && isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
}

bool relay_take_keys(struct relay *relay)
{
    if (relay->raw || !relay_is_in_foreground(relay) ||
        tcgetattr(relay->keyboard, &relay->saved) != 0)
        return relay->raw;
    struct termios modes = relay->saved;
    cfmakeraw(&modes);
    /* The rest of a pipeline still writes plain newlines to this terminal. */
    if (!isatty(STDOUT_FILENO))
        modes.c_oflag = relay->saved.c_oflag;
    relay->raw = tcsetattr(relay->keyboard, TCSADRAIN, &modes) == 0;
    relay_copy_size(relay);
    listen_for_keys(relay);
    return relay->raw;
}

bool relay_release_keys(struct relay *relay)
{
    for (int reads = 0; relay_is_open(relay) && reads < MAX_CATCH_UP_READS && show_some(relay);)
        reads++;
    if (!relay->raw)
        return false;
    watch_stop(&relay->keys);
    tcsetattr(relay->keyboard, TCSADRAIN, &relay->saved);
    relay->raw = false;
    return true;
}

void relay_release(struct relay *relay)
{
    if (!relay_is_open(relay))
        return;
    relay_release_keys(relay);
    watch_stop(&relay->output);
    writer_release(&relay->typed);
    close(relay->master);
    relay->loop = NULL;
}
