/* The system calls that must also be refused where no namespace hides what they reach. */
#ifndef SANDBOX_BACKENDS_LANDLOCK_CALLS_H
#define SANDBOX_BACKENDS_LANDLOCK_CALLS_H

#include <stdbool.h>

/* Loads the seccomp filter into the calling process, which has no new privileges. Returns false
 * with errno on failure. */
bool calls_confine(bool refuses_network, bool refuses_unix_sockets);

#endif
