/* Abstract Unix sockets belong to the network, so sharing that shares them. Landlock closes them.
 */
#ifndef SANDBOX_BWRAP_SCOPE_H
#define SANDBOX_BWRAP_SCOPE_H

#include <stdbool.h>

bool scope_is_available(void);
/* Binds the calling process and all that it starts. False with errno on failure. */
bool scope_abstract_sockets(void);

#endif
