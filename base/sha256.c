#include "base/sha256.h"

#include <stdint.h>

#include "base/text.h"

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
    return text_hex(digest, sizeof(digest));
}
