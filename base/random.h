#ifndef BASE_RANDOM_H
#define BASE_RANDOM_H

#include <stddef.h>

/* Two hex digits for each of `count` unpredictable bytes (256 at most). The caller frees it. */
char *random_hex(size_t count);

#endif
