#include "base/signals.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "base/os.h"

/* A handler takes no parameter that could carry this. */
static volatile sig_atomic_t wake_fd = -1;

static void on_signal(int signal_number)
{
    int saved = errno;
    char byte = (char)signal_number;
    /* A full pipe already has the loop's attention. */
    ssize_t ignored = write(wake_fd, &byte, 1);
    (void)ignored;
    errno = saved;
}

static void deliver(void *data, const char *bytes, size_t length)
{
    struct signals *signals = data;
    for (size_t i = 0; i < length; i++)
        signals->callback(signals->data, bytes[i]);
}

bool signals_catch(struct signals *signals, struct loop *loop, const int *numbers,
                   signal_callback *callback, void *data, struct error *error)
{
    int ends[2];
    if (!os_pipe(ends))
        return error_system(error, "cannot make a pipe for signals");
    fd_set_nonblocking(ends[1]);
    wake_fd = ends[1];
    signals->callback = callback;
    signals->data = data;
    reader_open(&signals->reader, loop, ends[0], deliver, signals);
    const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    for (; *numbers; numbers++) {
        struct sigaction before;
        if (sigaction(*numbers, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(*numbers, &action, NULL);
    }
    return true;
}

static void send_with_default_action(pid_t target, int signal_number)
{
    const struct sigaction standard = {.sa_handler = SIG_DFL};
    struct sigaction before;
    bool changed = sigaction(signal_number, &standard, &before) == 0;
    kill(target, signal_number);
    if (changed)
        sigaction(signal_number, &before, NULL);
}

void signals_raise_default(int signal_number)
{
    send_with_default_action(getpid(), signal_number);
}

void signals_raise_default_in_group(int signal_number)
{
    send_with_default_action(0, signal_number);
}

void signals_release(struct signals *signals)
{
    if (!watch_is_active(&signals->reader.watch))
        return;
    int fd = wake_fd;
    wake_fd = -1;
    close(fd);
    reader_release(&signals->reader);
}
