#include "base/stamp.h"

#include "base/os.h"

/* The clock that stamps files lags by up to a tick, and some file systems keep whole seconds. */
#define TICK_NS INT64_C(20000000)
#define COARSE_TICK_NS INT64_C(2000000000)

static int64_t nanoseconds(struct timespec time)
{
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

bool stamp_is_since(const struct stat *status, struct timespec time)
{
    const struct timespec changed = os_changed(status);
    return nanoseconds(time) - nanoseconds(changed) < (changed.tv_nsec ? TICK_NS : COARSE_TICK_NS);
}

bool stamp_is_after(const struct stat *status, struct timespec time)
{
    return nanoseconds(os_changed(status)) > nanoseconds(time);
}

bool stamp_is_within(const struct stat *status, const struct period *period)
{
    return stamp_is_since(status, period->start) &&
           (!period->end.tv_sec || nanoseconds(os_changed(status)) <= nanoseconds(period->end));
}

bool stamp_renew(struct stamp *stamp, const struct stat *status, struct timespec now)
{
    const struct stamp fresh = {status->st_ino, nanoseconds(os_changed(status))};
    bool holds =
        stamp->changed_ns && stamp->changed_ns == fresh.changed_ns && stamp->inode == fresh.inode;
    /* A file that changed so lately could change again and keep its time. */
    *stamp = stamp_is_since(status, now) ? (struct stamp){0} : fresh;
    return holds;
}

void stamp_describe(struct buffer *out, const struct stat *status)
{
    buffer_format(out, "%llu %lld %lld\n", (unsigned long long)status->st_ino,
                  (long long)status->st_size, (long long)nanoseconds(os_changed(status)));
}
