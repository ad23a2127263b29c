#include "tui/keep/outlet.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/os.h"

static void on_output(void *data);

/* The target is shared, so it must stay blocking. Once writable, it takes PIPE_BUF bytes at once.
 */
static void on_room(void *data)
{
    struct outlet *outlet = data;
    char bytes[PIPE_BUF];
    ssize_t got = read(outlet->source, bytes, outlet->owed < PIPE_BUF ? outlet->owed : PIPE_BUF);
    if (got <= 0 || !fd_write_all(outlet->target, bytes, (size_t)got))
        outlet_release(outlet);
    else if (outlet->owed != SIZE_MAX)
        outlet->owed -= (size_t)got;
    if (outlet->owed) {
        watch_readable(&outlet->watch, outlet->loop, outlet->source, on_output, outlet);
        return;
    }
    watch_stop(&outlet->watch);
    outlet->emptied(outlet->data);
}

static void on_output(void *data)
{
    struct outlet *outlet = data;
    watch_writable(&outlet->watch, outlet->loop, outlet->target, on_room, outlet);
}

int outlet_open(struct outlet *outlet, struct loop *loop, int fd, watch_callback *emptied,
                void *data)
{
    struct stat status;
    if (fstat(fd, &status) != 0 || !(S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)))
        return -1;
    AUTO_CLOSE int target = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    int ends[2];
    if (target < 0 || !os_pipe(ends))
        return -1;
    fd_set_nonblocking(ends[0]);
    *outlet = (struct outlet){true, loop, {0}, ends[0], take_fd(&target), SIZE_MAX, emptied, data};
    watch_readable(&outlet->watch, loop, outlet->source, on_output, outlet);
    return ends[1];
}

void outlet_cut_off(struct outlet *outlet)
{
    int waiting = 0;
    if (outlet->is_open)
        ioctl(outlet->source, FIONREAD, &waiting);
    outlet->owed = (size_t)waiting;
    if (!outlet->owed)
        watch_stop(&outlet->watch);
}

bool outlet_has_writer(const struct outlet *outlet)
{
    struct pollfd source = {.fd = outlet->source, .events = POLLIN};
    return outlet->is_open && poll(&source, 1, 0) >= 0 && !(source.revents & POLLHUP);
}

void outlet_release(struct outlet *outlet)
{
    if (!outlet->is_open)
        return;
    watch_stop(&outlet->watch);
    close(outlet->source);
    close(outlet->target);
    outlet->is_open = false;
    outlet->owed = 0;
}
