/* Where keepers listen, which is a folder of dgc's state, and which policies they can hold. */
#ifndef TUI_KEEP_PLACE_H
#define TUI_KEEP_PLACE_H

#include "sandbox/host.h"
#include "sandbox/policy.h"

#define KEEP_SOCKET_SUFFIX ".socket"

/* Fails, with the reason, if no boundary can be kept under the policy. */
bool place_check_policy(const struct policy *policy, struct error *error);

/* These two return the folder, and the name of the project's socket in it. The caller frees them.
 */
char *place_folder(const struct host *host);
char *place_socket_name(const struct host *host);
/* Opens the folder, making it if need be, and sees that only the user can enter it. The caller
 * closes the result, which is -1 on failure. */
int place_open(const struct host *host, struct error *error);

/* These two return a socket that the caller closes, or -1 with errno. EPERM means that what listens
 * there is another user's. */
int place_connect(int folder, const char *name);
/* It replaces what has the name. The caller must hold the folder's lock. */
int place_listen(int folder, const char *name);

#endif
