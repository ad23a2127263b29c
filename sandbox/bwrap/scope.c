#include "sandbox/bwrap/scope.h"

#include <stdint.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/memory.h"

/* Spelt out, since the headers of many systems are older than their kernels. */
enum {
    ASK_FOR_VERSION = 1,
    FIRST_VERSION_WITH_SCOPES = 6,
    SCOPE_ABSTRACT_UNIX_SOCKET = 1,
};

struct ruleset {
    uint64_t handled_access_fs;
    uint64_t handled_access_net;
    uint64_t scoped;
};

bool scope_is_available(void)
{
    return syscall(SYS_landlock_create_ruleset, NULL, 0UL, ASK_FOR_VERSION) >=
           FIRST_VERSION_WITH_SCOPES;
}

bool scope_abstract_sockets(void)
{
    /* With no file rights in it, the domain still lets bubblewrap mount. */
    const struct ruleset ruleset = {.scoped = SCOPE_ABSTRACT_UNIX_SOCKET};
    AUTO_CLOSE int fd = (int)syscall(SYS_landlock_create_ruleset, &ruleset, sizeof(ruleset), 0);
    return fd >= 0 && prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0 &&
           syscall(SYS_landlock_restrict_self, fd, 0) == 0;
}
