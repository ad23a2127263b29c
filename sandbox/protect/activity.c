#include "sandbox/protect/activity.h"

#include <fcntl.h>

#include "base/file.h"
#include "base/os.h"
#include "base/text.h"

struct period activity_look(struct activity *activity, bool have_run)
{
    struct timespec before;
    clock_gettime(CLOCK_REALTIME, &before);
    char *sleepers = activity->root && !have_run ? os_describe_sleepers(activity->root) : NULL;
    bool goes_on = sleepers && text_equal(sleepers, activity->sleepers);
    replace_text(&activity->sleepers, sleepers);
    if (goes_on) {
        activity->sleep.end = before;
        return (struct period){0};
    }
    const struct period ended = activity->sleep.end.tv_sec ? activity->sleep : (struct period){0};
    activity->sleep = (struct period){0};
    clock_gettime(CLOCK_REALTIME, &activity->sleep.start);
    return ended;
}

bool activity_is_asleep(const struct activity *activity)
{
    AUTO_FREE char *sleepers = activity->sleepers ? os_describe_sleepers(activity->root) : NULL;
    return sleepers && text_equal(sleepers, activity->sleepers);
}

/* The processes are examined after the file, so that none can wake and change it in between. */
static bool slept_through(const struct activity *activity, const struct stat *status)
{
    return activity->sleepers && stamp_is_after(status, activity->sleep.start) &&
           activity_is_asleep(activity);
}

bool activity_slept_through(const struct activity *activity, const char *path)
{
    struct stat status;
    return file_status(AT_FDCWD, path, &status) && slept_through(activity, &status);
}

bool activity_vouches(struct activity *activity, const char *path)
{
    struct stat status;
    AUTO(buffer) entry = {0};
    if (!file_status(AT_FDCWD, path, &status) || S_ISDIR(status.st_mode))
        return false;
    stamp_describe(&entry, &status);
    buffer_add_text(&entry, path);
    if (strings_contain(&activity->vouched, buffer_text(&entry)))
        return true;
    if (!slept_through(activity, &status))
        return false;
    /* A job could change so fresh a file once more within its tick, and keep the stamp. */
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    if (!stamp_is_since(&status, now))
        strings_push(&activity->vouched, buffer_take(&entry));
    return true;
}

void activity_release(struct activity *activity)
{
    free_pointer(&activity->sleepers);
    strings_release(&activity->vouched);
    strings_release(&activity->admitted);
}
