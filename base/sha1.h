/* SHA-1, from where sha256.h has its hash. It is only for the names that git gives its objects. */
#ifndef BASE_SHA1_H
#define BASE_SHA1_H

#include <stddef.h>

/* Returns 40 lower-case hex digits, which the caller frees. `length` must be below 4 GiB. */
char *sha1_hex(const void *bytes, size_t length);

#endif
