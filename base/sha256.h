/* SHA-256 from libmd, or from CommonCrypto on macOS. A larger library would slow `dgc run`. */
#ifndef BASE_SHA256_H
#define BASE_SHA256_H

#include <stddef.h>

/* Returns 64 lower-case hex digits, which the caller frees. `length` must be below 4 GiB. */
char *sha256_hex(const void *bytes, size_t length);

#endif
