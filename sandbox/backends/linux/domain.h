/* Landlock's system calls. The numbers are spelt out, as headers are often older than kernels. */
#ifndef SANDBOX_BACKENDS_LINUX_DOMAIN_H
#define SANDBOX_BACKENDS_LINUX_DOMAIN_H

#include <stdbool.h>
#include <stdint.h>

/* Each is the first version of the interface that has the feature. */
enum {
    ABI_TRUNCATE = 3,
    ABI_DEVICE_IOCTL = 5,
    ABI_SCOPES = 6,
    ABI_UNIX_SOCKETS = 9,
};

enum {
    SCOPE_ABSTRACT_UNIX_SOCKET = 1 << 0,
    SCOPE_SIGNAL = 1 << 1,
};

/* Returns the kernel's version of the interface, or 0 or less with errno where there is none. */
int domain_abi(void);
/* Returns a ruleset that refuses these rights and scopes, which the caller closes, or -1 with
 * errno. */
int domain_new(uint64_t file_rights, uint64_t scopes);
/* These two confine the calling process for good. They return false with errno on failure. */
bool domain_enter(int ruleset);
bool domain_close_abstract_sockets(void);

#endif
