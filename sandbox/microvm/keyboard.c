#include "sandbox/microvm/keyboard.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/os.h"

static void close_when_done(void *data)
{
    struct keyboard *keyboard = data;
    if (!watch_is_active(&keyboard->lines.watch) && writer_is_idle(&keyboard->writer))
        fd_close(&keyboard->pipe);
}

static void on_line(void *data, const char *bytes, size_t length)
{
    struct keyboard *keyboard = data;
    if (length)
        writer_send(&keyboard->writer, keyboard->loop, keyboard->pipe, bytes, length);
    close_when_done(keyboard);
}

static bool take_terminal(struct keyboard *keyboard, struct loop *loop,
                          signal_callback *interrupted, void *data, struct error *error)
{
    static const int typed[] = {SIGINT, SIGQUIT, 0};
    int terminal = STDIN_FILENO;
    while (terminal < STDERR_FILENO && !isatty(terminal))
        terminal++;
    if (setsid() < 0 || ioctl(terminal, TIOCSCTTY, 0) != 0)
        return error_system(error, "cannot take the command's terminal");
    if (!signals_catch(&keyboard->signals, loop, typed, interrupted, data, error))
        return false;
    sigset_t set;
    sigemptyset(&set);
    for (const int *number = typed; *number; number++)
        sigaddset(&set, *number);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    return true;
}

static int relay_lines(struct keyboard *keyboard, struct loop *loop)
{
    /* Opened anew, since a reader does not block, and msb's output must. */
    AUTO_CLOSE int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC);
    int ends[2];
    if (terminal < 0 || !os_pipe(ends))
        return -1;
    keyboard->loop = loop;
    keyboard->pipe = ends[1];
    keyboard->writer = (struct writer){.drained = close_when_done, .data = keyboard};
    fd_set_nonblocking(keyboard->pipe);
    reader_open(&keyboard->lines, loop, take_fd(&terminal), on_line, keyboard);
    return ends[0];
}

int keyboard_open(struct keyboard *keyboard, struct loop *loop, enum terminal_use use,
                  signal_callback *interrupted, void *data, struct error *error)
{
    if (use == TERMINAL_FOREGROUND && !take_terminal(keyboard, loop, interrupted, data, error))
        return -1;
    int input = -1;
    if (!isatty(STDIN_FILENO))
        input = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    else if (use == TERMINAL_FOREGROUND)
        input = relay_lines(keyboard, loop);
    else
        input = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (input < 0)
        error_system(error, "cannot prepare the command's input");
    return input;
}

void keyboard_release(struct keyboard *keyboard)
{
    reader_release(&keyboard->lines);
    writer_release(&keyboard->writer);
    signals_release(&keyboard->signals);
    if (keyboard->loop)
        fd_close(&keyboard->pipe);
}
