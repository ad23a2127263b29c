#include "sandbox/protect/guard.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/os.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/protect/memory.h"

enum {
    /* Closing a change watch takes the kernel longer than a whole short command, so the watch
     * begins only after this long. The sweep at a command's end covers the time before. */
    FIRST_CHECK_MS = 10,
    /* The guard polls when the system has no change watch to give, or contents must be compared. */
    POLL_MS = 50,
};

static void add_way(struct guard *guard, const char *control, struct strings *directories)
{
    AUTO_FREE char *path = xstrdup(control);
    const char *root = plan_control_root(guard->plan, control);
    while (!text_equal(path, root)) {
        strings_add_once(&guard->names, path_name(path));
        replace_text(&path, path_parent(path));
        strings_add_once(directories, path);
    }
}

static bool watch_directories(struct guard *guard)
{
    const struct plan *plan = guard->plan;
    AUTO(strings) directories = {0};
    strings_release(&guard->names);
    for (size_t i = 0; i < plan->controls.count; i++)
        add_way(guard, plan->controls.items[i].path, &directories);
    for (size_t i = 0; plan->memory && i < plan->memory->absent_hidden.count; i++)
        add_way(guard, plan->memory->absent_hidden.items[i], &directories);
    /* Parents come first, so that a directory made meanwhile shows in its parent's events. */
    strings_sort(&directories);
    for (size_t i = 0; i < directories.count; i++) {
        if (!os_changes_add(guard->events.fd, directories.items[i]) && !file_is_missing(errno))
            return false;
    }
    return true;
}

static void check(void *data);

static void on_events(void *data)
{
    struct guard *guard = data;
    if (os_changes_read(guard->events.fd, &guard->names) && guard->running)
        check(guard);
}

static void check(void *data)
{
    struct guard *guard = data;
    int changes = watch_is_active(&guard->events) ? -1 : os_changes_open();
    if (changes >= 0)
        watch_readable(&guard->events, guard->loop, changes, on_events, guard);
    bool polls = !watch_is_active(&guard->events) || !watch_directories(guard) || guard->polls;
    watch_timer(&guard->timer, guard->loop, polls ? POLL_MS : GUARD_SLOW_POLL_MS, check, guard);
    guard->changed(guard->data);
}

void guard_start(struct guard *guard, struct loop *loop, const struct plan *plan,
                 watch_callback *changed, void *data)
{
    guard->loop = loop;
    guard->plan = plan;
    guard->changed = changed;
    guard->data = data;
    guard->running = plan->policy.mode != SANDBOX_OFF;
    if (guard->running)
        watch_timer(&guard->timer, loop, FIRST_CHECK_MS, check, guard);
}

void guard_pause(struct guard *guard)
{
    guard->running = false;
    watch_stop(&guard->timer);
}

void guard_release(struct guard *guard)
{
    guard_pause(guard);
    if (watch_is_active(&guard->events))
        close(guard->events.fd);
    watch_stop(&guard->events);
    strings_release(&guard->names);
}
