/* Keeps dgc from mounting in an open boundary: as Linux before 5.12, or with MOUNTS=unjoinable. */
#include <dlfcn.h>
#include <errno.h>
#include <sched.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    ARGUMENTS = 6
};

int setns(int fd, int nstype)
{
    (void)fd;
    (void)nstype;
    errno = EPERM;
    return -1;
}

long syscall(long sysno, ...)
{
    long values[ARGUMENTS];
    va_list arguments;
    va_start(arguments, sysno);
    for (int i = 0; i < ARGUMENTS; i++)
        values[i] = va_arg(arguments, long);
    va_end(arguments);
    long (*next)(long, ...) = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    if (sysno != SYS_mount_setattr || getenv("MOUNTS"))
        return next(sysno, values[0], values[1], values[2], values[3], values[4], values[5]);
    errno = ENOSYS;
    return -1;
}
