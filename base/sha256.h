/* SHA-256 (FIPS 180-4). Loading a crypto library would cost `dgc run` more than its sandbox. */
#ifndef BASE_SHA256_H
#define BASE_SHA256_H

#include <stddef.h>

/* Sixty-four lower-case hex digits. The caller frees them. */
char *sha256_hex(const void *bytes, size_t length);

#endif
