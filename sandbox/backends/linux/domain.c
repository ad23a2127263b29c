#include "sandbox/backends/linux/domain.h"

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/memory.h"

enum {
    ASK_FOR_VERSION = 1,
};

struct ruleset {
    uint64_t handled_access_fs;
    uint64_t handled_access_net;
    uint64_t scoped;
};

int domain_abi(void)
{
    return (int)syscall(SYS_landlock_create_ruleset, NULL, 0UL, ASK_FOR_VERSION);
}

int domain_new(uint64_t file_rights, uint64_t scopes)
{
    const struct ruleset ruleset = {file_rights, .scoped = scopes};
    return (int)syscall(SYS_landlock_create_ruleset, &ruleset, sizeof(ruleset), 0);
}

bool domain_enter(int ruleset)
{
    return prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0 &&
           syscall(SYS_landlock_restrict_self, ruleset, 0) == 0;
}

bool domain_close_abstract_sockets(void)
{
    /* With no file rights in it, the domain still lets bubblewrap mount. */
    AUTO_CLOSE int ruleset = domain_new(0, SCOPE_ABSTRACT_UNIX_SOCKET);
    return ruleset >= 0 && domain_enter(ruleset);
}
