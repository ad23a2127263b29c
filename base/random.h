#ifndef BASE_RANDOM_H
#define BASE_RANDOM_H

#include <stddef.h>

/* Returns `count` unpredictable bytes (256 at most) as hex digits. The caller frees them. */
char *random_hex(size_t count);

#endif
