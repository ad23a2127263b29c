/* dgc-keeper SOCKET PROJECT, which `dgc run --keep` starts with that socket open and listening. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/os.h"
#include "base/peer.h"
#include "base/program.h"
#include "base/signals.h"
#include "tui/arguments.h"
#include "tui/keep/keeper.h"
#include "tui/keep/unheard.h"
#include "tui/safe_text.h"

enum {
    /* This is how often the keeper looks for its socket, and how long it waits for a first call. */
    LOOK_MS = 5000,
    /* An idle boundary closes this share of the setting late at most. */
    LOOKS_PER_IDLE_TIME = 4,
};

struct door {
    struct keeper *keeper;
    const char *path;
    ino_t inode;
    int listener;
    struct watch arrivals;
    struct watch timer;
    bool awaits_first_call;
};

/* Once the socket was removed or replaced, nobody can call or stop this keeper. */
static bool is_reachable(const struct door *door)
{
    struct stat status;
    return lstat(door->path, &status) == 0 && status.st_ino == door->inode;
}

/* Without the project, there is no folder in which to run `dgc stop`. */
static bool has_project(const struct keeper *keeper)
{
    return file_is_directory(keeper->project);
}

/* A caller that has connected meanwhile gets no answer, and starts another keeper. */
static void close_door(struct door *door)
{
    if (door->listener >= 0 && is_reachable(door))
        unlink(door->path);
    watch_stop(&door->arrivals);
    fd_close(&door->listener);
}

static void on_arrival(void *data)
{
    struct door *door = data;
    int socket = accept(door->listener, NULL, NULL);
    if (socket >= 0)
        caller_admit(door->keeper, socket);
    else if (errno == EMFILE || errno == ENFILE)
        watch_stop(&door->arrivals);
}

static void open_door(struct door *door)
{
    if (door->listener >= 0 && !watch_is_active(&door->arrivals))
        watch_readable(&door->arrivals, door->keeper->loop, door->listener, on_arrival, door);
}

static void on_timer(void *data)
{
    struct door *door = data;
    door->awaits_first_call = false;
    door->keeper->is_leaving |= !is_reachable(door) || !has_project(door->keeper);
    open_door(door);
}

static void on_signal(void *data, int signal_number)
{
    struct keeper *keeper = data;
    (void)signal_number;
    keeper->is_leaving = keeper->must_stop = true;
}

static void drop_callers(struct keeper *keeper, enum caller_state first, enum caller_state last)
{
    for (struct caller **link = &keeper->callers; *link;) {
        struct caller *caller = *link;
        if (caller->state < first || caller->state > last) {
            link = &caller->next;
            continue;
        }
        *link = caller->next;
        caller_free(caller);
    }
}

/* A caller's step may give another its turn, so this goes on until none has moved. */
static void advance_callers(struct door *door)
{
    struct keeper *keeper = door->keeper;
    for (bool has_moved = true; has_moved;) {
        has_moved = false;
        for (struct caller *caller = keeper->callers; caller; caller = caller->next) {
            enum caller_state before = caller->state;
            caller_advance(caller);
            has_moved |= caller->state != before || caller->state == CALLER_GONE;
        }
        if (keeper->is_leaving)
            close_door(door);
        drop_callers(keeper, CALLER_GONE, CALLER_GONE);
    }
}

static bool has_work(const struct door *door)
{
    const struct keeper *keeper = door->keeper;
    return !keeper->must_stop &&
           (keeper->callers || (!keeper->is_leaving && (keeper->kept || door->awaits_first_call)));
}

static void serve(struct door *door)
{
    struct keeper *keeper = door->keeper;
    open_door(door);
    watch_timer(&door->timer, keeper->loop, LOOK_MS, on_timer, door);
    while (has_work(door)) {
        loop_step(keeper->loop);
        advance_callers(door);
        kept_close_unwanted(keeper);
        int64_t share = keeper->idle_ms / LOOKS_PER_IDLE_TIME;
        int64_t delay = keeper->kept && share < LOOK_MS ? share : LOOK_MS;
        if (!watch_is_active(&door->timer) || door->timer.deadline_ms > clock_ms() + delay)
            watch_timer(&door->timer, keeper->loop, delay, on_timer, door);
    }
    watch_stop(&door->timer);
    close_door(door);
}

/* What is left to say goes to whoever stopped the keeper, or else waits for the next keeper. */
static void leave(struct keeper *keeper, const char *socket)
{
    drop_callers(keeper, CALLER_NEW, CALLER_STARTING);
    const char *reason = has_project(keeper) ? "its keeper was replaced" : "its project is gone";
    kept_close_all(keeper, keeper->must_stop ? "it was stopped" : reason);
    bool is_heard = false;
    for (struct caller *caller = keeper->callers; caller; caller = caller->next) {
        for (size_t i = 0; caller->state == CALLER_STOPPING && i < keeper->unheard.count; i++)
            caller_tell(caller, keeper->unheard.items[i]);
        is_heard |= caller->state == CALLER_STOPPING;
    }
    if (!is_heard)
        unheard_save(socket, &keeper->unheard);
    drop_callers(keeper, CALLER_NEW, CALLER_GONE);
    strings_release(&keeper->unheard);
}

static int keep(struct door *door)
{
    static const int ending_signals[] = {SIGTERM, SIGINT, SIGHUP, 0};
    struct keeper *keeper = door->keeper;
    AUTO(signals) signals = {0};
    fcntl(door->listener, F_SETFD, FD_CLOEXEC);
    fd_set_nonblocking(door->listener);
    /* Listening again makes this process the peer that `dgc stop` finds. */
    if (listen(door->listener, SOMAXCONN) != 0 ||
        !signals_catch(&signals, keeper->loop, ending_signals, on_signal, keeper, NULL))
        return STATUS_FAILED;
    unheard_take(door->path, &keeper->unheard);
    serve(door);
    leave(keeper, door->path);
    return STATUS_DONE;
}

int main(int argc, char **argv)
{
    program_prepare();
    struct stat status;
    if (argc != 3 || lstat(argv[1], &status) != 0 || !S_ISSOCK(status.st_mode) || chdir("/") != 0) {
        complain("only dgc run --keep starts this program");
        return STATUS_USAGE;
    }
    /* The keeper is no descendant of its first caller, whose whole tree an agent may end. */
    pid_t child = fork();
    if (child != 0)
        return child > 0 ? STATUS_DONE : STATUS_FAILED;
    AUTO_FREE char *build = keep_build_of("/proc/self/exe");
    struct keeper keeper = {loop_new(), argv[2], build, .mounts = peer_mounts(getpid())};
    struct door door = {&keeper, argv[1], status.st_ino, KEEP_LISTENER_FD,
                        .awaits_first_call = true};
    int result = keep(&door);
    loop_free(keeper.loop);
    return result;
}
