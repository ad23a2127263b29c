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
        table_add_once(&guard->names, path_name(path));
        replace_text(&path, path_parent(path));
        strings_add(directories, path);
    }
}

static bool add_watches(struct guard *guard)
{
    const struct plan *plan = guard->plan;
    AUTO(strings) directories = {0};
    table_release(&guard->names);
    for (size_t i = 0; i < plan->controls.count; i++)
        add_way(guard, plan->controls.items[i].path, &directories);
    for (size_t i = 0; i < plan->memory->absent_hidden.count; i++)
        add_way(guard, plan->memory->absent_hidden.items[i], &directories);
    /* Parents come first, so that a directory made meanwhile shows in its parent's events. */
    strings_sort_unique(&directories);
    for (size_t i = 0; i < directories.count; i++) {
        file_note_read(AT_FDCWD, directories.items[i], READ_ENTRY);
        if (os_changes_add(guard->events.fd, directories.items[i], OS_ENTRIES | OS_SAVED) < 0 &&
            !file_is_missing(errno))
            return false;
    }
    return true;
}

static bool watch_directories(struct guard *guard)
{
    if (!survey_step_begin(guard->plan, "guard"))
        return true;
    bool are_watched = add_watches(guard);
    survey_step_end(guard->plan, are_watched);
    return are_watched;
}

static void check(void *data);

/* An event without a name, such as an overflow, may stand for anything. */
static void on_change(void *data, int watch, enum os_change change, const char *name)
{
    struct guard *guard = data;
    (void)watch;
    (void)change;
    guard->has_news = guard->has_news || !name || table_get(&guard->names, name);
}

static void on_events(void *data)
{
    struct guard *guard = data;
    guard->has_news = false;
    os_changes_read(guard->events.fd, on_change, guard);
    if (guard->has_news && guard->running)
        check(guard);
}

static void check(void *data)
{
    struct guard *guard = data;
    int changes = watch_is_active(&guard->events) ? -1 : os_changes_open();
    if (changes >= 0)
        watch_readable(&guard->events, guard->loop, changes, on_events, guard);
    bool polls = !watch_is_active(&guard->events) || !watch_directories(guard) || guard->polls ||
                 guard->hurries;
    watch_timer(&guard->timer, guard->loop, polls ? POLL_MS : GUARD_SLOW_POLL_MS, check, guard);
    guard->changed(guard->data);
}

void guard_start(struct guard *guard, struct loop *loop, struct plan *plan, watch_callback *changed,
                 void *data)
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
    table_release(&guard->names);
}
