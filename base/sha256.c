#include "base/sha256.h"

#include <stdint.h>

#include "base/memory.h"

#if defined(__APPLE__)
#include <CommonCrypto/CommonDigest.h>
#else
#include <sha2.h>
#endif

enum {
    DIGEST_SIZE = 32
};

char *sha256_hex(const void *bytes, size_t length)
{
    uint8_t digest[DIGEST_SIZE];
#if defined(__APPLE__)
    CC_SHA256(bytes, (CC_LONG)length, digest);
#else
    SHA2_CTX context;
    SHA256Init(&context);
    SHA256Update(&context, bytes, length);
    SHA256Final(digest, &context);
#endif
    static const char digits[] = "0123456789abcdef";
    char *hex = xcalloc(2 * sizeof(digest) + 1, 1);
    for (size_t i = 0; i < sizeof(digest); i++) {
        hex[2 * i] = digits[digest[i] >> 4];
        hex[2 * i + 1] = digits[digest[i] & 0xF];
    }
    return hex;
}
