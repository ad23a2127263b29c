#include "sandbox/backends/landlock/rights.h"

#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "sandbox/backends/linux/domain.h"

enum {
    RULE_PATH_BENEATH = 1
};

enum {
    FS_EXECUTE = 1 << 0,
    FS_WRITE_FILE = 1 << 1,
    FS_READ_FILE = 1 << 2,
    FS_READ_DIR = 1 << 3,
    FS_MAKE_CHAR = 1 << 6,
    FS_MAKE_BLOCK = 1 << 11,
    FS_TRUNCATE = 1 << 14,
    FS_IOCTL_DEV = 1 << 15,
    FS_RESOLVE_UNIX = 1 << 16,
    FS_UP_TO_TRUNCATE = (FS_TRUNCATE << 1) - 1,
    FS_FOR_FILES = FS_EXECUTE | FS_WRITE_FILE | FS_READ_FILE | FS_TRUNCATE | FS_IOCTL_DEV,
};

struct __attribute__((packed)) path_beneath {
    uint64_t allowed_access;
    int32_t parent_fd;
};

static uint64_t handled_rights(int abi)
{
    return FS_UP_TO_TRUNCATE | (abi >= ABI_DEVICE_IOCTL ? FS_IOCTL_DEV : 0U) |
           (abi >= ABI_UNIX_SOCKETS ? FS_RESOLVE_UNIX : 0U);
}

int rights_new_ruleset(int abi)
{
    return domain_new(handled_rights(abi),
                      abi >= ABI_SCOPES ? SCOPE_ABSTRACT_UNIX_SOCKET | SCOPE_SIGNAL : 0);
}

/* Nothing grants FS_RESOLVE_UNIX: a socket that the domain made itself needs no right. */
bool rights_grant(int ruleset, int abi, int place, bool is_directory, enum rights rights)
{
    static const uint64_t bits[] = {
        [RIGHTS_LIST] = FS_READ_DIR,
        [RIGHTS_READ] = FS_EXECUTE | FS_READ_FILE | FS_READ_DIR,
        [RIGHTS_WRITE] = FS_UP_TO_TRUNCATE & ~(FS_MAKE_CHAR | FS_MAKE_BLOCK),
        [RIGHTS_DEVICE] = (FS_FOR_FILES & ~FS_EXECUTE) | FS_READ_DIR,
    };
    const struct path_beneath rule = {
        bits[rights] & handled_rights(abi) & (is_directory ? UINT64_MAX : FS_FOR_FILES), place};
    return syscall(SYS_landlock_add_rule, ruleset, RULE_PATH_BENEATH, &rule, 0) == 0;
}
