/* Makes `time` run 100 days ahead of the files' clock, since no test can set a change time back. */
#include <time.h>

enum {
    AHEAD = 100 * 24 * 60 * 60
};

time_t time(time_t *timer)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    if (timer)
        *timer = now.tv_sec + AHEAD;
    return now.tv_sec + AHEAD;
}
