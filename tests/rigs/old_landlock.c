/* Makes the kernel seem to have Landlock only up to LANDLOCK_ABI, or with 0 none. */
#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    ARGUMENTS = 6,
    ASK_FOR_VERSION = 1,
};

long syscall(long sysno, ...)
{
    long values[ARGUMENTS];
    va_list arguments;
    va_start(arguments, sysno);
    for (int i = 0; i < ARGUMENTS; i++)
        values[i] = va_arg(arguments, long);
    va_end(arguments);
    long (*next)(long, ...) = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    long result = next(sysno, values[0], values[1], values[2], values[3], values[4], values[5]);
    const char *cap = getenv("LANDLOCK_ABI");
    if (!cap || sysno != SYS_landlock_create_ruleset || (int)values[2] != ASK_FOR_VERSION)
        return result;
    long highest = strtol(cap, NULL, 10);
    errno = ENOSYS;
    if (!highest)
        return -1;
    return result < highest ? result : highest;
}
