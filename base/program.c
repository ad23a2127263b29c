#include "base/program.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/os.h"
#include "base/path.h"
#include "base/route.h"

void program_prepare(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) != fd)
            abort();
    }
    signal(SIGPIPE, SIG_IGN);
    /* A file at its size limit is then a failed write, like a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
}

char *program_find(const char *name, struct error *error)
{
    static const char *const places[] = {".", "../libexec/dgc"};
    AUTO_FREE char *own = os_own_path();
    if (!own) {
        error_system(error, "cannot find dgc's own files; is /proc mounted?");
        return NULL;
    }
    AUTO_FREE char *directory = path_parent(own);
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        AUTO_FREE char *candidate = xformat("%s/%s/%s", directory, places[i], name);
        if (access(candidate, X_OK) == 0)
            return route_real_path(candidate);
    }
    error_set(error, "%s is missing from %s and from %s/../libexec/dgc. Run `make install` again",
              name, directory, directory);
    return NULL;
}
