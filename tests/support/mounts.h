/* Mounts that only the test and what it starts can see. */
#ifndef TESTS_SUPPORT_MOUNTS_H
#define TESTS_SUPPORT_MOUNTS_H

#include <stdbool.h>

/* Moves the test program into a mount namespace of its own. Returns false where it cannot. */
bool make_mounts_private(void);
/* Gives the rest of this program a network that has nothing but a loopback of its own. */
bool make_network_private(void);

#endif
