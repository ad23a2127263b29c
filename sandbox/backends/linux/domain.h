/* Landlock's system calls. The numbers are spelt out, since headers are often older than kernels.
 */
#ifndef SANDBOX_BACKENDS_LINUX_DOMAIN_H
#define SANDBOX_BACKENDS_LINUX_DOMAIN_H

#include <stdbool.h>
#include <stdint.h>

/* The first version of the interface that has each. */
enum {
    ABI_TRUNCATE = 3,
    ABI_DEVICE_IOCTL = 5,
    ABI_SCOPES = 6,
    ABI_UNIX_SOCKETS = 9,
};

enum domain_rights {
    DOMAIN_LIST,
    DOMAIN_READ,
    DOMAIN_WRITE,
    DOMAIN_DEVICE,
};

/* 0 or less, with errno, where there is no Landlock. */
int domain_abi(void);
/* A ruleset that refuses every right and scope that dgc knows of at `abi`. -1 with errno on
 * failure. */
int domain_new(int abi);
/* Grants the rights at and below the descriptor `place`. False with errno on failure. */
bool domain_grant(int ruleset, int abi, int place, enum domain_rights rights);
/* These two confine the calling process for good. False with errno on failure. */
bool domain_enter(int ruleset);
bool domain_close_abstract_sockets(void);

#endif
