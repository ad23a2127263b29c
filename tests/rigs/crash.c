/* Kills dgc and its worker at step number KILL_AT. A step is a call that starts or changes
 * something. */
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NEXT(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

static pid_t first;

__attribute__((constructor)) static void remember_dgc(void)
{
    first = getpid();
}

/* The file's length is the count, since dgc's workers take steps too. */
static void step(void)
{
    const char *file = getenv("STEPS");
    const char *last = getenv("KILL_AT");
    int fd = file && last ? open(file, O_WRONLY | O_APPEND) : -1;
    if (fd >= 0 && write(fd, ".", 1) == 1 && lseek(fd, 0, SEEK_CUR) == strtol(last, NULL, 10)) {
        kill(first, SIGKILL);
        raise(SIGKILL);
    }
    close(fd);
}

pid_t fork(void)
{
    step();
    return NEXT(fork)();
}

int unlink(const char *name)
{
    step();
    return NEXT(unlink)(name);
}

int renameat(int oldfd, const char *old, int newfd, const char *new)
{
    step();
    return NEXT(renameat)(oldfd, old, newfd, new);
}

int mkdirat(int fd, const char *path, mode_t mode)
{
    if (strstr("tree base new deep", path))
        step();
    return NEXT(mkdirat)(fd, path, mode);
}

int unlinkat(int fd, const char *name, int flag)
{
    if (strstr("gone f deep task.json", name))
        step();
    return NEXT(unlinkat)(fd, name, flag);
}
